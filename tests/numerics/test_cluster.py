import os
import signal
import time
from pathlib import Path

import polars as pl
import pytest
from distributed import LocalCluster
from polars.testing import assert_frame_equal

import hustings
from hustings.numerics.jobs import run_jobs
from hustings.simulate.elections import simulate_districts, simulate_elections
from hustings.simulate.rollcalls import legislature


@pytest.fixture(scope="module")
def scheduler():
    """A real scheduler on loopback, with two worker processes."""
    options = {"host": "127.0.0.1", "dashboard_address": None, "worker_dashboard_address": None}
    with LocalCluster(n_workers=2, threads_per_worker=1, silence_logs=50, **options) as cluster:
        yield cluster


def test_chains_and_backtests_give_the_local_results(scheduler):
    votes = legislature(30, 60).votes
    world = simulate_elections(simulate_districts(60), earlier=5)
    jobs = (
        lambda: hustings.irt(votes, draws=200),
        lambda: hustings.backtest([2022, 2024], races=world.races, polls=world.polls),
    )
    for job in jobs:
        with hustings.cluster(scheduler.scheduler_address):
            remote = job()
        assert_frame_equal(remote.table, job().table, rel_tol=1e-9)


def test_the_command_bootstraps_on_the_cluster(scheduler, cli, tmp_path):
    legislature(30, 60).wide().write_csv(votes := tmp_path / "votes.csv")
    command = ("scale", "wnominate", votes, "--trials", 20, "--out")
    before = scheduler.scheduler.n_tasks
    assert cli(*command, tmp_path / "far.csv", "--scheduler", scheduler.scheduler_address)[0] == 0
    assert scheduler.scheduler.n_tasks > before
    assert cli(*command, tmp_path / "near.csv")[0] == 0
    assert pl.read_csv(tmp_path / "far.csv").equals(pl.read_csv(tmp_path / "near.csv"))


def test_a_worker_killed_midway_costs_no_result(scheduler, tmp_path):
    mark, parent = str(tmp_path / "killed"), os.getpid()

    def job(task):
        number, votes = task
        if number == 3 and os.getpid() != parent and not Path(mark).exists():
            Path(mark).touch()
            os.kill(os.getpid(), signal.SIGKILL)
            time.sleep(1)
        return hustings.irt(votes).table["score"].to_list()

    tasks = [(number, legislature(60, 100, seed=number).votes) for number in range(8)]
    with hustings.cluster(scheduler.scheduler_address):
        remote = run_jobs(job, tasks, "Scaling")
    assert Path(mark).exists()
    assert remote == run_jobs(job, tasks, "Scaling")


def test_an_address_that_is_no_address_is_a_clear_error(cli):
    code, _, message = cli("data", "list", "--scheduler", "nonsense://127.0.0.1:1")
    assert code == 1
    assert "Cannot reach a Dask scheduler" in message
