import numpy as np
import pytest
import zarr
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from upath import UPath

from sd_resources.store import entries
from sd_resources.store.entries import DamagedEntryError, Store, as_stored
from tests.resources.store import damage

RECORD = {"xyxy": np.arange(12, dtype=np.float32).reshape(3, 4), "zeros": np.zeros(5, np.int32), "names": ["a", "é"]}

ARRAYS = arrays.arrays(
    st.sampled_from(["bool", "uint8", "int32", "uint32", "int64", "float16", "float32", "float64"]),
    arrays.array_shapes(min_dims=0, max_dims=3, min_side=0),
).flatmap(lambda array: st.sampled_from([array, array.T]))
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(),
    lambda inner: st.lists(inner) | st.tuples(inner) | st.dictionaries(st.text(), inner),
    max_leaves=5,
)
RECORDS = st.dictionaries(st.sampled_from(["a", "b", "c", "values", "instances.json"]), ARRAYS | VALUES)


def test_an_absent_entry_is_not_found(store):
    assert store.find("stage", "key") is None


@settings(derandomize=True, deadline=None)
@given(RECORDS)
def test_a_record_comes_back_as_it_was_stored_and_opens_with_plain_zarr(tmp_path_factory, record):
    store = Store(UPath(tmp_path_factory.mktemp("store")))
    entry = store.write("stage", "key", record)
    assert store.find("stage", "key") == entry

    read = store.read(entry)
    group = zarr.open_group(str(store.path_of("stage", "key")), mode="r")
    np.testing.assert_equal(read, as_stored(record))
    np.testing.assert_equal(group.attrs["values"] | {name: array[...] for name, array in group.arrays()}, read)
    for name, array in group.arrays():
        assert (read[name].dtype, read[name].shape) == (record[name].dtype, record[name].shape)
        assert 0 not in array.chunks
    assert store.write("stage", "again", read).digest == entry.digest


def test_the_digest_follows_the_content_and_not_the_key(store):
    digest = store.write("stage", "key", RECORD).digest
    assert store.write("other", "other", RECORD).digest == digest
    for change in ({"names": ["a"]}, {"zeros": np.zeros(5, np.float32)}, {"zeros": np.zeros((5, 1), np.int32)}):
        assert store.write("stage", "key", RECORD | change).digest != digest


def test_numbers_as_keys_do_not_make_an_entry_look_damaged(store):
    entry = store.write("stage", "key", {"by_row": {2: "a", 10: "b"}})
    assert store.read(entry) == {"by_row": {"2": "a", "10": "b"}}


@pytest.mark.parametrize("dtype", ["S3", "U3", object, [("x", "f4")]])
def test_arrays_outside_the_zarr_specification_are_refused(store, dtype):
    with pytest.raises(TypeError, match="booleans, integers and floats"):
        store.write("stage", "key", {"array": np.zeros(2, dtype)})


@pytest.mark.parametrize("harm", damage.OF_ARRAYS + damage.OF_MARKS)
def test_damage_is_noticed_and_writing_again_mends_it(store, harm):
    entry = store.write("stage", "key", RECORD)
    harm(store.path_of("stage", "key"))
    assert (store.find("stage", "key") is None) == (harm in damage.OF_MARKS)
    with pytest.raises(DamagedEntryError):
        store.read(entry)
    np.testing.assert_equal(store.read(store.write("stage", "key", RECORD)), RECORD)


def test_an_entry_is_absent_until_its_last_file_is_written(store, monkeypatch):
    found, write = [], entries.write_atomically

    def look_and_write(path, data):
        found.append(store.find("stage", "key"))
        write(path, data)

    monkeypatch.setattr(entries, "write_atomically", look_and_write)
    store.write("stage", "key", RECORD)
    assert found == [None] * 5
