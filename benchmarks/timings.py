"""What one side measured, and both sides as a table. Needs no torch."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, Self


@dataclass
class Timings:
    """By stage, summed over the photos. `masks` and `priors` are COCO RLEs."""

    device: str
    seconds: dict[str, float] = field(default_factory=lambda: defaultdict(float))
    in_networks: dict[str, float] = field(default_factory=lambda: defaultdict(float))
    precisions: dict[str, str] = field(default_factory=dict)
    masks: list[dict[str, Any]] = field(default_factory=list)
    priors: list[dict[str, Any]] = field(default_factory=list)

    @property
    def total(self) -> float:
        return sum(self.seconds.values())

    @property
    def outside(self) -> float:
        return self.total - sum(self.in_networks[stage] for stage in self.seconds)

    def only(self, stages: Iterable[str]) -> Self:
        return replace(self, seconds={stage: self.seconds[stage] for stage in stages})


def side_by_side(stock: Timings, ours: Timings, photos: int, settings: dict[str, Any]) -> Iterator[str]:
    yield f"{ours.device}. Seconds per photo, and in brackets the part outside the networks."
    yield f"{'':10} {'stock':>15} {'':8} {'towerseg':>15} {'':8} weights"
    for stage in ours.seconds:
        cells = (
            _cell(side.seconds[stage], side.seconds[stage] - side.in_networks[stage], photos)
            + f" {side.precisions.get(stage, ''):8}"
            for side in (stock, ours)
        )
        weights = ("seeded random" if "weights" in settings[stage] else "real") if stage in settings else ""
        yield f"{stage:10} {' '.join(cells)} {weights}".rstrip()
    yield f"{'all':10} {_cell(stock.total, stock.outside, photos)} {'':8} {_cell(ours.total, ours.outside, photos)}"


def _cell(seconds: float, outside: float, photos: int) -> str:
    return f"{seconds / photos:7.2f} ({outside / photos:5.2f})"
