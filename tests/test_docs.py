"""The manual's examples are run as they are printed, and its links lead somewhere."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"(?:Save this as `(\S+)`:\n\n)?```(\w+)\n(.*?)```", re.DOTALL)


def follow(page, folder):
    """Save each named block, run each other one, and check each quoted output."""
    printed, ran = "", 0
    for name, language, text in BLOCK.findall(page.read_text()):
        if name:
            (folder / name).write_text(text)
        elif language == "text":
            assert text in printed
        else:
            program = {"sh": ["bash", "-ec"], "python": [sys.executable, "-c"]}[language]
            options = {"cwd": folder, "text": True}
            printed = subprocess.check_output([*program, text], stdin=subprocess.DEVNULL, **options)
            ran += 1
    return ran


@pytest.mark.parametrize("page", ["tutorial.md", "python.md"])
def test_a_page_works_as_written(page, tmp_path):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    assert follow(ROOT / "docs" / page, tmp_path) >= 4


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_every_link_leads_to_a_file(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
