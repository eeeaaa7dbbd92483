"""The manual's examples are run as they are printed, and its links lead somewhere."""

import os
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"(?:Save this as `(\S+)`:\n\n)?```(\w+)\n(.*?)```", re.DOTALL)


# A block that installs, waits for ever, or needs hardware or physics, is not run.
ELSEWHERE = re.compile(r"\b(pip|dask|source)\b|--http|--rig physics")
SHELL = ["bash", "-ec"]


def execute(program, text, folder, check=True):
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    return subprocess.run([*program, text], check=check, cwd=folder, text=True, **streams).stdout


def assert_quotes(quoted, printed):
    """The quoted lines come in that order. `…` is anything, and the time for thinking varies."""
    lines = (line.rstrip() for line in printed.splitlines())
    for line in quoted.splitlines():
        parts = re.split(r"…|[\d.]+(?= s thinking)", line)
        pattern = re.compile(".*".join(map(re.escape, parts)))
        assert line == "…" or any(map(pattern.fullmatch, lines)), f"{line}\nis not in\n{printed}"


def follow(page, folder):
    """Save each named block, run each other one, and check each quoted output."""
    printed, ran = "", 0
    for name, language, text in BLOCK.findall(page.read_text()):
        if name:
            (folder / name).write_text(text)
        elif language == "text":
            assert_quotes(text, printed)
        elif language == "console" and not ELSEWHERE.search(text):
            for command, quoted in re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", text, re.MULTILINE):
                # A command whose output is quoted may be there to show a failure.
                assert_quotes(quoted, execute(SHELL, command, folder, check=not quoted))
                ran += 1
        elif language in ("sh", "python"):
            printed = execute(SHELL if language == "sh" else [sys.executable, "-c"], text, folder)
            ran += 1
    return ran


WALKTHROUGHS = {"tutorial", "tutorial-arms", "connect", "python", "on-duty"}
NOT_FOLLOWED = {"arm", "language", "ros", "sight", "worlds"}


@pytest.mark.parametrize(
    "page", sorted({page.stem for page in (ROOT / "docs").glob("*.md")} - NOT_FOLLOWED)
)
def test_a_page_works_as_written(page, tmp_path):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    assert follow(ROOT / "docs" / f"{page}.md", tmp_path) >= (3 if page in WALKTHROUGHS else 1)


def test_the_page_on_adding_a_world_works_as_written(tmp_path, monkeypatch):
    """What `pip install .` would leave, without touching this environment."""
    page, record = ROOT / "docs" / "worlds.md", tmp_path / "garden-1.dist-info"
    project = next(text for name, _, text in BLOCK.findall(page.read_text()) if ".toml" in name)
    ((group, entries),) = tomllib.loads(project)["project"]["entry-points"].items()
    record.mkdir()
    (record / "METADATA").write_text("Name: garden\nVersion: 1\n")
    (record / "entry_points.txt").write_text(f"[{group}]\ngarden = {entries['garden']}\n")
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join([str(tmp_path), str(ROOT)]))
    assert follow(page, tmp_path) == 3 and (tmp_path / "watering" / "report.html").exists()
    assert subprocess.run(["deskplan", "resume", "watering"], cwd=tmp_path).returncode == 0
    solve = [sys.executable, "-X", "importtime", "-m", "deskplan", "solve", "--miss-p", "0.1"]
    layout = ROOT / "examples" / "layout.yaml"
    imported = subprocess.run([*solve, layout], cwd=tmp_path, capture_output=True, text=True).stderr
    assert "deskplan.worlds.desk" in imported and "garden" not in imported


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_every_link_leads_to_a_file(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_every_link_to_a_heading_finds_it(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#([^)]+)\)", page.read_text()):
        text = (page.parent / target if target else page).read_text()
        headings = re.findall(r"^#+ (.*)", text.lower(), re.MULTILINE)
        assert anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]
