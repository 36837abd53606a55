"""Hands indexes from asset to asset through the store."""

from collections.abc import Callable

import dagster as dg
from upath import UPath

from sd_resources.errors import InputError
from sd_resources.store.indexes import Index, load_index, save_index


class IndexIOManager(dg.IOManager):
    """`locate(flight, asset)` gives the index's path under the settings of this run."""

    def __init__(self, locate: Callable[[str, str], UPath]) -> None:
        self._locate = locate

    def handle_output(self, context: dg.OutputContext, obj: Index) -> None:
        save_index(self._locate(context.asset_partition_key, context.asset_key.to_user_string()), obj)

    def load_input(self, context: dg.InputContext) -> Index:
        flight, asset = context.asset_partition_key, context.asset_key.to_user_string()
        index = load_index(self._locate(flight, asset))
        if index is None:
            raise InputError(f"{asset} has not been made for {flight} with these settings. Materialize it first.")
        return index
