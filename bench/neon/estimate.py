#!/usr/bin/python3
"""Estimates cycles per key on arm64 with llvm-mca, for the NEON kernels and the peers' loops.

llvm-mca schedules a loop on a model of a core, with every load hitting L1. Nothing is run.
"""

import argparse
import re
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CORES = ("neoverse-n1", "neoverse-v2")
OPERATIONS = ("probe", "insert")
LAYOUTS = {
    "4x32": "Narrow<4u>",
    "8x32": "Narrow<8u>",
    "8x64": "WholeBlock<8u>",
    "16x32": "WholeBlock<16u>",
}
PEERS = {"Boost.Bloom": "boost_", "One word": "one_word_"}
KEYS_PER_TURN = 8
ITERATIONS = 200
BRANCH = re.compile(r"(bl?|b\.?(eq|ne|cs|cc|hs|lo|hi|ls|ge|gt|le|lt|mi|pl)|[ct]bn?z|ret)\b")
GCC = "aarch64-linux-gnu-g++"

Loop = list[str]


def assembly(compiler: list[str], source: str, includes: list[str]) -> dict[str, list[str]]:
    """The lines of each function, by its demangled name."""
    flags = ["-std=c++20", "-O3", "-DNDEBUG", "-fPIC", f"-I{ROOT}", f"-I{ROOT}/include"]
    flags += [f"-idirafter{folder}" for folder in includes]
    text = subprocess.check_output([*compiler, *flags, "-S", "-o-", ROOT / source], text=True)
    bodies = dict(re.findall(r"\.type\s+(_Z[\w.]+), ?[%@]function(.*?)\.cfi_endproc", text, re.S))
    names = subprocess.check_output(["c++filt"], input="\n".join(bodies), text=True).splitlines()
    return {name: body.splitlines() for name, body in zip(names, bodies.values(), strict=True)}


def longest_loop(function: list[str]) -> Loop:
    """Among the innermost loops, whose only other branches leave them."""
    code: list[str] = []
    labels: dict[str, int] = {}
    for line in (line.split("//")[0].strip() for line in function):
        if line.startswith(".L") and line.endswith(":"):
            labels[line[:-1]] = len(code)
        elif line and not line.startswith("."):
            code.append(line)
    jumps = {
        at: labels.get(line.split()[-1], at) for at, line in enumerate(code) if BRANCH.match(line)
    }
    loops = [
        code[start : end + 1]
        for end, start in jumps.items()
        if start < end
        and all(to > end for at, to in jumps.items() if start <= at < end)
        and not any(code[at].split()[0] == "b" for at in range(start, end))
    ]
    return max(loops, key=len)


def cycles(mca: str, loop: Loop, core: str) -> float:
    command = [mca, "-mtriple=aarch64", f"-mcpu={core}", f"-iterations={ITERATIONS}"]
    report = subprocess.check_output(command, input="\n".join(loop), text=True)
    return int(re.findall(r"Total Cycles: +(\d+)", report)[0]) / ITERATIONS


def kernel_loop(functions: dict[str, list[str]], layout: str, operation: str) -> Loop:
    """The steady state for integer keys: the longest loop of the kernel for cached filters."""
    pattern = rf"NEON\w*::Pipeline<[\w:]*::{operation.title()}<[\w:]*{layout} >, false>::run"
    (function,) = (body for name, body in functions.items() if re.search(pattern, name))
    return longest_loop(function)


def peer_cycles(mca: str, function: list[str], core: str) -> float:
    loop = longest_loop(function)
    # A peer's loop takes one key a turn, which shows as one load that steps by 8 bytes.
    if [re.findall(r"^ld.*\], #?(\d+)$", line) for line in loop].count(["8"]) != 1:
        raise SystemExit("a peer's loop was unrolled or vectorised:\n" + "\n".join(loop))
    return cycles(mca, loop, core)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mca", default="llvm-mca", help="version 19 or later, for Neoverse V2")
    parser.add_argument("--clang", default="clang++", help="the peers' second compiler")
    parser.add_argument(
        "--include", action="append", default=[], help="where Boost and Highway are"
    )
    args = parser.parse_args()

    columns = [(core, operation) for core in CORES for operation in OPERATIONS]
    rows: dict[str, list[float]] = {}
    ours = assembly([GCC], "simd/kernels.cpp", args.include)
    for name, layout in LAYOUTS.items():
        rows[name] = [
            cycles(args.mca, kernel_loop(ours, layout, operation), core) / KEYS_PER_TURN
            for core, operation in columns
        ]
    builds = [
        assembly([*compiler, "-mcpu=neoverse-n1"], "bench/neon/peer_loops.cpp", args.include)
        for compiler in ([GCC], [args.clang, "--target=aarch64-linux-gnu"])
    ]
    for name, prefix in PEERS.items():
        rows[name] = [
            min(
                peer_cycles(args.mca, body, core)
                for functions in builds
                for function, body in functions.items()
                if f"::{prefix}{operation}" in function
            )
            for core, operation in columns
        ]

    titles = [
        f"{core.removeprefix('neoverse-').upper()} {operation}" for core, operation in columns
    ]
    print(f"| Estimated cycles per key | {' | '.join(titles)} |\n|{' --- |' * (1 + len(titles))}")
    for name, figures in rows.items():
        print(f"| {name} | {' | '.join(f'{figure:.1f}' for figure in figures)} |")


if __name__ == "__main__":
    main()
