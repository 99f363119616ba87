"""Debian's word lists and public suffixes, against Python's sets."""

from pathlib import Path

import pytest
from program import count, lines, run, write

ENGLISH = Path("/usr/share/dict/american-english-insane")
GERMAN = Path("/usr/share/dict/ngerman")
SUFFIXES = Path("/usr/share/publicsuffix/public_suffix_list.dat")


def rows_of(path):
    if not path.exists():
        pytest.skip(f"{path} is not installed")
    return path.read_text(encoding="utf-8").splitlines()


def test_words():
    english, german = rows_of(ENGLISH), rows_of(GERMAN)
    known = set(english)
    shared = [word for word in german if word in known]
    assert run(f"match {ENGLISH} {GERMAN}").stdout == lines(shared)
    run(f"build {ENGLISH} -o exact --exact")
    assert run(f"probe exact {GERMAN}").stdout == lines(shared)

    run(f"build {ENGLISH} -o plain")
    assert count(f"probe plain {ENGLISH}") == len(english)
    rate = (count(f"probe plain {GERMAN}") - len(shared)) / (len(german) - len(shared))
    assert 0.008 < rate < 0.0105

    run(f"remove exact {GERMAN}")
    assert count(f"probe exact {ENGLISH}") == len(english) - len(shared)
    firsts = run(f"dedup --fpr 1e-8 {ENGLISH} {GERMAN}").stdout
    assert firsts == lines(dict.fromkeys(english + german))


def test_public_suffixes():
    names = [row.lstrip("*!.") for row in rows_of(SUFFIXES) if row and not row.startswith("//")]
    listed = set(names[::2])
    write("list", names[::2])
    hosts = [f"www.{name}" for name in names]

    def is_listed(host):
        labels = host.split(".")
        return any(".".join(labels[i:]) in listed for i in range(len(labels)))

    expected = lines(filter(is_listed, hosts))
    assert 0 < expected.count("\n") < len(hosts)
    run("build list -o f --type domain --exact")
    assert run("probe f", lines(hosts)).stdout == expected
    assert run("match list --type domain", lines(hosts)).stdout == expected
