"""The report's three plots."""

from collections.abc import Callable
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator
from results import Case, Results
from tables import size_text

# Label, colour and marker. The colours are Okabe and Ito's, which suit colour-blind readers.
STYLES = {
    "fast": ("blockbloom, fast plan", "#0072B2", "o"),
    "smallest": ("blockbloom, smallest plan", "#56B4E9", "o"),
    "4x32": ("blockbloom 4x32", "#0072B2", "o"),
    "8x32": ("blockbloom 8x32", "#004466", "o"),
    "8x64": ("blockbloom 8x64", "#56B4E9", "o"),
    "16x32": ("blockbloom 16x32", "#8E7CC3", "o"),
    "classic": ("blockbloom ClassicFilter", "#000000", "o"),
    "boost-4x32": ("Boost fast_multiblock32<4>", "#E69F00", "v"),
    "boost-8x32": ("Boost fast_multiblock32<8>", "#D55E00", "s"),
    "boost-8x64": ("Boost fast_multiblock64<8>", "#E69F00", "D"),
    "boost-16x32": ("Boost fast_multiblock32<16>", "#8C4A00", "^"),
    "one-word": ("four bits in one word", "#B2182B", "d"),
    "acero": ("Arrow Acero, handed hashes", "#009E73", "P"),
    "libparquet": ("libparquet", "#CC79A7", "X"),
    "libbloom": ("libbloom", "#777777", "*"),
    "limit": ("the limit: only touch the line", "#BBBBBB", ""),
}
# A rate that rests on fewer is too uncertain to draw.
MIN_FALSE_HITS = 20
THROUGHPUT = "million keys per second, one thread"


def series(results: Results, races: str) -> dict[str, list[Case]]:
    """Each filter's fastest build and call in each race."""
    found = {
        name: [
            case
            for race in results.races(races)
            if (case := results.fastest(f"{race}/{name}[/@]*"))
        ]
        for name in STYLES
    }
    return {name: cases for name, cases in found.items() if cases}


def rate_series(results: Results) -> dict[str, list[Case]]:
    return {
        name: [case for case in cases if case.facts["false_hits"] >= MIN_FALSE_HITS]
        for name, cases in series(results, "bits/*/probe").items()
    }


def throughput(case: Case) -> float:
    return 1e3 / case.ns


def rate(case: Case) -> float:
    return case.facts["measured_rate"]


def draw(
    axes: Axes,
    lines: dict[str, list[Case]],
    x: Callable[[Case], float],
    y: Callable[[Case], float],
    linestyle: str = "-",
) -> None:
    for name, cases in lines.items():
        label, colour, marker = STYLES[name]
        xs, ys = [x(case) for case in cases], [y(case) for case in cases]
        (line,) = axes.plot(xs, ys, label=label, color=colour, marker=marker, linestyle=linestyle)
        # Rings, on top: where a peer has the same rate, its mark shows within ours.
        ring = {"markersize": 10, "fillstyle": "none", "markeredgewidth": 1.5, "zorder": 3}
        line.set(**(ring if marker == "o" else {"markersize": 5}))
    axes.grid(alpha=0.25)
    axes.spines[["top", "right"]].set_visible(False)


def pareto_front(cases: list[Case]) -> list[Case]:
    """The cases that no other beats in both rate and speed, from the lowest rate up."""
    front: list[Case] = []
    for case in sorted(cases, key=rate):
        if not front or case.ns < front[-1].ns:
            front.append(case)
    return front


def rate_against_throughput(results: Results, figure: Figure) -> None:
    axes = figure.subplots()
    lines = rate_series(results)
    front = pareto_front([case for cases in lines.values() for case in cases])
    xs, ys = [rate(case) for case in front], [throughput(case) for case in front]
    axes.step(xs, ys, where="post", color="#F0E442", linewidth=7, label="Pareto front")
    draw(axes, lines, rate, throughput)
    axes.set(xscale="log", xlabel="measured false-positive rate (lower to the right)")
    axes.set(ylabel=THROUGHPUT, ylim=(0, None))
    axes.invert_xaxis()
    keys = results.context.get("keys")
    subject = f"half of your {keys}" if keys else "131,072 random 64-bit keys"
    axes.set_title(f"Probes of a filter of {subject}, at 6 bits per key and up", loc="left")


def rate_against_bits(results: Results, figure: Figure) -> None:
    axes = figure.subplots()
    lines = rate_series(results)
    draw(axes, lines, lambda case: case.bits_per_key, rate, linestyle="")
    for name, cases in lines.items():
        modelled = [case for case in cases if case.facts["modelled_rate"]]
        xs = [case.bits_per_key for case in modelled]
        axes.plot(xs, [c.facts["modelled_rate"] for c in modelled], color=STYLES[name][1], lw=1)
    axes.set(yscale="log", xlabel="bits per key", ylabel="false-positive rate")
    axes.set_title("Measured rates (marks) and each library's own model (lines)", loc="left")


def throughput_against_size(results: Results, figure: Figure) -> None:
    panels = figure.subplots(1, 2, sharey=True)
    for axes, operation in zip(panels, ("probe", "insert"), strict=True):
        draw(axes, series(results, f"size/*/{operation}"), lambda c: c.facts["bytes"], throughput)
        axes.set(xscale="log", yscale="log", xlabel="filter size")
        axes.set_xticks([2**power for power in range(14, 31, 4)])
        axes.xaxis.set_major_formatter(FuncFormatter(lambda size, _: size_text(size)))
        axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        axes.yaxis.set_major_formatter("{x:g}")
        axes.minorticks_off()
        axes.set_title(f"{operation.capitalize()}, at a rate of about 1%", loc="left")
    panels[0].set_ylabel(THROUGHPUT)


def save_plots(results: Results, folder: Path) -> list[Path]:
    folder.mkdir(parents=True, exist_ok=True)
    paths = []
    plots = [rate_against_throughput, rate_against_bits]
    if results.races("size/*"):
        plots.append(throughput_against_size)
    for plot in plots:
        figure = Figure(figsize=(10, 5), layout="constrained")
        plot(results, figure)
        legend = figure.axes[0].get_legend_handles_labels()
        figure.axes[-1].legend(*legend, loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
        paths.append(folder / f"{plot.__name__}.png")
        figure.savefig(paths[-1], dpi=110)
    return paths
