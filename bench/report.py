#!/usr/bin/python3
"""Turns the JSON of a whole run into report.md and plots, beside it."""

import argparse
import re
import shutil
from pathlib import Path

from plots import save_plots
from results import Results
from tables import all_tables, every_case, machine, own_keys

ROOT = Path(__file__).resolve().parent.parent
MARKED_TABLE = re.compile(r"(<!-- table: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)


def refresh_docs(tables: dict[str, str], plots: list[Path]) -> None:
    for page in (*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")):
        text = page.read_text(encoding="utf-8")
        text = MARKED_TABLE.sub(lambda mark: f"{mark[1]}{tables[mark[2]]}\n{mark[3]}", text)
        page.write_text(text, encoding="utf-8")
    for plot in plots:
        shutil.copy(plot, ROOT / "docs/plots")


def write_report(raws: list[Path], docs: bool) -> None:
    results = Results(*raws)
    has_own_keys = "keys" in results.context
    tables = (
        {"machine": machine(results), "summary": own_keys(results)}
        if has_own_keys
        else all_tables(results)
    )
    plots = save_plots(results, raws[0].parent)
    sections = [f"## {name.replace('_', ' ')}\n\n{table}" for name, table in tables.items()]
    sections += [f"![{plot.stem}]({plot.name})" for plot in plots]
    sections.append(f"## every case\n\n{every_case(results)}\n")
    report = raws[0].with_name("report.md")
    report.write_text("\n\n".join(sections), encoding="utf-8")
    if docs:
        refresh_docs(tables, plots)
    if has_own_keys:
        print(f"Read {results.context['keys']}: half are inserted, and half probed.")
    print(f"{tables['machine']}\n\n{tables['summary']}\n\nThe plot is {plots[0]}")
    print(f"The whole report is {report}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("json", type=Path, nargs="+", help="one run, or its parts")
    parser.add_argument("--docs", action="store_true", help="also refresh the docs")
    args = parser.parse_args()
    write_report(args.json, args.docs)
