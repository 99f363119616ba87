"""Runs the program as a user would, in the test's own directory."""

import json
import os
import re
import resource
import shlex
import subprocess
from pathlib import Path

import pytest

PROGRAMS = Path(os.environ["BLOCKBLOOM_PROGRAM"]).resolve().parent
ENVIRONMENT = os.environ | {"PATH": f"{PROGRAMS}:{os.environ['PATH']}"}
# Only against a hang: no test depends on being fast.
PATIENCE = 600

unsanitized = pytest.mark.skipif(
    bool(os.environ.get("BLOCKBLOOM_SANITIZE")), reason="sanitizers need memory and time to spare"
)


def start(command, *, memory=None, cpu_seconds=None, file_bytes=None, **streams):
    """`memory` caps what the program allocates, and so leaves mapped files out."""
    caps = {
        resource.RLIMIT_DATA: memory,
        resource.RLIMIT_CPU: cpu_seconds,
        resource.RLIMIT_FSIZE: file_bytes,
    }
    caps = {name: cap for name, cap in caps.items() if cap is not None}

    def set_caps():
        for name, cap in caps.items():
            resource.setrlimit(name, (cap, cap))

    for name in ("stdin", "stdout", "stderr"):
        streams.setdefault(name, subprocess.PIPE)
    return subprocess.Popen(
        [PROGRAMS / "blockbloom", *shlex.split(command)],
        env=ENVIRONMENT,
        preexec_fn=set_caps if caps else None,
        **streams,
    )


def finish(process, given="", status=0):
    out, err = process.communicate(given.encode() if isinstance(given, str) else given, PATIENCE)
    out, err = ((text or b"").decode(errors="surrogateescape") for text in (out, err))
    assert process.returncode == status, err
    return subprocess.CompletedProcess(process.args, status, out, err)


def run(command, given="", status=0, **options):
    return finish(start(command, **options), given, status)


def snapshot():
    return {path.name: path.read_bytes() for path in Path().iterdir() if path.is_file()}


def refused(command, *words, given="", **options):
    """Checks that the command fails with all the words in its message, and changes no file."""
    before = snapshot()
    message = run(command, given, status=2, **options).stderr
    for word in words:
        assert word in message
    assert snapshot() == before


def shell(script):
    return subprocess.run(
        ["bash", "-c", script],
        env=ENVIRONMENT,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=PATIENCE,
        check=False,
    )


def number_after(words, text):
    return int(re.findall(rf"{words} +([\d,]+)", text, re.MULTILINE)[0].replace(",", ""))


def lines(rows):
    return "".join(f"{row}\n" for row in rows)


def write(name, rows):
    Path(name).write_bytes(lines(rows).encode())


def count(command, given=""):
    process = start(command + " -c")
    out, err = process.communicate(given.encode(), PATIENCE)
    assert process.returncode == (0 if out and int(out) else 1), err
    return int(out)


def info(name):
    return json.loads(run(f"info --json --verify {shlex.quote(name)}").stdout)
