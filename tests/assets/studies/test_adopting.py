import pytest

from sd_assets.studies.adopting import adopt
from sd_assets.studies.search import current_values
from sd_resources.data_folder import DataFolder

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
        '# ours\n[flights.north]\npreset = "paper-sam3"\nrefine.min_score = 0.1  # why\n',
    ],
)
def test_the_flight_gets_the_chosen_values_and_comments_stay(tmp_path, text, preset):
    settings = adopted(tmp_path, text, preset).settings_for("north")
    assert (settings.preset, current_values(settings)) == (preset, CHOSEN)
    written = (tmp_path / "towerseg.toml").read_text()
    assert text is None or ("# ours" in written and "# why" in written)


def test_another_flight_keeps_its_own_value(tmp_path):
    refine = adopted(tmp_path, "[flights.south.refine]\nmin_score = 0.1\n").settings_for("south").refine
    assert (refine.min_score, refine.max_size) == (0.1, 0.5)
