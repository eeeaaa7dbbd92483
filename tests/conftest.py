import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

ROOT = Path(__file__).parent.parent

# A shell's background job inherits "ignore Ctrl-C", and would pass it on to what tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)

# The examples start servers by the names `python` and `deskplan`.
os.environ["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()])

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of outside data: $DESKPLAN_DATA, or shared/data beside the checkout."""
    folder = Path(os.environ.get("DESKPLAN_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip(f"no outside data at {folder}; set DESKPLAN_DATA")
    return folder


@pytest.fixture
def deskplan(tmp_path):
    """Run the real command in a scratch folder."""

    def run(*arguments, **options):
        done = subprocess.run(
            [sys.executable, "-m", "deskplan", *map(str, arguments)],
            **{"cwd": tmp_path, "stdin": subprocess.DEVNULL, "timeout": 300} | options,
            capture_output=True,
            encoding="utf-8",
        )
        assert "Traceback" not in done.stderr and "Internal error" not in done.stderr, done.stderr
        return done

    return run


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI has all the data and programs, so there a skip means that something is broken."""
    report = yield
    if report.skipped and os.environ.get("DESKPLAN_NO_SKIPS"):
        report.outcome = "failed"
    return report
