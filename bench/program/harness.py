"""Makes lists and times whole processes, for the demo and the benchmarks of the program."""

import os
import shlex
import subprocess
import threading
import time
from dataclasses import dataclass
from pathlib import Path

PHONE = "--type phone --region US"


@dataclass(frozen=True)
class Run:
    seconds: float
    output: str
    # Sampled every 50 ms, so only good for long runs.
    peak_bytes: int
    cpu_seconds: float


def usage(pid: int) -> tuple[int, float]:
    """The memory of a process that no file backs, and its processor time so far."""
    try:
        status = Path(f"/proc/{pid}/status").read_text().splitlines()
        user, system = Path(f"/proc/{pid}/stat").read_text().split()[13:15]
    except OSError:
        return 0, 0
    kibibytes = sum(int(x.split()[1]) for x in status if x.startswith(("RssAnon", "RssShmem")))
    return kibibytes * 1024, (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


class Workshop:
    """A directory of made-up lists, in which commands run."""

    def __init__(self, build: Path, directory: Path) -> None:
        self.directory = directory
        programs = (build / "tools" / "cli").resolve()
        if not (programs / "blockbloom").exists():
            raise SystemExit(f"{programs}: no blockbloom here; build the project first")
        self.environment = os.environ | {"PATH": f"{programs}:{os.environ['PATH']}", "LC_ALL": "C"}

    def start(self, command: str, stdin: int, stdout: int) -> "subprocess.Popen[str]":
        return subprocess.Popen(
            shlex.split(command),
            cwd=self.directory,
            env=self.environment,
            stdin=stdin,
            stdout=stdout,
            stderr=subprocess.PIPE,
            text=True,
        )

    def run(self, command: str, *, source: str = "", sink: str = "") -> Run:
        """Times `source | command | sink`, and samples the usage of `command`."""
        started = time.perf_counter()
        stages: list[subprocess.Popen[str]] = []
        for stage in filter(None, (source, command, sink)):
            pipe = stages[-1].stdout if stages else None
            stages.append(
                self.start(stage, pipe.fileno() if pipe else subprocess.DEVNULL, subprocess.PIPE)
            )
            if pipe:
                pipe.close()
        samples = [(0, 0.0)]
        done = threading.Event()

        def sample() -> None:
            while not done.wait(0.05):
                samples.append(usage(stages[1 if source else 0].pid))

        sampler = threading.Thread(target=sample, daemon=True)
        sampler.start()
        output, last_errors = stages[-1].communicate()
        for process in stages:
            if process.wait() not in (0, 1) or (process.returncode and not output):
                errors = last_errors
                if process.stderr and not process.stderr.closed:
                    errors = process.stderr.read()
                raise SystemExit(f"{process.args!r} failed: {errors}")
        seconds = time.perf_counter() - started
        done.set()
        sampler.join()
        return Run(seconds, output, max(x[0] for x in samples), max(x[1] for x in samples))

    def make_list(self, kind: str, rows: int, first: int = 0) -> str:
        """Returns the name of the file, which it makes unless it is there."""
        path = self.directory / f"{kind}-{first}+{rows}.txt"
        if not path.exists():
            unfinished = path.with_suffix(".part")
            with unfinished.open("wb") as file:
                command = ["make_list", kind, str(rows), str(first)]
                subprocess.run(command, env=self.environment, stdout=file, check=True)
                os.fsync(file.fileno())  # or a timed command would wait behind these writes
            unfinished.rename(path)
        return path.name

    def size(self, name: str) -> int:
        return (self.directory / name).stat().st_size

    def delete(self, *names: str) -> None:
        for name in names:
            (self.directory / name).unlink(missing_ok=True)
