"""Figures in Prometheus's text format."""

from collections.abc import Iterable, Mapping
from importlib.metadata import version
from shutil import disk_usage

from prometheus_client import generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric

from shared.home import Home

CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8"


class Gauges:
    def __init__(self, home: Home) -> None:
        self._families: dict[str, GaugeMetricFamily] = {}
        self.add("info", "The side and its version.", 1, side=home.role, version=version("gapferry"))
        self.add("disk_free_bytes", "Free space on the home's disk.", disk_usage(home.path).free)

    def add(self, name: str, meaning: str, value: float, /, **labels: str) -> None:
        family = self._families.setdefault(name, GaugeMetricFamily(f"gapferry_{name}", meaning, labels=list(labels)))
        family.add_metric(list(labels.values()), value)

    def add_library(self, articles: int, stories: int, quarantined: int, source_states: Mapping[str, int]) -> None:
        self.add("articles", "Articles held, reprints included.", articles)
        self.add("stories", "Stories held.", stories)
        self.add("quarantined_files", "Files that the security check withheld, awaiting a decision.", quarantined)
        self.add("sources", "Sources known.", sum(source_states.values()))
        self.add("sources_failing", "Sources whose latest polls failed.", source_states.get("failing", 0))

    def collect(self) -> Iterable[Metric]:
        return self._families.values()

    def text(self) -> bytes:
        return generate_latest(self)
