import pytest
from upath import UPath

from sd_resources.store.entries import Store


@pytest.fixture
def store(tmp_path):
    return Store(UPath(tmp_path / "store"))
