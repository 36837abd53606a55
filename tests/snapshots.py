"""What a folder holds, to compare before and after."""


def snapshot(folder, pattern="*"):
    """Each file's inode and time of change, which writing it again would alter."""
    files = filter(lambda path: path.is_file(), folder.rglob(pattern))
    return {file.relative_to(folder): (file.stat().st_ino, file.stat().st_mtime_ns) for file in files}


def exported(data):
    """The content of each file under exports/ that people see."""
    folder = data / "exports"
    files = (path for path in folder.rglob("*") if path.is_file() and ".towerseg" not in path.parts)
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in files}


def marks(data):
    """The completion marks in the store."""
    return {
        name: stamp for name, stamp in snapshot(data / "store/entries", "zarr.json").items() if len(name.parts) == 3
    }
