"""Each block of C or C++ in the manual is a run of lines from examples/, which is built and run."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
BLOCKS = [
    pytest.param(block, id=f"{page.name}-{number}")
    for page in [*ROOT.glob("README.md"), *sorted(ROOT.glob("docs/*.md"))]
    for number, block in enumerate(
        re.findall(r"^ *```(?:c|cpp|c\+\+)\n(.*?)^ *```", page.read_text(), re.M | re.S)
    )
]


def bare(code):
    return "".join(f"\n{line.strip()}" for line in code.splitlines() if line.strip()) + "\n"


def test_there_are_blocks_to_check():
    assert BLOCKS


@pytest.mark.parametrize("block", BLOCKS)
def test_the_block_is_compiled(block):
    examples = [bare(path.read_text()) for path in ROOT.glob("examples/*.c*")]
    assert any(bare(block) in example for example in examples), block
