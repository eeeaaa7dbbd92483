import json

from benchmarks.desks import Desk

DESK = Desk({"book": "book"}, {})


def test_each_plan_gets_one_line_of_json_in_order(deskplan, tmp_path):
    plans = {
        "good": "1. (UNLATCH shelf)\n2. (grab book)\n3. (stow book shelf)\n4. (dock)",
        "shut": "(grab book)\n(stow book shelf)",
        "short": "",
        "typo": "(grap book)",
    }
    for name, text in plans.items():
        (tmp_path / name).write_text(text)
    done = deskplan("validate", *DESK.write("office", tmp_path), *plans, "--json")
    lines = [json.loads(line) for line in done.stdout.splitlines()]
    assert done.returncode == 1
    assert [(line["valid"], line["step"], line["unmet"]) for line in lines] == [
        (True, None, []),
        (False, 2, ["(ajar shelf)"]),
        (False, None, ["(boxed book shelf)"]),
        (False, 1, []),
    ]


def test_a_missing_plan_file_is_bad_input(deskplan, tmp_path):
    files = DESK.write("office", tmp_path)
    assert deskplan("validate", *files).returncode == 2
    done = deskplan("validate", *files, "absent.plan")
    assert (done.returncode, done.stderr) == (2, "absent.plan: No such file or directory.\n")
