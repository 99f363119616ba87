"""build, add, remove and merge, against Python's sets."""

import random
from pathlib import Path

import pytest
from program import count, info, lines, refused, run, shell

BOTH_KINDS = pytest.mark.parametrize("kind", ["", "--exact"])
BOTH_INDEXES = pytest.mark.parametrize("key_type", ["int", "text"])


@pytest.mark.threads
@BOTH_INDEXES
def test_an_exact_file_follows_a_set_and_keeps_its_rate(key_type):
    rng = random.Random(1)
    universe = range(-10_000, 10_000)
    members = set(rng.sample(universe, 10))
    run(f"build -o f --exact --fpr 0.1% --type {key_type}", lines(members))
    for command, size in (("add", 300), ("remove", 5000), ("add", 9000), ("remove", 20_000)):
        keys = set(rng.sample(universe, size))
        summary = run(f"{command} f", lines(keys) * 2).stderr
        if command == "add":
            assert f"{len(keys - members):,} new keys" in summary
            members |= keys
        else:
            assert (
                f"{len(keys & members):,} keys removed, {len(keys - members):,} absent" in summary
            )
            members -= keys
        found = run("probe f", lines(universe), status=0 if members else 1).stdout
        assert found == lines(sorted(members))
        report = info("f")
        assert report["keys"] == len(members)
        assert report["current_rate"] <= report["promised_rate"] == 0.001


def test_a_plain_file_takes_keys_up_to_its_room():
    assert "room for 5,000" in run("build -o f --keys 5000", lines(range(1000))).stderr
    run("add f", lines(range(5000)))
    run("add f", lines(range(5000)))
    run("build -o whole --keys 5000", lines(range(5000)))
    assert Path("f").read_bytes() == Path("whole").read_bytes()


def test_a_small_file_takes_all_the_keys_that_it_was_made_for():
    # With the library's margin alone, these seeds are unlucky.
    for seed in (71, 218, 297):
        run(f"build -o f --type int --keys 1000 --fpr 1e-6 --seed {seed}", lines(range(1000)))
        assert info("f")["current_rate"] <= 1e-6


def test_a_plain_file_refuses_to_remove():
    run("build -o f", "a\n")
    refused("remove f", "f: is a plain filter", "--exact", given="a\n")


@pytest.mark.parametrize("options", ["--keys 9000", "--exact", "--exact --type int"])
def test_merged_shards_are_the_whole(options):
    for name, keys in (("a", range(100)), ("b", range(50, 4000)), ("c", range(4000, 9000))):
        run(f"build -o {name} {options}", lines(keys))
    run("merge a b c -o merged")
    run(f"build -o whole {options}", lines(range(9000)))
    assert Path("merged").read_bytes() == Path("whole").read_bytes()


@pytest.mark.parametrize(
    ("options", "word"),
    [
        ("--keys 1000", "too many"),
        ("--keys 5000", "--keys"),
        ("--keys 1000 --exact", "--exact"),
        ("--keys 1000 --seed 1", "--seed"),
        ("--keys 1000 --type int", "--type"),
    ],
)
def test_a_merge_that_cannot_keep_the_promise_is_refused(options, word):
    run("build -o a --keys 1000", lines(range(1000)))
    run(f"build -o b {options}", lines(range(1000, 2000)))
    run("build -o out", "old\n")
    refused("merge a b -o out", word)


def test_a_merge_keeps_the_lower_rate_and_guesses_no_region():
    run("build -o us --exact --type phone --region US", "202 555 0123\n")
    run("build -o gb --exact --type phone --region GB --fpr 1e-4", "020 7946 0123\n")
    run("merge us gb -o both")
    assert info("both")["promised_rate"] == 1e-4
    assert count("probe both", "+12025550123\n+442079460123\n") == 2
    refused("probe both", "--region", given="202 555 0123\n")


@BOTH_KINDS
def test_zero_rows_never_replace_a_filter_with_keys(kind):
    run(f"build -o empty {kind}", "\n")
    run(f"build -o empty {kind}")
    assert count("probe empty", "a\n") == 0
    run(f"build -o f {kind}", "a\n")
    refused(f"build -o f {kind}", "f: has keys")
    refused("merge empty -o f", "f: has keys")


@BOTH_KINDS
def test_a_change_keeps_permissions_and_links(kind):
    run(f"build -o f --keys 100 {kind}", "a\n")
    Path("f").chmod(0o640)
    Path("link").symlink_to("f")
    run("add link", "b\n")
    assert Path("link").is_symlink()
    assert Path("f").stat().st_mode & 0o777 == 0o640
    assert count("probe f", "a\nb\n") == 2


def test_writers_of_two_files_can_share_a_pipeline():
    run("build -o f --exact --type int")
    script = "seq 200000 | blockbloom dedup --fpr 1e-8 --state s | blockbloom add f"
    assert shell(script).returncode == 0
    assert info("f")["keys"] == 200_000


@BOTH_KINDS
def test_damage_is_an_error_and_never_a_no(kind):
    keys = lines(range(3000))
    run(f"build -o f --type int {kind}", keys)
    whole = Path("f").read_bytes()
    for place in range(8, len(whole), len(whole) // 5):
        Path("f").write_bytes(whole[:place] + bytes([whole[place] ^ 1]) + whole[place + 1 :])
        refused("info f --verify", "f")
        refused("probe -c f", "f", given=keys)
    Path("f").write_bytes(whole[:-1])
    refused("add f", "f", given=keys)
    run(f"build -o f --type int {kind}", keys)
    assert Path("f").read_bytes() == whole


def test_parent_domains_count_in_probe_alone_and_keep_the_rate():
    run("build -o f --type domain --exact", "example.com\nwww.example.com\n")
    assert "0 keys removed, 1 absent" in run("remove f", "a.example.com\n").stderr
    rows = "a.b.example.com\nann@example.com\nnotexample.com\ncom\n"
    assert run("probe f", rows).stdout == "a.b.example.com\nann@example.com\n"
    assert run("probe -v f", rows).stdout == "notexample.com\ncom\n"

    run("build -o g --type domain", lines(f"listed{i}.example" for i in range(20_000)))
    assert info("g")["promised_rate"] == 0.01
    assert 50 < count("probe g", lines("a." * 40 + f"x{i}" for i in range(20_000))) < 250


@pytest.mark.parametrize(("rate", "layout"), [("1%", "4x32"), ("0.1%", "8x32")])
def test_an_exact_file_built_for_speed_stays_so_as_it_grows(rate, layout):
    options = f"--type int --exact --fpr {rate}"
    run(f"build -o fast {options} --prefer speed", lines(range(20_000)))
    run(f"build -o small {options}", lines(range(40_000, 60_000)))
    assert (info("fast")["layout"], info("small")["layout"]) == (layout, "8x64")
    run("add fast", lines(range(20_000, 40_000)))
    run("merge small fast -o all")
    assert (info("fast")["layout"], info("all")["layout"]) == (layout, layout)
    assert count("probe all", lines(range(80_000))) == 60_000


def test_plain_files_of_one_size_and_k_merge_only_in_one_layout():
    run("build -o half --type int --keys 40 --fpr 0.1% --prefer speed", "1\n")
    run("build -o whole --type int --keys 40 --fpr 0.1%", "2\n")
    half, whole = info("half"), info("whole")
    assert (half["k"], half["filter_bytes"]) == (whole["k"], whole["filter_bytes"])
    refused("merge half whole -o all", "layout", "--prefer")
    refused("build -o f --prefer fast", "memory or speed")
