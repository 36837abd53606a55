import pytest

from sd_resources.errors import InputError
from sd_resources.settings import Settings
from sd_resources.settings.loading import SettingsFile, parse_assignments, resolve_settings


def settings_file(tmp_path, text, encoding="utf-8"):
    (tmp_path / "towerseg.toml").write_text(text, encoding)
    return SettingsFile(tmp_path / "towerseg.toml")


def test_no_file_means_the_open_preset(tmp_path):
    assert SettingsFile(tmp_path / "towerseg.toml").settings_for("any") == Settings()


def test_each_layer_overrides_those_before_it(tmp_path):
    file = settings_file(
        tmp_path, 'preset = "paper"\n[refine]\nmin_depth = 1\nmax_size = 0.1\n[flights.north.refine]\nmin_depth = 2\n'
    )
    assert file.settings_for("south").refine.min_depth == 1
    refine = file.settings_for("north", parse_assignments(["refine.max_size = 0.2"])).refine
    assert (refine.min_score, refine.min_depth, refine.max_size) == (0.14, 2, 0.2)


def test_a_presets_section_changes_that_preset_alone(tmp_path, caplog):
    file = settings_file(tmp_path, "checks.tolerance = 0.02\n[presets.open.refine]\nmin_depth = 1\n")
    assert file.settings_for("").refine.min_depth == 1
    assert file.settings_for("", {"preset": "paper"}) == resolve_settings({"preset": "paper"})
    assert not caplog.messages


def test_values_that_change_a_preset_from_the_command_line_are_named_once(tmp_path, caplog):
    file = settings_file(tmp_path, "[refine]\nmin_depth = 1\nmax_size = 0.1\n[presets.paper.refine]\nmax_size = 0.2\n")
    for flight in ("north", "south"):
        refine = file.settings_for(flight, {"preset": "paper"}).refine
    assert (refine.min_depth, refine.max_size) == (1, 0.2)
    [warning] = caplog.messages
    assert "changes the preset paper: refine.min_depth." in warning


def test_a_flights_section_may_have_its_folders_name(tmp_path):
    file = settings_file(tmp_path, '[flights."Site 7".refine]\nmin_depth = 1\n')
    assert file.settings_for("Site_7").refine.min_depth == 1


def test_the_paper_presets_hold_the_papers_values():
    paper, sam3 = resolve_settings({"preset": "paper"}), resolve_settings({"preset": "paper-sam3"})
    refine = paper.refine
    assert (paper.prior.depth_threshold, refine.max_size, refine.max_containment, refine.min_depth) == (
        140,
        0.4,
        0.5,
        70,
    )
    assert (sam3.refine.min_score, sam3.refine.enabled) == (0.2, False)


def test_weights_do_not_follow_a_change_of_kind():
    layers = {"depth": {"weights": "/models/dpt"}}, {"depth": {"kind": "depth-anything"}}
    assert resolve_settings(*layers).depth.weights == ""


@pytest.mark.parametrize("text", ["csv,yolo", '["csv", "yolo"]'])
def test_a_list_can_be_set_from_the_command_line(text):
    assert resolve_settings(parse_assignments([f"exports.formats={text}"])).exports.formats == ("csv", "yolo")


def test_a_file_saved_by_notepad_reads_the_same(tmp_path):
    assert settings_file(tmp_path, "[refine]\r\nmin_depth = 9\r\n", "utf-8-sig").settings_for("").refine.min_depth == 9


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[refin]\nmin_score = 0.1", r"no setting refin\.min_score\. Did you mean refine\.min_score"),
        ("min_depth = 3", r"Did you mean refine\.min_depth"),
        ("[flights.north.prior]\ndepth_threshold = 256", r"prior\.depth_threshold cannot be 256"),
        ("[refine]\nmin_score = nan", r"refine\.min_score cannot be nan"),
        ('[detector]\nkind = "sam-3"', "Did you mean sam3"),
        ("[deployment]\nstor = 'x'", r"Did you mean deployment\.store"),
        ("[refine]\nmin_score = 0,3", "not valid TOML"),
        ("[presets.papr.refine]\nmin_score = 0.1", "Did you mean paper"),
        ("[presets.paper.refine]\nmin_score = 2", r"refine\.min_score cannot be 2"),
        ("[presets.paper]\npreset = 'open'", "cannot name another preset"),
        ("preset = 'PAPER'", r"Did you mean paper\?"),
        ("flights = 3", r"\[flights\.NAME\]"),
    ],
)
def test_a_mistake_is_named(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        settings_file(tmp_path, text)
