import json
import socket
import subprocess

import pytest

from benchmarks.scale import evaluated, local_cluster, result_of, running_eval, seeds_in, wait_until
from deskplan import DeskplanError, evaluate
from deskplan.grader import cluster
from deskplan.grader.pool import Pool


def test_a_study_outlives_a_worker_and_names_a_lost_scheduler(tmp_path):
    options = ("-n", 150, "--loop", "reperceive", "--miss-p", 0.1)
    with local_cluster(tmp_path, workers=2) as (address, (scheduler, _, worker)):
        with running_eval(*options, "--cluster", address, "--out", tmp_path / "a") as study:
            wait_until(lambda: len(seeds_in(tmp_path / "a")) >= 10)
            worker.kill()
            assert len(seeds_in(tmp_path / "a")) < 150
            assert result_of(study) == evaluated(*options, "--workers", 1)
        assert seeds_in(tmp_path / "a") == list(Pool(150).seeds)

        endless = ("-n", 100_000, "--cluster", address, "--out", tmp_path / "b")
        with running_eval(*endless, stderr=subprocess.PIPE) as study:
            wait_until(lambda: seeds_in(tmp_path / "b"))
            scheduler.kill()
            output, errors = study.communicate(timeout=120)
    assert study.returncode == 3
    assert "was lost" in json.loads(output)["error"]
    assert "Traceback" not in errors


def test_a_cluster_with_no_workers_does_not_hang(tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "NO_WORKERS_SECONDS", 0)
    with (
        local_cluster(tmp_path, workers=0) as (address, _),
        pytest.raises(DeskplanError, match="no workers"),
    ):
        evaluate(episodes=2, cluster=address)


def test_an_address_where_nothing_listens_is_named(monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.3)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        with pytest.raises(DeskplanError, match="No Dask scheduler answers"):
            evaluate(episodes=2, cluster=f"tcp://127.0.0.1:{ours.getsockname()[1]}")


@pytest.mark.parametrize("address", ["", "carrier-pigeon://127.0.0.1:0", "tcp://127.0.0.1:port"])
def test_a_malformed_address_is_bad_input(address):
    with pytest.raises(DeskplanError, match="tcp://HOST:PORT") as error:
        evaluate(episodes=2, cluster=address)
    assert error.value.exit_status == 2
