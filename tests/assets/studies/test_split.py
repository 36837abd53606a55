import pytest

from sd_assets.studies.split import split_photos
from sd_resources.errors import InputError

FLIGHTS = {"c": ["1"], "a": ["2", "1"], "b": ["1"]}


def test_a_lone_flight_is_cut_once():
    assert split_photos({"a": list("615243")}) == ({"a": list("12")}, {"a": list("3456")})


def test_several_flights_stay_whole():
    assert split_photos(FLIGHTS) == ({"a": ["1", "2"]}, {"b": ["1"], "c": ["1"]})
    assert split_photos(FLIGHTS, ["c", "b"]) == ({"b": ["1"], "c": ["1"]}, {"a": ["1", "2"]})


@pytest.mark.parametrize(("labelled", "validation"), [({"a": ["1"]}, []), (FLIGHTS, list("abc")), (FLIGHTS, ["d"])])
def test_a_split_without_both_parts_is_refused(labelled, validation):
    with pytest.raises(InputError, match="to test"):
        split_photos(labelled, validation)
