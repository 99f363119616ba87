"""match must give one answer, whichever side it holds."""

import gzip
import random
from pathlib import Path

import pytest
from program import finish, lines, refused, run, shell, start, write

pytestmark = pytest.mark.threads

SPELLINGS = {"int": "{}", "text": "key {}", "domain": "host{}.example"}


@pytest.mark.parametrize("key_type", SPELLINGS)
@pytest.mark.parametrize(("list_rows", "input_rows"), [(300, 150_000), (150_000, 300), (0, 9)])
def test_rows_are_exact_and_in_order(key_type, list_rows, input_rows):
    rng = random.Random(list_rows)
    listed, asked = (
        [SPELLINGS[key_type].format(key) for key in rng.choices(range(200_000), k=rows)]
        for rows in (list_rows, input_rows)
    )
    members = set(listed)
    prefix = "ann@mail." if key_type == "domain" else ""
    write("list", listed)
    write("input", ["key,note", *(f"{prefix}{key},n" for key in asked)])
    for flag, wanted in (("", True), ("-v", False)):
        rows = [f"{prefix}{key},n" for key in asked if (key in members) == wanted]
        command = f"match list input --column key --type {key_type} {flag} --threads 3"
        assert run(command, status=0 if rows else 1).stdout == lines(["key,note", *rows])


@pytest.mark.parametrize(
    "command",
    [
        "blockbloom match <(cat small) <(cat large)",
        "blockbloom match large.gz <(sleep 0.2; cat small)",
        "(sleep 0.2; cat small) | blockbloom match - large.gz",
        "cat large | blockbloom match - small",
    ],
)
def test_either_side_can_be_a_pipe_or_an_archive(command):
    write("small", range(-50, 200_000, 1000))
    write("large", range(200_000))
    Path("large.gz").write_bytes(gzip.compress(Path("large").read_bytes(), 1))
    assert shell(f"{command} --type int 2>/dev/null").stdout == lines(range(950, 200_000, 1000))


def test_rows_that_outgrow_memory_wait_in_a_file_with_no_name():
    rows = [f"{i:0500}" for i in range(50_000)]
    write("input", rows)
    write("list", [*rows[::7], *range(100_000)])
    assert shell("TMPDIR=. blockbloom match list input 2>/dev/null").stdout == lines(rows[::7])
    assert sorted(path.name for path in Path().iterdir()) == ["input", "list"]


def test_the_list_has_columns_of_its_own():
    table = "id,name\n1,ann\n2,bob\n"
    write("plain", ["bob"])
    write("same", ["name,age", "bob,40"])
    write("other", ["who,age", "bob,40"])
    for arguments in ("plain", "same", "other --list-column who"):
        assert run(f"match {arguments} --column name", table).stdout == "id,name\n2,bob\n"
    assert run("match plain --column 2 --header", table).stdout == "id,name\n2,bob\n"
    refused("match other --column name", "other", "--list-column", given=table)


def test_a_bad_list_is_reported_while_the_input_is_idle():
    write("list", ["1", "2x"])
    process = start("match list --type int")
    assert process.wait(60) == 2
    assert "list:2" in finish(process, status=2).stderr
