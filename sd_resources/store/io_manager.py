"""Hands indexes from asset to asset through the store."""

from collections.abc import Callable

import dagster as dg
from upath import UPath

from sd_resources.store.indexes import Index, require_index, save_index


class IndexIOManager(dg.IOManager):
    """`locate(flight, asset)` gives the index's path under the settings of this run."""

    def __init__(self, locate: Callable[[str, str], UPath]) -> None:
        self._locate = locate
        # What this run made is handed on as it is, whatever another run or `gc` does to the file meanwhile.
        self._made: dict[UPath, Index] = {}

    def handle_output(self, context: dg.OutputContext, obj: Index) -> None:
        path = self._locate(context.asset_partition_key, context.asset_key.to_user_string())
        save_index(path, obj)
        self._made[path] = obj

    def load_input(self, context: dg.InputContext) -> Index:
        flight, asset = context.asset_partition_key, context.asset_key.to_user_string()
        path = self._locate(flight, asset)
        return self._made.get(path) or require_index(path)
