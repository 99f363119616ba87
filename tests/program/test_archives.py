"""Compressed files and archives give all their rows, or an error that names the cause."""

import fcntl
import gzip
import io
import itertools
import select
import stat
import struct
import subprocess
import tarfile
import termios
import time
import zipfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import pytest
from program import PATIENCE, finish, refused, run, start

DEDUP = "dedup --fpr 1e-8 --seed 1"
# It prints each row once, and takes any bytes for a key, so only unpacking can refuse an input.
PRINT_ROWS = f"{DEDUP} --type bytes"


@dataclass
class Link:
    target: str
    kind: bytes = tarfile.SYMTYPE


class Unseekable(io.BytesIO):
    """Makes zipfile put each member's size after its data, as it does in a pipe."""

    def seek(self, *_):
        raise OSError


def tar_of(members, **options):
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode="w", **options) as archive:
        for name, contents in members.items():
            entry = tarfile.TarInfo(name)
            if isinstance(contents, Link):
                entry.type, entry.linkname = contents.kind, contents.target
                archive.addfile(entry)
            else:
                entry.size = len(contents)
                archive.addfile(entry, io.BytesIO(contents))
    return out.getvalue()


def zip_of(members, method=zipfile.ZIP_DEFLATED, file=io.BytesIO, comment=b""):
    out = file()
    with zipfile.ZipFile(out, "w") as archive:
        archive.comment = comment
        for name, contents in members.items():
            entry = zipfile.ZipInfo(name)
            is_link = isinstance(contents, Link)
            entry.external_attr = (stat.S_IFLNK if is_link else stat.S_IFREG) << 16
            archive.writestr(entry, contents.target if is_link else contents, method)
    return out.getvalue()


def through(command, data):
    return subprocess.run(command.split(), input=data, capture_output=True, check=True).stdout


PACKERS = {
    "gzip": lambda rows: gzip.compress(rows),
    "bzip2": lambda rows: through("bzip2", rows),
    "xz": lambda rows: through("xz -0", rows),
    "zstd": lambda rows: through("zstd", rows),
    "tar": lambda rows: tar_of({"list": rows}),
    "tgz": lambda rows: gzip.compress(tar_of({"list": rows})),
    "tar.zst": lambda rows: through("zstd", tar_of({"list": rows})),
    "zip": lambda rows: zip_of({"list": rows}, comment=b"PK\5\6 is in this comment"),
    "piped zip": lambda rows: zip_of({"list": rows}, zipfile.ZIP_STORED, Unseekable),
}
each_packer = pytest.mark.parametrize("pack", PACKERS.values(), ids=PACKERS)
each_archiver = pytest.mark.parametrize("archive", [tar_of, zip_of])


def numbers(first, count):
    return "".join(f"{number}\n" for number in range(first, first + count)).encode()


def send(process, piece):
    """Returns once the program has read the piece, so that it is not joined to the next."""
    with suppress(BrokenPipeError):
        process.stdin.raw.write(piece)
    while process.poll() is None and any(fcntl.ioctl(process.stdin, termios.FIONREAD, bytes(4))):
        time.sleep(0.0001)


def outcomes(data, command, status):
    """The output and message from a file, then from a pipe that brings both ends byte by byte."""
    Path("input").write_bytes(data)
    places = {*range(300), *range(0, len(data), 4093), *range(len(data) - 100, len(data) + 1)}
    cuts = sorted(at for at in places if 0 <= at <= len(data))
    pieces = [data[begin:end] for begin, end in itertools.pairwise(cuts)]
    for source, given in (("input", []), ("-", pieces)):
        with open("output", "wb") as output:
            process = start(f"{command} {source}", stdout=output)
        for piece in given:
            send(process, piece)
        message = finish(process, status=status).stderr
        yield Path("output").read_bytes(), message


def gives(data, rows):
    for output, _ in outcomes(data, PRINT_ROWS, status=0):
        assert output == rows


def fails(data, *words, command=PRINT_ROWS):
    for _, message in outcomes(data, command, status=2):
        for word in words:
            assert word in message


# ---- Files joined end to end


# Streams of one kind are unpacked as one, so these pairs put text and a tar side by side.
TEXT_THEN_TAR = [("gzip", "tgz"), ("zstd", "tar.zst")]


@pytest.mark.parametrize(
    ("first", "second"),
    [pair for pair in itertools.product(PACKERS, repeat=2) if pair not in TEXT_THEN_TAR],
)
def test_joined_files_give_all_rows_or_an_error(first, second):
    data = PACKERS[first](b"ann\n") + PACKERS[second](b"bob\n")
    ends_only_with_the_file = first in ("xz", "zstd", "tar.zst") and first != second
    if (second, first) in TEXT_THEN_TAR or ends_only_with_the_file:
        fails(data, "joined")
    else:
        gives(data, b"ann\nbob\n")


@each_packer
def test_long_files_joined_within_an_archive(pack):
    joined = b"".join(pack(numbers(first, 40_000)) for first in (0, 40_000, 80_000))
    gives(zip_of({"joined": joined}), numbers(0, 120_000))


@each_packer
def test_text_after_packed_data_is_an_error(pack):
    fails(pack(b"ann\n") + b"bob\n", "joined")
    fails(through("bzip2", pack(b"ann\n") + b"bob\n"), "joined")


@each_packer
@pytest.mark.parametrize("text", [b"ann", b"ann\n", numbers(0, 30_000)], ids=len)
def test_text_before_packed_data_is_an_error(pack, text):
    fails(text + pack(b"bob\n"), "joined", command=DEDUP)


@each_packer
def test_packed_data_after_numbers_is_not_set_aside(pack):
    given = numbers(0, 30_000) + pack(b"1\n")
    assert "joined" in run(f"{DEDUP} --type int --rejects r", given, status=2).stderr


def test_binary_keys_may_hold_a_short_magic_number():
    assert run(f"{DEDUP} --type bytes", b"a\nb\x1f\x8b\x08\nPK\3\4\n").stdout.count("\n") == 3


@pytest.mark.parametrize(("first", "second"), TEXT_THEN_TAR)
def test_compressed_text_before_a_compressed_tar_is_an_error(first, second):
    fails(PACKERS[first](b"ann\n") + PACKERS[second](b"bob\n"), "joined")


@each_packer
def test_utf16_before_packed_data_is_an_error(pack):
    text = numbers(0, 30_000).decode().encode("utf-16")
    fails(text + pack(b"bob\n"), "are not text in UTF-16", command=DEDUP)


def test_text_that_resembles_a_magic_number_is_read():
    rows = b"BZh9\nmustard\nustar  \nPK\nR&SY\nxxxx1AY&SY\n\1\0\n"
    gives(rows, rows)


@pytest.mark.parametrize("name", ["gzip", "bzip2", "tar", "zip"])
def test_padding_and_a_final_line_end_are_no_rows(name):
    gives(PACKERS[name](b"ann\n") + bytes(700) + PACKERS[name](b"bob\n") + b"\r\n", b"ann\nbob\n")


def test_empty_files_among_others():
    empty = zip_of({}) + through("bzip2", b"") + gzip.compress(b"") + tar_of({})
    gives(empty + zip_of({"a": b"", "b": b"ann\n"}) + through("zstd", b""), b"ann\n")


def test_zip64_and_a_directory_in_another_order(monkeypatch):
    out = io.BytesIO()
    monkeypatch.setattr(zipfile, "ZIP_FILECOUNT_LIMIT", 1)
    with zipfile.ZipFile(out, "w") as archive:
        archive.writestr("a", "ann")
        archive.writestr("link", "a")
        archive.getinfo("link").external_attr = stat.S_IFLNK << 16
        archive.filelist.reverse()
    assert b"PK\6\6" in out.getvalue()
    gives(out.getvalue() + zip_of({"b": b"bob\n"}), b"ann\nbob\n")


# ---- Cuts


@pytest.mark.parametrize("wrap", [bytes, gzip.compress])
def test_a_tar_cut_at_any_block_is_an_error(wrap):
    # The inner tar ends with zeros, which are not the outer one's end marker.
    members = {"a": b"ann\n", "inner": tar_of({"b": b"bob\n"})[:2048], "c" * 200: b"cy\n"}
    whole = tar_of(members, pax_headers={"comment": "as git archive writes"})
    end = whole.index(b"cy\n") + 512
    for size in range(512, end + 1, 512):
        refused(PRINT_ROWS, "cut off", given=wrap(whole[:size]))
    gives(wrap(whole[: end + 512]), b"ann\nbob\ncy\n")


def test_a_tar_header_that_was_zeroed_is_not_the_end():
    whole = tar_of({"a": b"ann\n", "b": b"bob\n"})
    fails(whole[:1024] + bytes(512) + whole[1536:], "damaged")


def test_a_cut_zip_is_not_mended_by_the_next():
    first = zip_of({"a": b"ann\n", "b": b"bob\n"})
    fails(first[: first.rindex(b"PK\3\4")] + zip_of({"c": b"cy\n"}), "cut off")


def test_bgzip_cut_between_members_is_an_error():
    def member(rows):
        body = gzip.compress(rows)[10:]
        header = b"\x1f\x8b\x08\x04" + bytes(6) + b"\6\0BC\2\0"
        return header + struct.pack("<H", len(header) + len(body) + 1) + body

    gives(member(b"an") + member(b"n\n") + member(b""), b"ann\n")
    fails(member(b"ann\n") + member(b"bob\n"), "cut off", "bgzip")


# ---- Members


@each_archiver
@pytest.mark.parametrize(
    "name",
    ["mimetypes.txt", "mimetype", "xl/a.txt", "META-INF/a", "docProps/a.csv", "_rels/a", "._a"],
)
def test_a_list_may_have_any_name(archive, name):
    gives(archive({name: b"application/json\n"}), b"application/json\n")


@pytest.mark.parametrize(
    ("name", "contents"),
    [
        ("[Content_Types].xml", b"<Types/>"),
        ("_rels/.rels", b"<Relationships/>"),
        ("docProps/app.xml", b"<Properties/>"),
        ("xl/worksheets/sheet1.xml", b"<worksheet/>"),
        ("mimetype", b"application/vnd.oasis.opendocument.spreadsheet"),
        ("META-INF/manifest.xml", b"<manifest/>"),
        ("Index/Document.iwa", b"\0\1"),
        ("Index/Tables/Tile.iwa", b"\0\1"),
    ],
)
def test_a_workbook_is_known_by_whichever_part_comes_first(name, contents):
    fails(zip_of({name: contents}), "workbook")


@each_archiver
@pytest.mark.parametrize("name", ["Zoë.txt", "Zoe\u0308.txt", "名单/电话.txt"])
def test_what_macos_adds_is_skipped(archive, name):
    folder, slash, file = name.rpartition("/")
    twin = f"{folder}{slash}._{file}"
    metadata = dict.fromkeys([twin, f"__MACOSX/{twin}"], b"\0\5\x16\7\0\2\0\0Mac OS X")
    gives(archive({name: b"ann\n", f"{folder}{slash}.DS_Store": b"\0Bud1"} | metadata), b"ann\n")


@each_archiver
def test_a_message_spells_the_members_name(archive):
    fails(archive({"名单.txt": b"1\n2x\n"}), ":名单.txt:2:", command=f"{DEDUP} --type int")


@each_archiver
def test_links_within_an_archive_are_skipped(archive):
    members = {
        "./latest": Link("current/Zoë"),
        "current": Link("v2/"),
        "v2/Zoë": b"ann\n",
        "v1/old": Link("../latest"),
        "here": Link("."),
        "one row": b"latest",
    }
    gives(archive(members), b"ann\nlatest\n")


@each_archiver
@pytest.mark.parametrize("target", ["../list", "/list", "lis", "list/a", "link", "a\nb", ".."])
def test_a_link_that_leaves_the_archive_is_an_error(archive, target):
    fails(archive({"list": b"ann\n", "link": Link(target)}), '"link" is a link', "not in the")


def test_a_hard_link_names_its_target_from_the_root():
    gives(tar_of({"in/a": b"ann\n", "in/b": Link("in/a", tarfile.LNKTYPE)}), b"ann\n")
    fails(tar_of({"in/a": b"ann\n", "in/b": Link("a", tarfile.LNKTYPE)}), '"in/b" is a link')


def test_a_zips_rows_keep_their_order_after_a_file_that_could_be_a_link():
    members = {"a": b"ann", "b": gzip.compress(b"bob\n"), "c": numbers(0, 30_000), "d": b"cy"}
    gives(zip_of(members), b"ann\nbob\n" + numbers(0, 30_000) + b"cy\n")


def test_a_file_too_long_to_hold_goes_ahead_of_one_that_could_be_a_link():
    row = b"b" * 1023 + b"\n"
    gives(zip_of({"a": b"ann", "b": row * 17_000, "c": b"cy"}), row + b"ann\ncy\n")


# ---- Methods


@pytest.mark.parametrize("method", [zipfile.ZIP_STORED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA])
def test_other_zip_methods_are_read(method):
    gives(zip_of({"a": numbers(0, 1000), "b": b"ann\n"}, method), numbers(0, 1000) + b"ann\n")


@pytest.mark.parametrize("method", [zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA])
def test_a_piped_zip_of_another_method_is_not_called_damaged(method):
    """Whether it can be read depends on libarchive's version."""
    process = start(PRINT_ROWS)
    out, err = process.communicate(zip_of({"a": b"ann\n"}, method, Unseekable), PATIENCE)
    assert (process.returncode, out) == (0, b"ann\n") or b"cannot read" in err, err


@pytest.mark.parametrize(("method", "name"), [(9, "Deflate64"), (6, "imploded"), (97, "wav")])
def test_a_zip_method_that_cannot_be_read_is_named(method, name):
    data = bytearray(zip_of({"a": b"ann\n"}))
    data[8] = data[data.index(b"PK\1\2") + 10] = method
    message = run(PRINT_ROWS, bytes(data), status=2).stderr
    assert name in message
    assert "damaged" not in message


def test_a_zstd_window_that_is_too_large_is_named():
    gives(through("zstd --long=27", b"ann\n"), b"ann\n")
    fails(through("zstd --long=28", b"ann\n"), "window", "zstd -dc --long")


def test_lzma_is_named():
    fails(through("xz -0 --format=lzma", b"ann\n"), ".lzma", "unpack it")


# ---- Timing


def test_a_tar_that_starts_like_text_is_refused_however_it_arrives():
    tar = tar_of({"a\nb": b"ann\n"})
    fails(tar, "a tar starts with a name that has a line end")
    gives(gzip.compress(tar), b"ann\n")


def test_other_line_ends_in_a_tars_header_do_not_hide_it():
    gives(tar_of({"Icon\r": b"", "list": b"ann\n"}), b"ann\n")
    gives(tar_of({"link": Link("a\nb"), "a\nb": b"ann\n"}), b"ann\n")


@pytest.mark.parametrize("line", [b"B\n", b"PK\r\n", b"a" * 150 + b"\n"], ids=len)
def test_a_slow_pipe_of_text_is_answered_after_its_first_line(line):
    process = start(PRINT_ROWS)
    send(process, line)
    assert select.select([process.stdout], [], [], PATIENCE)[0]
    assert finish(process).stdout == line.decode()
