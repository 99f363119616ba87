"""The ways in which other Bloom filter programs have failed their users."""

import bz2
import gzip
import lzma
from pathlib import Path

import pytest
from program import count, finish, info, lines, refused, run, start, write

BOTH_KINDS = pytest.mark.parametrize("kind", ["", "--exact"])
WORDS = [f"word {i}" for i in range(5000)]


@BOTH_KINDS
def test_the_size_comes_from_the_distinct_keys(kind):
    run(f"build -o once {kind}", lines(WORDS))
    run(f"build -o often {kind}", lines(WORDS) * 10)
    assert Path("once").read_bytes() == Path("often").read_bytes()
    assert info("once")["capacity"] == len(WORDS)


@pytest.mark.parametrize("rate", [0.01, 0.001])
def test_the_measured_rate_is_the_promised_one(rate):
    run(f"build -o f --type int --fpr {rate}", lines(range(50_000)))
    expected = 200_000 * rate
    hits = count("probe f", lines(range(50_000, 250_000)))
    assert expected / 2 < hits < expected + 4 * expected**0.5


def test_a_plain_filter_is_never_filled_past_its_rate():
    run("build -o f --keys 1000", lines(WORDS[:1000]))
    refused("add f", "f: not written", "--keys", "--exact", given=lines(WORDS))
    refused("build -o g --keys 1000", "g: not written", "raise --keys", given=lines(WORDS))


def test_a_long_line_is_read_like_the_rest():
    rows = lines(["before", "x" * 70_000, "after"])
    run("build -o f --exact", rows)
    assert run("probe f", rows + "x" * 69_999 + "\n").stdout == rows


@pytest.mark.parametrize("compress", [gzip.compress, bz2.compress, lzma.compress])
def test_compressed_input_is_read_and_a_cut_archive_writes_nothing(compress):
    packed = compress(lines(WORDS).encode())
    run("build -o clean", lines(WORDS))
    Path("packed").write_bytes(packed)
    run("build packed -o from_file")
    run("build -o from_pipe", packed)
    assert Path("from_file").read_bytes() == Path("clean").read_bytes()
    assert Path("from_pipe").read_bytes() == Path("clean").read_bytes()
    Path("cut").write_bytes(packed[: len(packed) // 2])
    refused("build cut -o new", "cut")
    refused("build cut -o clean", "cut")


@pytest.mark.parametrize(
    "command",
    [
        "build f -o list",
        "add list f",
        "remove list f",
        "merge f -o list",
        "probe list f",
        "dedup --fpr 1% --state list f",
    ],
)
def test_swapped_arguments_leave_the_list_alone(command):
    write("list", WORDS)
    run("build list -o f --exact")
    refused(command, "list")


@pytest.mark.parametrize("command", ["build f -o g", "probe f g", "match f list", "add f g"])
def test_a_filter_is_no_list(command):
    write("list", WORDS)
    run("build list -o f")
    run("build list -o g")
    refused(command, "filter")


@BOTH_KINDS
def test_a_failed_write_keeps_the_old_filter(kind):
    run(f"build -o f --keys 1e5 {kind}", "old\n")
    refused("add f", "f", "too large", given=lines(WORDS), file_bytes=20_000)
    refused(f"build -o f --keys 1e5 {kind}", "f", given=lines(WORDS), file_bytes=20_000)


@pytest.mark.threads
@BOTH_KINDS
def test_writers_take_turns(kind):
    run(f"build -o f --keys 1e4 {kind}", "old\n")
    parts = [WORDS[i::4] for i in range(4)]
    for i, part in enumerate(parts):
        write(f"part{i}", part)
    for writer in [start(f"add f part{i}") for i in range(4)]:
        finish(writer)
    assert count("probe f", lines(["old", *WORDS])) == len(WORDS) + 1


@pytest.mark.parametrize(
    ("saved", "options"),
    [
        ("\ufeffann\nbø\n".encode(), ""),
        ("ann\r\nbø\r\n".encode("utf-16"), ""),
        ("ann\rbø".encode(), ""),
        ("ann  \n\n\t bø\t\n".encode(), ""),
        ('id,name\n1,"ann"\n"2\n2","bø"\n'.encode(), "--column name"),
        ("id;name\n1;ann\n2;bø\n".encode(), "--column 2 --header"),
        ("1\tann\n2\tbø\n".encode(), "--column 2 --separator tab"),
    ],
)
def test_a_file_as_people_save_it_gives_the_clean_filter(saved, options):
    run("build -o clean --exact", "ann\nbø\n")
    run(f"build -o saved --exact {options}", saved)
    assert Path("saved").read_bytes() == Path("clean").read_bytes()


@pytest.mark.parametrize(
    "command",
    [
        "probe f list",
        "probe -c f list",
        "match list list",
        "dedup --fpr 1e-6 --state s list",
        "info f",
        "plan --keys 5",
        "--help",
    ],
)
def test_output_to_a_full_disk_is_an_error(command):
    write("list", ["a", "b"])
    run("build list -o f")
    with open("/dev/full", "wb") as full:
        refused(command, "standard output", "No space", stdout=full)


@pytest.mark.parametrize(
    ("options", "listed", "respelled", "other"),
    [
        ("--type text", "ann", "  ann ", "Ann"),
        ("--type bytes", " ann", " ann", "ann"),
        ("--type int", "-7", "-007", "7"),
        ("--type phone --region cn", "+86 131 2345 6789", "13123456789", "+13123456789"),
        ("--type phone --region US", "+13123456789", "(312) 345-6789", "+8613123456789"),
        ("--type email", "ann@example.com", "Ann@EXAMPLE.com", "ann@example.org"),
        ("--type domain", "bücher.example", "www.XN--bcher-kva.example.", "example"),
        ("--type ip", "192.0.2.1", "::ffff:c000:201", "192.0.2.10"),
        ("--type url", "http://example.com/a", "HTTP://Example.com:80/a#b", "http://example.com/A"),
        ("--seed 99", "ann", "ann", "bob"),
    ],
)
def test_probe_needs_no_flag_repeated(options, listed, respelled, other):
    run(f"build -o f --exact {options}", listed)
    assert run("probe f", lines([other, respelled])).stdout == lines([respelled])
