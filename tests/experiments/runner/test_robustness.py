"""The same scores on any workers, and after any interruption."""

import json
import os
import resource
import signal
import subprocess

import psutil
import pytest

pytestmark = pytest.mark.slow

EXPERIMENT = """\
seeds = [0, 1]
[[arm]]
name = "lols"
[[arm]]
name = "quick"
strategy = { name = "scripted", tag = 1 }
[[arm]]
name = "slow"
strategy = { name = "scripted", tag = 2, act = "wait" }
"""


@pytest.fixture(scope="module")
def expected(new_lab):
    lab = new_lab()
    lab.write(EXPERIMENT)
    lab.run(jobs=1)
    assert len({row["hits"] for row in lab.rows()}) > 4
    return lab.scores()


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_two_workers_give_the_same_scores_and_prepare_once(lab, expected):
    lab.write(EXPERIMENT)
    lab.env["PYTHONHASHSEED"] = "7"
    lab.run(jobs=2)
    assert lab.scores() == expected
    assert sorted(event for _, event in lab.events("prepare")) == ["prepare 0", "prepare 1"]
    assert len({pid for pid, _ in lab.events()}) == 2


@pytest.mark.parametrize("how", ["ctrl-c", "kill"])
def test_an_interrupted_sweep_leaves_no_workers_and_resumes(lab, expected, how):
    lab.write(EXPERIMENT)
    lab.gate.touch()
    first = lab.start_run("--jobs", 2)
    lab.wait_until(lambda: lab.events("train 2") and lab.finished())
    children = psutil.Process(first.pid).children(recursive=True)
    if how == "kill":
        assert "another il-nlg command is using" in lab.run(status=2).stderr
        first.kill()
    else:
        os.killpg(first.pid, signal.SIGINT)
    assert "Traceback" not in first.communicate(timeout=120)[1]
    assert first.returncode != 0
    assert len(children) >= 2
    lab.wait_until(lambda: not any(map(is_alive, children)))

    before = lab.finished()
    lab.gate.unlink()
    assert f"{6 - len(before)} of 6 runs to do" in lab.run().stderr
    assert before.items() < lab.finished().items()
    assert lab.scores() == expected


def test_a_full_disk_is_one_line_and_loses_nothing(lab, expected):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))

    lab.write(EXPERIMENT)
    lab.run("--set", "seeds=[0]")
    before, results = lab.finished(), lab.rows()
    full = lab.start_run("--jobs", 1, preexec_fn=limit_files)
    last_line = full.communicate(timeout=300)[1].splitlines()[-1]
    assert full.returncode == 1
    assert last_line.startswith(f"error: {lab.out}")
    assert (lab.finished(), lab.rows()) == (before, results)
    lab.run()
    assert before.items() < lab.finished().items()
    assert lab.scores() == expected


def test_arms_that_raise_or_crash_do_not_stop_the_others(lab):
    lab.write('strategy.name = "scripted"\ngrid.strategy.act = ["raise", "crash", "train"]\n')
    done = lab.run(status=1)
    assert "act=crash on toy, seed 0: failed: its process crashed" in done.stderr
    assert {row["arm"] for row in lab.rows()} == {"act=train"}
    assert "planted" in (lab.out / "report.html").read_text("utf-8")
    assert "Traceback" in next(lab.out.glob("runs/act-raise*/failure.txt")).read_text()


@pytest.mark.parametrize(
    ("gpus", "limits"),
    [("0", {"limits 1 5,7"}), ("1", {"limits 2 5"}), ("2", {"limits 1 5", "limits 1 7"})],
)
def test_workers_share_out_the_threads_and_the_gpus(lab, gpus, limits):
    lab.write('seeds = [0, 1]\nstrategy = { name = "scripted", act = "wait" }\n')
    lab.env |= {"TOY_GPUS": gpus, "OMP_NUM_THREADS": "64", "CUDA_VISIBLE_DEVICES": "5,7"}
    lab.gate.touch()
    lab.start_run("--jobs", 2)
    lab.wait_until(lambda: len(lab.events("limits")) == (1 if gpus == "1" else 2))
    assert {event for _, event in lab.events("limits")} == limits


def start_dask(lab, *arguments):
    local = ("--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--no-dashboard")
    contact = ("--scheduler-file", lab.path / "scheduler.json")
    return lab.start(
        "python", "-m", "dask", *arguments, *local, *contact, stderr=subprocess.DEVNULL
    )


def start_scheduler(lab):
    scheduler, contact = start_dask(lab, "scheduler", "--port", 0), lab.path / "scheduler.json"
    lab.wait_until(lambda: contact.exists() and contact.read_text().endswith("}"))
    return scheduler, json.loads(contact.read_text())["address"]


def start_worker(lab, *options):
    usual = ("--no-nanny", "--nthreads", 1, "--local-directory", lab.path / "dask")
    return start_dask(lab, "worker", *usual, *options)


def test_a_cluster_says_that_its_worker_is_paused_and_of_another_version(lab):
    _, address = start_scheduler(lab)
    (lab.path / "older.py").write_text(
        "from distributed import versions\n"
        'versions.get_package_info = lambda _: {"python": "3.0.1", "distributed": "2001.1.0"}\n'
    )
    start_worker(lab, "--memory-limit", "40MB", "--preload", lab.path / "older.py")
    lab.write("seeds = [0, 1, 2]\n")
    sweep = lab.start_run("--cluster", address)
    complaints = sweep.communicate(timeout=120)[1]
    assert sweep.returncode == 1
    assert complaints.count("a worker has Python 3.0 and Dask 2001.1.0, and this machine") == 1
    assert "stay paused for lack of memory" in complaints.splitlines()[-1]


def test_a_cluster_without_our_files_that_loses_a_worker_gives_the_same_scores(lab, expected):
    scheduler, address = start_scheduler(lab)
    lab.write(EXPERIMENT)
    lab.gate.touch()
    sweep = lab.start_run("--cluster", address)
    assert any("no workers" in line for line in sweep.stderr)
    source = (lab.path / "toy.py").read_text()
    (lab.path / "toy.py").unlink()
    workers = {one.pid: one for one in (start_worker(lab) for _ in range(2))}
    lab.wait_until(lambda: len({pid for pid, _ in lab.events("train 2")}) == 2)
    workers[lab.events("train 2")[0][0]].kill()
    lab.gate.unlink()
    assert sweep.wait(300) == 0, sweep.stderr.read()
    assert len(lab.events("train 2")) == 3
    assert lab.scores() == expected

    # The worker that is left must forget the plugin file of the first experiment.
    (lab.path / "toy.py").write_text(source.replace("100 * sum", "0 * sum"))
    lab.run("--cluster", address, "--set", "seeds=[0]")
    assert {row["hits"] for row in lab.rows()} == {"0.0"}

    lab.gate.touch()
    orphaned = lab.start_run("--cluster", address)
    lab.wait_until(lambda: len(lab.events("train 2")) == 5)
    scheduler.kill()
    complaints = orphaned.communicate(timeout=300)[1]
    assert complaints.splitlines()[-1].startswith("error: lost the")
    assert "Traceback" not in complaints
