"""Sets each speed target beside its measured ratio. A row is left out if a case did not run."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from results import Case, Results

OPERATIONS = ("probe", "insert")
SHARE_OF_LIMIT_THAT_HOLDS = 0.9


@dataclass(frozen=True)
class Goal:
    """A speed-up of at least `bound`; or with `is_cost`, a time of at most `bound` times."""

    bound: float | None = None
    is_cost: bool = False


def faster(bound: float | None = None) -> Goal:
    return Goal(bound)


def costs(bound: float | None = None) -> Goal:
    return Goal(bound, is_cost=True)


@dataclass(frozen=True)
class Row:
    label: str
    ours: Case
    rival: Case
    goal: Goal
    limit_ns: float = 0

    @property
    def ratio(self) -> float:
        return self.ours.ns / self.rival.ns if self.goal.is_cost else self.rival.ns / self.ours.ns

    @property
    def share_of_limit(self) -> float:
        return self.limit_ns / self.ours.ns

    @property
    def reaches_bound(self) -> bool:
        bound = self.goal.bound
        return bound is None or (self.ratio <= bound if self.goal.is_cost else self.ratio >= bound)

    @property
    def holds(self) -> bool:
        return self.reaches_bound or self.share_of_limit >= SHARE_OF_LIMIT_THAT_HOLDS


def compare(
    results: Results, race: str, ours: str, rival: str, goal: Goal, note: str = ""
) -> Iterator[Row]:
    """For each race that matches, the fastest case that matches `ours` against the rival's."""
    for name in results.races(race):
        our_case = results.fastest(f"{name}/{ours}")
        rival_case = results.fastest(f"{name}/{rival}")
        if our_case and rival_case:
            _, point, operation = name.split("/")
            label = ", ".join([*point.split(":"), note or operation])
            yield Row(label, our_case, rival_case, goal)


def headline(results: Results) -> Iterator[Row]:
    ours = f"blockbloom-k8/{results.context['kernel']}"
    bounds = {"L1": (2.5, 2), "L2": (2, 1.8), "L3": (2.2, 1.5), "DRAM": (1.5, 1.4)}
    for level, pair in bounds.items():
        for operation, bound in zip(OPERATIONS, pair, strict=True):
            race = f"headline/{level}/{operation}"
            for row in compare(results, race, ours, "boost-*", faster(bound)):
                # Its very best round, so that a disturbed limit excuses no miss.
                limit_ns = min(case.best_ns for case in results.matching(f"{race}/limit/*"))
                yield replace(row, limit_ns=limit_ns)


def avx2(results: Results) -> Iterator[Row]:
    for operation, bound in zip(OPERATIONS, (1.3, 1.2), strict=True):
        race = f"headline/*/{operation}"
        yield from compare(results, race, "blockbloom-k8/avx2", "boost-avx2-*", faster(bound))


def low_rate(results: Results) -> Iterator[Row]:
    ours = f"blockbloom-k16/{results.context['kernel']}"
    yield from compare(results, "low-rate/*", ours, "boost-*", faster(2))
    yield from compare(results, "low-rate/*", ours, "boost-*x16/*", faster())


def batches(results: Results) -> Iterator[Row]:
    yield from compare(results, "batch/*", "*/batch-1024", "*/batch-1048576", costs(1.15))
    yield from compare(results, "batch/*", "*/batch-16", "*/single", faster(1))


def select(results: Results) -> Iterator[Row]:
    yield from compare(results, "hits/*", "*/select", "blockbloom-k8/batch", costs(1.25))


def single_keys(results: Results) -> Iterator[Row]:
    yield from compare(results, "headline/*", "blockbloom-k8/single", "boost-*/single", costs(2))


def strings(results: Results) -> Iterator[Row]:
    yield from compare(results, "strings/*", "blockbloom-k8/batch", "boost-*", faster(1.5))


def threads(results: Results) -> Iterator[Row]:
    for level, bound in (("DRAM", 1.8), ("L3", None)):
        for call in dict.fromkeys(case.call for case in results.matching(f"threads/{level}/*")):
            goal = faster(bound if call == "threads-2" else None)
            if call != "batch":
                yield from compare(results, f"threads/{level}/*", f"*/{call}", "*/batch", goal)


def whole_filter(results: Results) -> Iterator[Row]:
    baselines = {
        "statistics": "memchr",
        "checksum": "memchr",
        "union": "memcpy",
        "fold": "memcpy",
        "load": "read",
    }
    for call, baseline in baselines.items():
        yield from compare(results, "whole/*", f"*/{call}", f"memory/{baseline}", costs(1.25), call)


def mapped(results: Results) -> Iterator[Row]:
    yield from compare(results, "mapped/*", "mapped/*", "blockbloom-k8/*", costs(1.2))


def classic(results: Results) -> Iterator[Row]:
    for size in (2**14, 2**24):
        yield from compare(results, f"size/{size}/*", "classic/*", "libbloom/*", faster())
    for size in (2**14, 2**24, 2**30):
        yield from compare(results, f"size/{size}/*", "classic/*", "blockbloom-k8/*", costs())


def parquet(results: Results) -> Iterator[Row]:
    for keys, bound in (("hashes", 3), ("values", 2)):
        yield from compare(
            results, f"parquet/*:{keys}*", "parquet/*", "libparquet/*", faster(bound)
        )


def c_api(results: Results) -> Iterator[Row]:
    for call in ("batch-1024", "select-1024"):
        yield from compare(results, "c-api/*", f"c-api/{call}", f"blockbloom*/{call}", costs(1.03))


def counting(results: Results) -> Iterator[Row]:
    for call in ("insert", "remove"):
        yield from compare(results, "counting/*", f"counting/{call}", "blockbloom*", costs(5), call)


def growing(results: Results) -> Iterator[Row]:
    yield from compare(results, "growing/*", "growing/*", "blockbloom-*", costs())


GROWING_MEMORY_BOUNDS = {"1e-2": 4.0, "1e-4": 3.5}

TABLES = (
    headline,
    avx2,
    low_rate,
    batches,
    select,
    single_keys,
    strings,
    threads,
    whole_filter,
    mapped,
    classic,
    parquet,
    c_api,
    counting,
    growing,
)
