import pytest
from upath import UPath

from sd_resources.errors import InputError
from sd_resources.store.format import FORMAT_FILE, check_format, require_on_worker
from tests.snapshots import snapshot


def test_looking_for_a_store_makes_none(tmp_path):
    assert not check_format(UPath(tmp_path / "store"))
    with pytest.raises(InputError, match="cannot see the store"):
        require_on_worker(UPath(tmp_path / "store"))
    assert not any(tmp_path.iterdir())


def test_a_new_store_records_its_version(store):
    assert check_format(store.root)


@pytest.mark.parametrize("text", ['{"format_version": 99}', "[]", ""])
def test_commands_refuse_an_unknown_version_and_touch_nothing(data, flight, towerseg, text):
    (data / "store/entries/masks/key").mkdir(parents=True)
    (data / "store/entries/masks/key/new").write_text("from a later release")
    (data / "store" / FORMAT_FILE).write_text(text)
    before = snapshot(data), sorted(data.rglob("*"))
    for command in (["run", flight], ["demo"], ["gc", "--yes"]):
        result = towerseg(*command)
        assert result.exit_code == 2
        assert "format version" in result.stderr
    assert (snapshot(data), sorted(data.rglob("*"))) == before
