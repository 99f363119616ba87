#!/usr/bin/python3
"""Runs the library's benchmarks, and reports on them."""

import argparse
import subprocess
from itertools import groupby
from pathlib import Path

from results import Results


def print_cases(results: Results) -> None:
    for race, group in groupby(results.cases.values(), key=lambda case: case.race):
        cases = list(group)
        print(race)
        for case in cases:
            line = f"  {case.filter + '/' + case.call:40} {case.ns:8.3f} ns ±{case.spread:4.0%}"
            line += f" {case.ns / cases[0].ns:6.2f}x"
            if case.facts.get("modelled_rate"):
                line += f"  {case.bits_per_key:5.1f} bits  rate {case.facts['measured_rate']:.2e}"
                line += f"  model {case.facts['modelled_rate']:.2e}"
            print(line)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("harness", type=Path, help="the blockbloom_bench program")
    parser.add_argument("--full", action="store_true", help="the long run")
    parser.add_argument("--only", metavar="REGEX", help="run and list only the cases that match")
    parser.add_argument("--rounds", type=int, help="how often each case is timed")
    parser.add_argument("--seconds", type=float, help="how long each case is timed, each round")
    args = parser.parse_args()

    raw = args.harness.parent / "results.json"
    command = [
        args.harness.absolute(),
        f"--rounds={args.rounds or (15 if args.full else 7)}",
        f"--benchmark_min_time={args.seconds or (0.02 if args.full else 0.002)}",
        f"--benchmark_filter={args.only or '.'}",
        f"--benchmark_out={raw}",
        *(["--full"] if args.full else []),
    ]
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
    print_cases(Results(raw))


if __name__ == "__main__":
    main()
