"""The report's tables, as Markdown."""

import re
from collections.abc import Iterable, Sequence

import targets
from results import Case, Results
from targets import Row

PEERS = ("boost-", "acero", "libparquet", "libbloom")


def markdown(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    body = list(rows)
    if not body:
        return "Not measured in this run."
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *body))


def size_text(size: float) -> str:
    unit = min(int(size).bit_length() - 1, 30) // 10
    return f"{size / 1024**unit:.3g} {('B', 'KiB', 'MiB', 'GiB')[unit]}"


def label_text(row: Row) -> str:
    return re.sub(r"^\d{5,}", lambda size: size_text(int(size[0])), row.label)


def time_text(case: Case) -> str:
    if case.race.startswith("whole/"):
        return f"{1 / case.ns:.1f} GB/s"
    return f"{case.ns:.{2 if case.ns < 10 else 1}f} ns"


def rate_text(rate: float) -> str:
    return f"{rate:.2%}" if rate >= 1e-3 else f"{rate:.1e}"


def quality_text(results: Results, case: Case) -> str:
    """The rate and size of a case's filter, which are measured along with its probes."""
    probe = results.fastest(f"{case.race.rsplit('/', 1)[0]}/probe/{case.filter}/*")
    if not probe:
        return ""
    return f"{rate_text(probe.facts['measured_rate'])}, {probe.bits_per_key:.1f} bits"


def ratio_text(row: Row) -> str:
    return f"{row.ratio:.2f}x the {'time' if row.goal.is_cost else 'speed'}"


def goal_text(row: Row) -> str:
    if row.goal.bound is None:
        return ""
    verdict = "held" if row.reaches_bound else "held, at the limit" if row.holds else "**missed**"
    return f"{'≤' if row.goal.is_cost else '≥'} {row.goal.bound:g}x: {verdict}"


def case_text(results: Results, case: Case, name: str, with_quality: bool) -> str:
    name = re.sub(r"(^|/)batch$", "", name)
    quality = f" ({quality_text(results, case)})" if with_quality else ""
    return time_text(case) + (f" `{name}`" if name else "") + quality


def target_table(results: Results, rows: Sequence[Row]) -> str:
    has_limit = any(row.limit_ns for row in rows)
    lines = []
    for row in rows:
        ours, rival = row.ours, row.rival
        same_filter = ours.filter == rival.filter
        rival_name = rival.call if same_filter else f"{rival.filter}/{rival.call}"
        with_quality = not same_filter and "measured_rate" in ours.facts
        lines.append(
            [
                label_text(row),
                case_text(results, ours, ours.call, with_quality),
                case_text(results, rival, rival_name, with_quality),
                ratio_text(row),
                *([f"{row.share_of_limit:.0%}"] if has_limit else []),
                goal_text(row),
            ]
        )
    limit = ["Of the limit"] if has_limit else []
    return markdown(["Case", "blockbloom", "Against", "Ratio", *limit, "Target"], lines)


def summary(results: Results) -> str:
    """The headline in few columns."""
    rows = list(targets.headline(results))
    lines = []
    for probe, insert in zip(rows[::2], rows[1::2], strict=True):
        cells = [f"{probe.ours.point}, {size_text(probe.ours.facts['bytes'])}"]
        for row in (probe, insert):
            cells += [time_text(row.ours), time_text(row.rival), f"{row.ratio:.1f}x"]
        lines.append(cells)
    against = ["Boost.Bloom", "Speed-up"]
    return markdown(["Filter in", "Probe", *against, "Insert", *against], lines)


def grid(cases: Iterable[Case], by_point: bool = False) -> str:
    """Nanoseconds a key: a row for each call (or point), and a column for each race."""
    cells: dict[str, dict[str, str]] = {}
    for case in cases:
        operation = case.race.split("/")[2]
        name = f"{case.filter}/{case.call}"
        row, column = (case.point, operation) if by_point else (name, f"{case.point} {operation}")
        cells.setdefault(row, {})[column] = f"{case.ns:.2f}"
    columns = list(next(iter(cells.values()), {}))
    lines = ([f"`{row}`", *(cells[row].get(column, "") for column in columns)] for row in cells)
    return markdown(["ns a key", *columns], lines)


def growing_memory(results: Results) -> str:
    lines = []
    for rate, bound in targets.GROWING_MEMORY_BOUNDS.items():
        for case in results.matching(f"growing/{rate}:10000-fold/probe/growing/*"):
            worst = case.facts["worst_memory"]
            verdict = f"≤ {bound:g}x: {'held' if worst <= bound else '**missed**'}"
            lines.append([rate, f"{case.facts['stages']:.0f}", f"{worst:.2f}x", verdict])
    return markdown(["Rate", "Stages at the end", "Most memory", "Target"], lines)


def missed(results: Results) -> str:
    lines = [
        [table.__name__.replace("_", " "), label_text(row), ratio_text(row), goal_text(row)]
        for table in targets.TABLES
        for row in table(results)
        if not row.holds
    ]
    return markdown(["Table", "Case", "Ratio", "Target"], lines) if lines else "None."


def lost(results: Results) -> str:
    """Each race in which a peer beats every call of ours, at whatever rate."""
    lines = []
    for race in results.races("*"):
        cases = sorted(results.matching(f"{race}/*"), key=lambda case: case.ns)
        first, *others = (case for case in cases if case.filter != "limit")
        ours = next((case for case in others if not case.filter.startswith(PEERS)), None)
        if ours and first.filter.startswith(PEERS):
            sides = (case_text(results, case, case.filter, True) for case in (ours, first))
            lines.append([f"`{race}`", *sides])
    return markdown(["Race", "Our fastest", "The winner"], lines) if lines else "None."


def machine(results: Results) -> str:
    context = results.context
    caches = ", ".join(
        f"L{cache['level']} {size_text(cache['size'])}"
        for cache in context["caches"]
        if cache["type"] != "Instruction"
    )
    spreads = sorted(case.median_ns / case.ns - 1 for case in results.cases.values())
    noise = f"typically +{spreads[len(spreads) // 2]:.0%}; in the noisiest tenth of the cases, "
    noise += f"+{spreads[len(spreads) * 9 // 10]:.0%} or more"
    return markdown(
        ["This run", ""],
        [
            ["CPU", f"{context['cpu']}; {caches}"],
            ["Kernel", f"`{context['kernel']}`"],
            ["Software", context["software"]],
            ["Run", f"{context['effort']}, {len(results.cases)} cases"],
            ["A case's median round, over its time", noise],
        ],
    )


def every_case(results: Results) -> str:
    lines = []
    for case in results.cases.values():
        rates = (case.facts.get(fact) for fact in ("measured_rate", "modelled_rate"))
        texts = [rate_text(rate) if rate and case.filter != "limit" else "" for rate in rates]
        lines.append(
            [f"`{case.name}`", time_text(case), f"+{case.median_ns / case.ns - 1:.0%}", *texts]
        )
    return markdown(["Case", "Time", "Median round", "Measured rate", "Modelled rate"], lines)


def all_tables(results: Results) -> dict[str, str]:
    """By the names that mark their places in the docs."""
    return {
        "machine": machine(results),
        "summary": summary(results),
        **{table.__name__: target_table(results, list(table(results))) for table in targets.TABLES},
        "growing_memory": growing_memory(results),
        "kernels": grid(
            results.matching("headline/*/blockbloom*") + results.matching("*/reference/*")
        ),
        "batch_sizes": grid(results.matching("batch/*")),
        "key_types": grid(results.matching("key-type/*"), by_point=True),
        "missed": missed(results),
        "lost": lost(results),
    }
