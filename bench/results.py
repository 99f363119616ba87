"""Reads the harness's JSON.

A case's time is the lower quartile of its rounds. On a shared machine, the median often measures
the other tenants, and the minimum favours whichever library has the most cases in a race.
"""

import json
import statistics
from collections import defaultdict
from dataclasses import dataclass
from fnmatch import fnmatchcase
from operator import attrgetter
from pathlib import Path


@dataclass(frozen=True)
class Case:
    """One way to call one filter. The name is EXPERIMENT/POINT/OPERATION/FILTER/CALL."""

    name: str
    ns: float  # for a key, or for a byte
    median_ns: float
    facts: dict[str, float]

    @property
    def race(self) -> str:
        return self.name.rsplit("/", 2)[0]

    @property
    def point(self) -> str:
        return self.name.split("/")[1]

    @property
    def filter(self) -> str:
        return self.name.split("/")[3]

    @property
    def family(self) -> str:
        """The filter, whichever compiler built it."""
        return self.filter.split("@")[0]

    @property
    def call(self) -> str:
        return self.name.split("/")[4]

    @property
    def bits_per_key(self) -> float:
        return 8 * self.facts["bytes"] / self.facts["load"]


FACTS = ("bytes", "load", "measured_rate", "modelled_rate", "false_hits", "stages", "worst_memory")


class Results:
    def __init__(self, *paths: Path) -> None:
        rounds = defaultdict(list)
        for path in paths:
            document = json.loads(path.read_bytes())
            self.context = document["context"]
            for run in document["benchmarks"]:
                rounds[run["name"].removesuffix("/manual_time")].append(run)
        self.cases: dict[str, Case] = {}
        for name, runs in rounds.items():
            times = sorted(run["ns_per_item"] for run in runs)
            facts = {fact: runs[0][fact] for fact in FACTS if fact in runs[0]}
            self.cases[name] = Case(name, times[len(times) // 4], statistics.median(times), facts)

    def matching(self, pattern: str) -> list[Case]:
        """The cases whose names match a shell pattern, in the order that they ran."""
        return [case for name, case in self.cases.items() if fnmatchcase(name, pattern)]

    def fastest(self, pattern: str) -> Case | None:
        return min(self.matching(pattern), key=attrgetter("ns"), default=None)

    def races(self, pattern: str) -> list[str]:
        races = dict.fromkeys(case.race for case in self.cases.values())
        return [race for race in races if fnmatchcase(race, pattern)]
