"""Writing chosen thresholds to towerseg.toml."""

from collections.abc import Collection, Mapping
from typing import Any

import tomlkit

from sd_resources.data_folder import DataFolder
from sd_resources.files import write_atomically
from sd_resources.flights.registry import safe_name


def adopt(data: DataFolder, preset: str, chosen: Mapping[str, float], flights: Collection[str]) -> None:
    """Under [presets.NAME], since thresholds mean nothing to another preset. Comments and other settings stay.

    Where one of these flights has the preset and a value of its own, which would hide the chosen one, that changes too.
    """
    path = data.settings_path.resolve()
    document: Any = tomlkit.parse(path.read_bytes().decode("utf-8-sig") if path.exists() else "")
    sections = [
        section
        for name, section in document.get("flights", {}).items()
        if safe_name(name) in flights and data.settings_file.settings_for(safe_name(name)).preset == preset
    ]
    values: dict[str, dict[str, float]] = {}
    for key, value in chosen.items():
        table, name = key.split(".")
        values.setdefault(table, {})[name] = value
        for section in sections:
            if name in section.get(table, {}):
                section[table][name] = value
    _merge_into(document, {"presets": {preset: values}})
    write_atomically(path, tomlkit.dumps(document).encode())


def _merge_into(table: Any, values: Mapping[str, Any]) -> None:
    """A new table goes in whole: tomlkit can lose what is added later to a table whose parts lie apart."""
    for key, value in values.items():
        if key in table and isinstance(value, dict):
            _merge_into(table[key], value)
        else:
            table[key] = value
