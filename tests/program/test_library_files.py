"""Files that the library, or another version of the program, has written."""

import os
import subprocess

import pytest
from program import info, refused, run


@pytest.fixture(autouse=True)
def library_files(own_directory):
    subprocess.run([os.environ["BLOCKBLOOM_LIBRARY_FILES"]], check=True)


@pytest.mark.parametrize("kind", ["counting", "classic"])
def test_other_kinds_are_probed_and_never_changed(kind):
    assert run(f"probe {kind}", "1\n12025550123\n").stdout == "12025550123\n"
    assert (info(kind)["kind"], info(kind)["keys"]) == (kind, 1)
    for command in (f"add {kind}", f"remove {kind}", f"build -o {kind}", f"merge {kind} -o out"):
        refused(command, f"{kind}: is a {kind} filter", given="1\n")


def test_a_key_type_is_never_guessed():
    refused("probe untyped", "--type", given="12025550123\n")
    assert run("probe untyped --type int", "1\n12025550123\n").stdout == "12025550123\n"
    refused("probe foreign --type text", "uuid", given="1\n")


def test_metadata_stays_text():
    report = info("untyped")
    assert (report["kind"], report["metadata"]) == ("plain", {"kind": '"\x1b[2J\ufffd'})
    assert "\x1b" not in run("info untyped").stdout


def test_other_phone_rules_are_noted_for_as_long_as_their_keys_remain():
    number = "+12025550123\n"
    run("build -o current --type phone", number)
    assert "libphonenumber" not in run("probe current", number).stderr
    for command in ("probe older", "add older", "probe older"):
        assert 'older: built with libphonenumber "7.0' in run(command, number).stderr
