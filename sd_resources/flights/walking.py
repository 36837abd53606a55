"""The files under a folder, on disk or on S3, each with a stamp that changes when the file does."""

import os
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from upath import UPath

SYSTEM_FOLDERS = {"$recycle.bin", "@eadir", "__macosx", "lost+found", "lost.dir", "system volume information"}


def stamp_of(path: UPath) -> str:
    """Size, both change times and inode; on S3, size and ETag. Reads no content."""
    if _is_local(path):
        return _local_stamp(Path(path.path).stat())
    path.fs.invalidate_cache(path.path)
    return _remote_stamp(path.fs.info(path.path))


def walk(folder: UPath, exclude: Sequence[UPath] = ()) -> dict[str, str | None]:
    """Sorted relative names and their stamps, with None for a broken link or a subfolder that cannot be opened.

    Hidden folders, system folders and the subfolders in `exclude` are not entered.
    """
    exclude = [path for path in exclude if path.fs.protocol == folder.fs.protocol]
    return dict(sorted((_walk_disk if _is_local(folder) else _walk_bucket)(folder, exclude)))


def _walk_disk(folder: UPath, exclude: Sequence[UPath]) -> Iterator[tuple[str, str | None]]:
    root = Path(folder.path).resolve()
    closed = {*root.parents, *(Path(path.path).resolve() for path in exclude)} - {root}
    waiting = deque([("", root)])
    while waiting:
        prefix, directory = waiting.popleft()
        if directory in closed:
            continue
        closed.add(directory)
        try:
            entries = sorted(os.scandir(directory), key=lambda entry: entry.name)
        except OSError:
            yield prefix, None
            continue
        for entry in entries:
            try:
                if not entry.is_dir():
                    yield prefix + entry.name, _local_stamp(entry.stat()) if entry.is_file() else None
                elif not _is_hidden(entry.name):
                    # Links wait until last, so that a folder which is reached both ways keeps its real name.
                    enqueue = waiting.append if entry.is_symlink() else waiting.appendleft
                    enqueue((f"{prefix}{entry.name}/", Path(entry.path).resolve()))
            except OSError:
                yield prefix + entry.name, None


def _walk_bucket(folder: UPath, exclude: Sequence[UPath]) -> Iterator[tuple[str, str | None]]:
    root, *others = (path.path.rstrip("/") + "/" for path in [folder, *exclude])
    closed = tuple(other for other in others if not root.startswith(other))
    folder.fs.invalidate_cache()
    for key, details in folder.fs.find(folder.path, detail=True).items():
        *folders, file_name = key.removeprefix(root).split("/")
        if file_name and key.startswith(root) and not key.startswith(closed) and not any(map(_is_hidden, folders)):
            yield key.removeprefix(root), _remote_stamp(details)


def _is_local(path: UPath) -> bool:
    return path.protocol in ("", "file", "local")


def _is_hidden(folder_name: str) -> bool:
    return folder_name.startswith(".") or folder_name.lower() in SYSTEM_FOLDERS


def _local_stamp(stat: os.stat_result) -> str:
    return f"{stat.st_size}:{stat.st_mtime_ns}:{stat.st_ctime_ns}:{stat.st_ino}"


def _remote_stamp(details: Mapping[str, Any]) -> str:
    return f"{details['size']}:{details['ETag']}"
