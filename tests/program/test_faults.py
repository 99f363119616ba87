"""Kills, races and full disks: the file is always the old one or the new one."""

import random
import shutil
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from program import count, finish, info, lines, run, shell, start, unsanitized, write

pytestmark = pytest.mark.long

KILLS = 200
# The command that makes the old file, and the one that changes it.
CHANGES = {
    "build": ("build old -o f", "build new -o f"),
    "build exact": ("build old -o f --exact", "build new -o f --exact"),
    "add": ("build old -o f --keys 5e6", "add f new"),
    "add exact": ("build old -o f --exact", "add f new"),
    "remove": ("build old new -o f --exact", "remove f new"),
    "merge": ("build old -o f --exact", "merge old.exact new.exact -o f"),
    "dedup": ("dedup old --state f --fpr 1e-6", "dedup new --state f"),
}


def prepare(change):
    write("old", range(200_000))
    write("new", range(150_000, 500_000))
    for name in ("old", "new"):
        run(f"build {name} -o {name}.exact --exact")
    setup, command = CHANGES[change]
    run(setup)
    Path("f").chmod(0o640)
    return command


@pytest.mark.parametrize("change", CHANGES)
def test_a_kill_at_any_moment_leaves_a_whole_file(change):
    command = prepare(change)
    file, out = Path("f"), Path("out")
    old = file.read_bytes()

    def attempt(seconds):
        file.write_bytes(old)
        with out.open("wb") as printed, start(command, stdout=printed) as process:
            if seconds is not None:
                time.sleep(seconds)
                process.send_signal(rng.choice([signal.SIGKILL, signal.SIGTERM, signal.SIGINT]))
            return process.wait()

    rng = random.Random(change)
    durations = []
    for _ in range(3):
        started = time.monotonic()
        assert attempt(None) == 0
        durations.append(time.monotonic() - started)
    new, all_printed, names = file.read_bytes(), out.read_bytes(), set(Path().iterdir())
    assert new != old

    killed = 0
    while killed < KILLS:
        killed += attempt(rng.uniform(0, 1.2 * min(durations))) < 0
        contents = file.read_bytes()
        assert contents in (old, new)
        assert contents == old or out.read_bytes() == all_printed
        assert file.stat().st_mode & 0o777 == 0o640
        assert len(set(Path().iterdir()) - names) <= 1
    assert attempt(None) == 0
    assert set(Path().iterdir()) == names


@pytest.mark.parametrize("options", ["--exact", "--keys 1e6"])
def test_readers_always_see_a_whole_file_and_writers_lose_no_key(options):
    write("first", range(100_000))
    run(f"build first -o f {options}")

    def add(part):
        run("add f", lines(range(part * 1000, (part + 1) * 1000)))

    def read(_):
        assert count("probe f first") == 100_000
        info("f")

    with ThreadPoolExecutor(4) as writers, ThreadPoolExecutor(2) as readers:
        added, seen = writers.map(add, range(100, 200)), readers.map(read, range(100))
        list(added), list(seen)
    assert count("probe f", lines(range(200_000))) == 200_000


def test_overlapping_runs_of_dedup_print_a_row_once():
    write("list", range(50_000))
    processes = [start("dedup list --fpr 1e-8 --state s") for _ in range(6)]
    with ThreadPoolExecutor(6) as pool:
        printed = pool.map(lambda process: process.communicate()[0], processes)
        assert b"".join(printed).decode() == lines(range(50_000))


@pytest.mark.parametrize("change", CHANGES)
def test_a_write_can_fail_at_any_size(change):
    command = prepare(change)
    old, names = Path("f").read_bytes(), set(Path().iterdir())
    run(command)
    size = Path("f").stat().st_size
    Path("f").write_bytes(old)
    for limit in [0, 1, size - 1, *random.Random(change).sample(range(size), 20)]:
        finish(start(command, file_bytes=limit, stdout=subprocess.DEVNULL), status=2)
        assert Path("f").read_bytes() == old
        assert set(Path().iterdir()) == names


@unsanitized
@pytest.mark.parametrize("change", CHANGES)
def test_memory_can_run_out_at_any_point(change):
    command = prepare(change)
    file = Path("f")
    old = file.read_bytes()
    run(command)
    outcomes = {2: old, 0: file.read_bytes()}
    seen = set()
    for mebibytes in [*range(4, 100), 1000]:
        file.write_bytes(old)
        with start(command, memory=mebibytes << 20, stdout=subprocess.DEVNULL) as process:
            status, message = process.wait(), process.stderr.read()
        assert file.read_bytes() == outcomes.get(status), (mebibytes, status, message)
        seen.add(status)
    assert seen == {0, 2}


@pytest.mark.parametrize("change", CHANGES)
def test_a_full_disk_keeps_the_old_file(change):
    private_disk = "mkdir -p disk && unshare -rm bash -ec 'mount -t tmpfs -o size=32m none disk;"
    if not shutil.which("unshare") or shell(private_disk + "'").returncode != 0:
        pytest.skip("this user cannot mount a small disk")
    command = prepare(change)
    result = shell(
        f"""{private_disk} cp -p f disk; cd disk; ln -s ../old* ../new* .
        head -c 64M /dev/zero > filler 2> /dev/null || truncate -s -64K filler
        before=$(ls -A)
        blockbloom {command} > /dev/null || echo status $?
        cmp f ../f; test "$before" = "$(ls -A)"'"""
    )
    assert result.returncode == 0, result.stdout
    assert "No space left" in result.stdout
    assert "status 2" in result.stdout
