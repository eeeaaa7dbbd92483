import csv
import io
from pathlib import Path

import pytest

from deskplan.api.studying import conduct
from deskplan.grader.pool import Pool
from deskplan.grader.table import Table
from deskplan.report.spreadsheet import as_csv
from deskplan.studies.attribution import attribution

SCRIPT = "</td><script>alert(1)</script>"


def save(table, folder):
    return conduct("test", lambda _: table, Pool(folder=folder), {"note": SCRIPT})


def test_an_interval_is_drawn_where_its_figures_say(tmp_path, visit):
    rows = [
        {"loop": "a", "episodes": 10, "successes": 5, "interval": [0.2, 0.7]},
        {"loop": "b", "episodes": 10, "successes": 10, "interval": [0.7, 1.0]},
    ]
    save(Table("Two loops", rows, ("loop", "success")), tmp_path)
    row = visit(tmp_path).locator(".estimate:not(.ticks)").first
    track, bar, point = (
        row.locator(f".{p}").bounding_box() for p in ("track", "interval", "point")
    )
    pixels = bar["x"], point["x"] + point["width"] / 2, bar["x"] + bar["width"]
    shares = [(x - track["x"]) / track["width"] for x in pixels]
    assert shares == pytest.approx([0.2, 0.5, 0.7], abs=0.01)


def test_the_attribution_study_has_a_confusion_table_for_each_arm(tmp_path, visit):
    table = conduct("attribution", attribution, Pool(1, workers=1, folder=tmp_path), {})
    totals = [row for row in table.rows if row["fault"] == "average"]
    drawn = visit(tmp_path).locator(".confusion").all()
    assert len(drawn) == len(totals)
    for row, confusion in zip(totals, drawn, strict=True):
        right, wrong = (
            sum(int(text or 0) for text in confusion.locator(cells).all_inner_texts())
            for cells in ("td.right", "td.wrong")
        )
        assert right + wrong == len(row["confusion"])  # of one episode, each fault counts once
        assert right / (right + wrong) == pytest.approx(row["accuracy"], abs=1e-4)


def test_hostile_names_stay_text_and_the_download_is_the_csv(tmp_path, visit):
    row = {"episodes": 1, "successes": 1, "interval": [0.2, 1], "confusion": {SCRIPT: {SCRIPT: 1}}}
    rows = [{"name": name, **row} for name in (SCRIPT, "=cmd()")]
    save(Table(SCRIPT, rows, ("name", "success"), [SCRIPT]), tmp_path)
    page = visit(tmp_path)
    assert page.locator("script").count() == 0
    assert page.locator("#results td:first-child").all_inner_texts() == [SCRIPT, "=cmd()"]
    with page.expect_download() as download:
        page.click("text=Download CSV")
    assert Path(download.value.path()).read_bytes() == (tmp_path / "results.csv").read_bytes()


@pytest.mark.parametrize("name", ["=cmd()", "+1", "-1+1", "@SUM(A1)", "\t=1", " =1", "\r=1"])
def test_no_csv_cell_or_heading_starts_a_formula(name):
    text = as_csv(Table("", [{name: name, "gain": -0.5, "causes": {"a,b": 2}}], ()))
    assert list(csv.reader(io.StringIO(text, newline=""))) == [
        [f"'{name}", "gain", "causes.a,b"],
        [f"'{name}", "-0.5", "2"],
    ]


def test_a_share_short_of_one_is_not_shown_as_one():
    assert Table("", [{"share": 0.9998}], ["share"]).cells() == [["0.9998"]]


def test_the_page_counts_the_episodes_and_fewer_do_not_replace_more(tmp_path, visit):
    def of(episodes):
        row = {"episodes": episodes, "successes": 1, "interval": [0.1, 0.9]}
        return Table("Eval", [row], ("success",))

    assert not save(of(1200), tmp_path).notes
    assert "keeps its results" in save(of(5), tmp_path).notes[0]
    assert visit(tmp_path).inner_text("#episodes") == "Episodes: 1,200."
    save(of(2000), tmp_path)
    assert visit(tmp_path).inner_text("#episodes") == "Episodes: 2,000."
