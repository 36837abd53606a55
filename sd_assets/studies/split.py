"""Which labelled photos choose the thresholds, and which judge the choice."""

from collections.abc import Sequence
from typing import NamedTuple

from sd_resources.errors import InputError

Photos = dict[str, list[str]]
"""Photo names by flight."""

VALIDATION_SHARE = 1 / 3


class Split(NamedTuple):
    validation: Photos
    test: Photos


def split_photos(labelled: Photos, validation_flights: Sequence[str] = ()) -> Split:
    """Goes by names alone. Neighbouring frames are near copies, so flights stay whole, and a lone one is cut once."""
    flights = sorted(labelled)
    if len(flights) == 1 and not validation_flights:
        [flight] = flights
        names = sorted(labelled[flight])
        if len(names) < 2:
            raise InputError(f"{flight} has one labelled photo. Tuning needs at least one to choose and one to test.")
        first = _first_share(names)
        return Split({flight: first}, {flight: names[len(first) :]})

    chosen = set(validation_flights or _first_share(flights))
    if not chosen < set(flights):
        raise InputError(f"--validation must name some of {', '.join(flights)}, and leave at least one to test.")
    return Split(
        {flight: sorted(labelled[flight]) for flight in flights if flight in chosen},
        {flight: sorted(labelled[flight]) for flight in flights if flight not in chosen},
    )


def _first_share(names: list[str]) -> list[str]:
    return names[: max(round(len(names) * VALIDATION_SHARE), 1)]
