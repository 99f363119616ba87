"""Runs the console blocks of docs/program.md, in order, and compares what they print."""

import re
from pathlib import Path

from program import shell

GUIDE = Path(__file__).parents[2] / "docs" / "program.md"


def without_times(text):
    return re.sub(r" \(\d+\.\d\d s\)", "", text)


def test_every_recipe_prints_what_the_guide_shows():
    blocks = re.findall(r"^```console\n(.*?)^```", GUIDE.read_text(), re.MULTILINE | re.DOTALL)
    steps = re.split(r"^\$ ", "".join(blocks), flags=re.MULTILINE)[1:]
    assert len(steps) > 10
    for step in steps:
        command, shown = step.split("\n", 1)
        assert without_times(shell(command).stdout) == without_times(shown), command
