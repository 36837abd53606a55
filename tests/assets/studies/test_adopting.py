import pytest

from sd_assets.studies.adopting import adopt
from sd_assets.studies.search import current_values
from sd_resources.data_folder import DataFolder
from sd_resources.settings.loading import resolve_settings

CHOSEN = {
    "prior.depth_threshold": 100.0,
    "refine.max_size": 0.5,
    "refine.max_containment": 0.7,
    "refine.min_depth": 20.0,
    "refine.min_score": 0.42,
}


def adopted(folder, text, preset="open"):
    if text is not None:
        (folder / "towerseg.toml").write_bytes(text.encode())
    adopt(DataFolder(folder), preset, CHOSEN, ["north"])
    return DataFolder(folder).settings_file


@pytest.mark.parametrize("preset", ["open", "paper"])
@pytest.mark.parametrize(
    "text",
    [
        None,
        "# ours\n[refine]\nmin_score = 0.1  # why\n",
        "\ufeff# ours\r\n[refine]\r\nmin_score = 0.1  # why\r\n",
        "# ours\nrefine.min_score = 0.1  # why\nrefine.enabled = true\n",
        "# ours\nrefine = { min_score = 0.1 }  # why\n",
        "# ours\n[presets.open.refine]\nmin_score = 0.1  # why\n[checks]\n[presets.paper-sam3.refine]\nmin_score = 0.1",
        "# ours\npresets.open.refine.min_score = 0.1  # why\n[checks]\ntolerance = 0\n",
        "# ours\n[presets.open]\nrefine.min_score = 0.1  # why\n",
        "# ours\npresets = { open = { refine = { min_score = 0.1 } } }  # why\n",
    ],
)
def test_the_flight_gets_the_chosen_values_and_comments_stay(tmp_path, text, preset):
    settings = adopted(tmp_path, text, preset).settings_for("north", {"preset": preset})
    assert current_values(settings) == CHOSEN
    written = (tmp_path / "towerseg.toml").read_text()
    assert text is None or ("# ours" in written and "# why" in written)


def test_other_presets_are_left_as_they_were(tmp_path):
    file = adopted(tmp_path, None)
    assert file.settings_for("north", {"preset": "paper"}) == resolve_settings({"preset": "paper"})


@pytest.mark.parametrize(("preset", "min_score"), [("open", 0.42), ("paper", 0.1)])
def test_a_tuned_flights_own_value_changes_if_it_has_the_tuned_preset(tmp_path, preset, min_score):
    file = adopted(tmp_path, "[flights.north]\nrefine.min_score = 0.1\n", preset)
    assert file.settings_for("north").refine.min_score == min_score


def test_another_flight_keeps_its_own_value(tmp_path):
    refine = adopted(tmp_path, "[flights.south.refine]\nmin_score = 0.1\n").settings_for("south").refine
    assert (refine.min_score, refine.max_size) == (0.1, 0.5)
