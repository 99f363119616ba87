"""Options, exit statuses, messages and the terminal."""

import os
import pty
import re
import subprocess
import time
from pathlib import Path

import pytest
from program import finish, info, lines, number_after, refused, run, shell, start, write

COMMANDS = ["plan", "build", "probe", "match", "add", "remove", "merge", "dedup", "info"]


@pytest.mark.parametrize("command", ["", *COMMANDS])
def test_help_has_examples(command):
    examples = run(f"{command} --help").stdout.split("Examples:")[1]
    assert f"blockbloom {command}" in examples


def test_version_names_the_kernel():
    assert "kernel: baseline\n" in shell("BLOCKBLOOM_TARGET=baseline blockbloom --version").stdout


@pytest.mark.parametrize(
    ("command", "word"),
    [
        ("", "--help"),
        ("frobnicate", "frobnicate"),
        ("frobnicate list", "unknown command"),
        ("build", "build --help"),
        ("build -o ''", "file name"),
        ("build -o -", "name a file"),
        ("build -o f --type number", "phone"),
        ("build -o f --region US", "--type phone"),
        ("build -o f --type phone --region XX", "XX"),
        ("build -o f --threads 0", "--threads"),
        ("build -o f --seed -1", "--seed"),
        ("build -o f --separator ab", "--separator"),
        ("build -o nowhere/f", "nowhere"),
        ("build missing -o f", "missing"),
        ("probe missing", "missing"),
        ("match missing", "missing"),
        ("match -", "standard input"),
        ("add missing", "missing"),
        ("info .", "."),
        ("dedup", "--fpr"),
        ("dedup --fpr 1% --state ''", "file name"),
        ("plan --keys 1.5", "--keys"),
        ("plan --keys -1", "--keys"),
        ("plan --keys 1e30", "--keys"),
        ("plan --keys 1e9 --memory 1k", "--memory"),
        ("plan --keys 5 --memory 2X", "--memory"),
        ("plan --keys 5 --memory 2G --fpr 1%", "excludes"),
        *((f"plan --keys 5 --fpr {rate}", "--fpr") for rate in ("0", "1", "2", "nan", "100%")),
    ],
)
def test_bad_arguments_are_explained(command, word):
    refused(command, word)


def planned_bytes(options):
    return number_after("^bytes", run(f"plan {options}").stdout)


def test_counts_rates_and_sizes_as_people_type_them():
    spellings = ["1100000 --fpr 0.001", "1.1e6 --fpr 0.1%", "1.1M --fpr 1e-3", "1100k --fpr .1%"]
    assert len({run(f"plan --keys {spelling}").stdout for spelling in spellings}) == 1
    assert planned_bytes("--keys 1e9 --memory 2G") == 2**31
    assert 1.98e9 < planned_bytes("--keys 1e9 --memory 2GB") <= 2e9


def test_plan_gives_the_size_that_build_makes():
    assert planned_bytes("--keys 1e8 --fpr 1e-4") <= 300e6
    for options in (
        "--keys 12345",
        "--keys 12345 --fpr 1e-5 --type domain",
        "--keys 0",
        "--keys 12345 --prefer speed",
    ):
        run(f"build -o f {options}")
        assert info("f")["filter_bytes"] == planned_bytes(options)


@pytest.mark.parametrize("command", ["probe f", "match list"])
def test_rows_counts_and_statuses_follow_grep(command):
    write("list", ["a", "b"])
    write("more", ["b", "y"])
    run("build list -o f --exact")
    assert run(command, "x\nb\r\na").stdout == "b\r\na\n"
    assert run(f"{command} more - more", "a\n").stdout == "b\na\nb\n"
    assert run(f"{command} -v", "x\nb\ny\n").stdout == "x\ny\n"
    assert run(f"{command} -vc", "x\nb\ny\n").stdout == "2\n"
    assert run(f"{command} -c", "x\n", status=1).stdout == "0\n"
    assert run(f"{command} -v", "a\n", status=1).stdout == ""
    assert run(command, "", status=1).stdout == ""
    assert "2 of 3 rows not in" in run(f"{command} -v", "x\nb\ny\n").stderr
    table = "id,name\n1,x\n2,b\n"
    assert run(f"{command} --column name", table).stdout == "id,name\n2,b\n"
    assert run(f"{command} --column name -c", table).stdout == "1\n"


@pytest.mark.parametrize("command", ["probe f", "match list", "dedup --fpr 1e-6"])
def test_a_closed_pipe_is_no_error(command):
    write("list", range(100_000))
    run("build list -o f")
    result = shell(f"set -o pipefail; blockbloom {command} list | head -n 1")
    assert (result.returncode, result.stdout) == (0, "0\n")


@pytest.mark.threads
@pytest.mark.parametrize("command", ["probe f", "match list", "dedup --fpr 1e-6"])
def test_rows_come_out_of_a_slow_pipe_as_they_go_in(command):
    write("list", range(200_000))
    run("build list -o f --type int")
    process = start(f"{command} --type int")
    for row in (b"5\n", b"6\n", b"7\n"):
        process.stdin.write(row)
        process.stdin.flush()
        assert process.stdout.readline() == row
    finish(process)


def test_the_summary_is_one_line_with_the_false_hits_to_expect():
    built = run("build -o f --type int", lines(["Account numbers", *range(20_000)])).stderr
    assert built.count("\n") == 1
    assert "no room" in built
    assert "Account numbers" in built
    probed = run("probe -c f", lines(range(10_000, 120_000)))
    assert probed.stderr.count("\n") == 1
    expected = number_after("expect about", probed.stderr)
    assert int(probed.stdout) - 10_000 == pytest.approx(expected, rel=0.15)


def test_a_terminal_gets_a_bar_with_rate_and_time_left():
    write("list", range(1_000_000))
    screen, terminal = pty.openpty()
    process = start("dedup --fpr 1e-6 list", stderr=terminal, stdin=subprocess.DEVNULL)
    os.close(terminal)
    process.stdout.read(1)
    time.sleep(0.2)  # The full pipe holds it up until a bar is due.
    finish(process)
    shown = b""
    while b"printed" not in shown:
        shown += os.read(screen, 1 << 16)
    os.close(screen)
    assert re.search(rb"\[#* *\] +\d+% .*/s +\d+:\d\d left", shown)
    assert b"\r\x1b[Kblockbloom: " in shown


def test_json_keeps_a_name_as_text():
    name = 'a "b"\\\n\x1b[2J, "kind": é😀'
    run("build -o f --exact --type phone --region gb --seed 18446744073709551615", "020 7946 0123")
    Path("f").rename(name)
    report = info(name)
    assert report["file"] == name
    assert (report["kind"], report["type"], report["keys"]) == ("exact", "phone", 1)
    assert (report["metadata"]["region"], int(report["seed"])) == ("GB", 2**64 - 1)
    assert "\x1b" not in shell("blockbloom info a*").stdout


def test_an_unreadable_row_stops_the_run_unless_it_is_collected():
    write("list", ["1", "2"])
    write("input", ["1", '1"x', "3", "4y"])
    run("build list -o f --type int --exact")
    for command in ("probe f", "match list --type int"):
        refused(f"{command} -v input", "input:2", "--rejects")
        result = run(f"{command} -v input --rejects bad")
        assert result.stdout == "3\n"
        assert "2 unreadable rows in bad" in result.stderr
        assert run("match - bad --column row -c", '1"x\n4y\n').stdout == "2\n"
        run(f"{command} list --rejects bad")
        assert Path("bad").read_text() == ""
    refused("build input -o f --type int", "input:2")
    refused("probe f input --rejects /dev/full", "/dev/full")


def test_options_cannot_contradict_the_file():
    run("build -o f --type phone --region US --exact", "+442079460123\n")
    refused("probe f --type int", "f: has keys of type phone")
    assert run("probe f --region GB", "020 7946 0123\n").stdout == "020 7946 0123\n"


@pytest.mark.parametrize(
    "command",
    [
        "build list -o list",
        "build list -o link",
        "build list -o notes",
        "build list -o state",
        "build list -o new --rejects new",
        "build list -o new --rejects ./list",
        "merge f -o f",
        "merge f -o state",
        "probe f list --rejects f",
        "probe f list --rejects link",
        "probe f list --rejects notes",
        "probe f rejects --column row --rejects rejects",
        "match rejects list --rejects rejects",
        "add f list --rejects f",
        "add state list",
        "dedup --fpr 1% list --state f",
        "dedup --fpr 1% list --state notes",
        "dedup --fpr 1% list --state new --rejects new",
    ],
)
def test_no_output_replaces_an_input_or_a_file_of_another_kind(command):
    write("list", ["1", "2"])
    write("notes", ["keep me"])
    write("rejects", ["file\tline\tcause\trow", "list\t1\twhy\t1x"])
    Path("link").symlink_to("list")
    run("build list -o f")
    run("dedup --fpr 1% list --state state")
    refused(command)


def test_redirections_count_as_inputs_and_outputs():
    write("list", ["1", "2"])
    run("build list -o f")
    with open("list", "ab") as appended:
        refused("probe f list", "list: is both", stdout=appended)
    with open("f", "rb") as source:
        refused("build -o f", "standard input: is both", stdin=source)
