#!/usr/bin/python3
"""Runs the library's benchmarks, and reports on them."""

import argparse
import subprocess
import sys
from pathlib import Path
from statistics import geometric_mean

from results import Results

# Two builds are compared in cache, where the code decides the speed.
COMPARED_CASES = (
    "^(headline|strings|key-type|parquet|counting)/L[12][^/]*/[a-z]+/"
    "(fast|smallest|parquet|counting)/"
)
COMPARISON_TURNS = 5
TOLERATED_SLOWDOWN = 1.15


def run(harness: Path, output: str, cases: str, rounds: int, args: argparse.Namespace) -> Path:
    raw = harness.parent / output
    raw.parent.mkdir(exist_ok=True)
    command = [
        str(harness.absolute()),
        f"--rounds={args.rounds or rounds}",
        f"--benchmark_min_time={args.seconds or (0.01 if args.full else 0.002)}",
        f"--benchmark_filter={args.only or cases}",
        f"--benchmark_out={raw}",
        *(["--full"] if args.full else []),
        *([f"--keys={args.keys}"] if args.keys else []),
    ]
    # Google Benchmark's own output has a line for every round of every case.
    process = subprocess.run(command, capture_output=True, text=True, check=False)
    if process.returncode != 0:
        sys.exit(f"{process.stderr}{harness} failed with status {process.returncode}")
    return raw


def print_cases(results: Results) -> None:
    for race in results.races("*"):
        cases = results.matching(f"{race}/*")
        print(race)
        for case in cases:
            line = f"  {case.filter + '/' + case.call:48} {case.ns:8.3f} ns"
            line += f" {case.ns / cases[0].ns:6.2f}x  (median {case.median_ns:6.2f})"
            if case.facts.get("modelled_rate"):
                line += f"  {case.bits_per_key:5.1f} bits  rate {case.facts['measured_rate']:.2e}"
                line += f"  model {case.facts['modelled_rate']:.2e}"
            print(line)


def compare_builds(args: argparse.Namespace) -> None:
    turns = [
        [
            run(harness, f"compare-{side}-{turn}.json", COMPARED_CASES, 1, args)
            for side, harness in enumerate((args.harness, args.against))
        ]
        for turn in range(COMPARISON_TURNS)
    ]
    base, other = (Results(*paths) for paths in zip(*turns, strict=True))
    print(f"first:  {base.context['software']}\nsecond: {other.context['software']}")
    ratios = []
    for name, case in base.cases.items():
        if rival := other.cases.get(name):
            ratios.append(rival.ns / case.ns)
            verdict = "  SLOWER" if ratios[-1] > TOLERATED_SLOWDOWN else ""
            print(f"{name:64} {case.ns:7.2f} {rival.ns:7.2f} ns {ratios[-1]:5.2f}x{verdict}")
    slower = sum(ratio > TOLERATED_SLOWDOWN for ratio in ratios)
    print(f"The second takes {geometric_mean(ratios):.2f}x the time (geometric mean),", end=" ")
    print(f"and over {TOLERATED_SLOWDOWN}x in {slower} of {len(ratios)} cases.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("harness", type=Path, help="the blockbloom_bench program")
    parser.add_argument("--full", action="store_true", help="the long run")
    parser.add_argument("--docs", action="store_true", help="refresh the docs' tables and plots")
    parser.add_argument("--keys", type=Path, metavar="FILE", help="race on your keys, one per line")
    parser.add_argument("--only", metavar="REGEX", help="run and list only the cases that match")
    parser.add_argument("--against", type=Path, metavar="HARNESS", help="compare another build")
    parser.add_argument("--rounds", type=int, help="how often each case is timed")
    parser.add_argument("--seconds", type=float, help="how long each case is timed, each round")
    args = parser.parse_args()
    if args.docs and (args.only or args.against or args.keys):
        parser.error("--docs needs a whole run, without --only, --against or --keys")

    rounds = 15 if args.full else 6
    if args.against:
        compare_builds(args)
    elif args.only:
        print_cases(Results(run(args.harness, "subset.json", ".", rounds, args)))
    else:
        from report import write_report  # only a whole run needs matplotlib

        print("Leave the machine idle. This can take some minutes.", file=sys.stderr)
        output = "your-keys/results.json" if args.keys else "results.json"
        write_report([run(args.harness, output, ".", rounds, args)], args.docs)


if __name__ == "__main__":
    main()
