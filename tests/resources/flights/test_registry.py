from pathlib import PurePosixPath

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sd_resources.errors import InputError
from sd_resources.flights.registry import Flight, Registry, safe_name


@pytest.mark.parametrize(
    ("text", "name"),
    [("Site 12, north", "Site_12_north"), ("../x", "x"), ("Orle\u0301ans", "Orléans"), ("塔-1", "塔-1")],
)
def test_names_stay_readable(text, name):
    assert safe_name(text) == name


@settings(derandomize=True, deadline=None)
@given(st.text(), st.text())
def test_a_name_is_one_visible_path_part_and_stays_as_it_is(before, after):
    name = safe_name(f"{before}a{after}")
    assert PurePosixPath(name).parts == (name,)
    assert not name.startswith(".")
    assert safe_name(name) == name


def test_an_unknown_flight_is_refused_with_the_known_ones(tmp_path):
    registry = Registry(tmp_path)
    registry.save(Flight(name="north", folder="/cards/north"))
    assert registry.get("north").folder == "/cards/north"
    with pytest.raises(InputError, match="known: north"):
        registry.get("south")
