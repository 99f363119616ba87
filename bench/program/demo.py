"""Checks 100,000 new phone numbers against 10 million known ones, all made up."""

import argparse
import tempfile
from pathlib import Path

from harness import PHONE, Run, Workshop

KNOWN = 10_000_000
NEW = 100_000
SHARED = 1_000


def demo(shop: Workshop) -> None:
    def show(command: str) -> Run:
        print(f"\n$ {command}", flush=True)
        return shop.run(command)

    print(f"Making {KNOWN:,} known numbers, and {NEW:,} new ones, of which {SHARED:,} are known.")
    for name, made in (
        ("known.txt", shop.make_list("bare", KNOWN)),
        ("new.txt", shop.make_list("formatted", NEW, KNOWN - SHARED)),
    ):
        (shop.directory / made).rename(shop.directory / name)
    truth = (shop.directory / "new.txt").read_text().splitlines()[:SHARED]

    def check(run: Run) -> None:
        hits = run.output.splitlines()
        if hits != truth:
            raise SystemExit(f"Wrong: {len(hits):,} hits, which are not the {SHARED:,} known.")
        print(f"{len(hits):,} hits, exactly the known ones, in {run.seconds * 1000:.0f} ms")

    build = show(f"blockbloom build known.txt -o known.bloom {PHONE} --exact")
    speed = KNOWN / build.seconds / 1e6
    print(f"{build.seconds:.2f} s, {speed:.0f} million numbers a second")

    probe = show("blockbloom probe known.bloom new.txt")
    print(*probe.output.splitlines()[:3], "...", sep="\n")
    check(probe)

    check(show(f"blockbloom match known.txt new.txt {PHONE}"))

    show(f"blockbloom build known.txt -o plain.bloom {PHONE} --fpr 1%")
    print(f"The filter alone: {shop.size('plain.bloom') * 8 / KNOWN:.1f} bits a number")
    false_hits = int(show("blockbloom probe -c plain.bloom new.txt").output) - SHARED
    rate = false_hits / (NEW - SHARED)
    print(f"{SHARED:,} true and {false_hits:,} false hits: a measured rate of {rate:.2%}")

    stream = show("blockbloom probe -c plain.bloom known.txt")
    if int(stream.output) != KNOWN:
        raise SystemExit(f"Wrong: only {int(stream.output):,} known numbers were found.")
    speed = KNOWN / stream.seconds / 1e6
    print(f"All {KNOWN:,} found, at {speed:.0f} million numbers a second")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build directory")
    build = parser.parse_args().build
    with tempfile.TemporaryDirectory(prefix="blockbloom-demo-") as directory:
        demo(Workshop(build, Path(directory)))


if __name__ == "__main__":
    main()
