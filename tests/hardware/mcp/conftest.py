import json
import os
import shlex
import signal
import subprocess
import sys
import time

import pytest

LAYOUT = """
bins:
  sink: {takes: [mug], drain: true}
  tray: {takes: [pen]}
objects:
  mug:   {kind: mug}
  pen:   {kind: pen}
  blade: {kind: knife}
"""
NO_SLIPS = ["--grasp-p", "1"]


class Served:
    """A `deskplan serve` of a small desk, and what it keeps on disk."""

    def __init__(self, folder, options, extra):
        self.folder = folder
        (folder / "layout.yaml").write_text(LAYOUT + extra)
        self.argv = [sys.executable, "-m", "deskplan", "serve", str(folder / "layout.yaml")]
        self.argv += ["--out", str(folder), *options, *([] if "--rig" in options else NO_SLIPS)]
        self.command = shlex.join(self.argv)
        self.process = None

    def listen(self, **environment):
        self.process = subprocess.Popen(
            [*self.argv, "--http", "0"],
            stderr=subprocess.PIPE,
            text=True,
            env=os.environ | environment,
        )
        first_line = self.process.stderr.readline()
        assert first_line.startswith("Serving MCP at "), first_line
        return first_line.split()[-1]

    def calls(self, at_least=0):
        """The tool and status of each call that reached the rig."""
        for _ in range(1500):
            lines = (self.folder / "calls.jsonl").read_text().splitlines()
            if len(lines) >= at_least:
                return [(call["tool"], call["status"]) for call in map(json.loads, lines)]
            time.sleep(0.02)
        raise AssertionError(f"fewer than {at_least} calls ended: {lines}")

    def stop(self):
        self.process.send_signal(signal.SIGTERM)
        log = self.process.communicate(timeout=30)[1]
        self.process = None
        assert "Traceback" not in log, log
        return log


@pytest.fixture
def served(tmp_path):
    made = []

    def make(*options, extra=""):
        made.append(Served(tmp_path, options, extra))
        return made[-1]

    yield make
    for server in made:
        if server.process:
            server.stop()
