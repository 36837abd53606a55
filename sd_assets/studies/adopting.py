"""Writing chosen thresholds to towerseg.toml."""

from collections.abc import Iterable, Mapping
from typing import Any

import tomlkit

from sd_resources.data_folder import DataFolder
from sd_resources.files import write_atomically


def adopt(data: DataFolder, preset: str, chosen: Mapping[str, float], flights: Iterable[str]) -> None:
    """Makes the preset and its thresholds everyone's, and these flights' too where their own sections would hide them.

    Thresholds mean nothing under another preset, so that is written with them. Comments and other settings stay.
    """
    path = data.settings_path.resolve()
    document: Any = tomlkit.parse(path.read_bytes().decode("utf-8-sig") if path.exists() else "")
    sections = [document["flights"][flight] for flight in flights if flight in data.settings_file.flights]
    if data.settings_file.settings_for("").preset != preset:
        document["preset"] = preset
    for section in sections:
        if "preset" in section:
            section["preset"] = preset
    for key, value in chosen.items():
        table, name = key.split(".")
        if table not in document:
            document[table] = tomlkit.table()
        for section in (document, *(each for each in sections if name in each.get(table, {}))):
            section[table][name] = value
    write_atomically(path, tomlkit.dumps(document).encode())
