"""Ways in which an entry's folder gets damaged. Each takes the folder."""

import json
import shutil


def _chunks(folder):
    return [file for file in folder.rglob("*") if file.is_file() and file.name != "zarr.json"]


def delete_chunks(folder):
    for chunk in _chunks(folder):
        chunk.unlink()


def cut_chunks_short(folder):
    for chunk in _chunks(folder):
        chunk.write_bytes(chunk.read_bytes()[:8])


def flip_bits(folder):
    for chunk in _chunks(folder):
        content = chunk.read_bytes()
        chunk.write_bytes(content[:-4] + bytes(byte ^ 0x55 for byte in content[-4:]))


def delete_arrays(folder):
    for array in filter(lambda path: path.is_dir(), folder.iterdir()):
        shutil.rmtree(array)


def empty_array_metadata(folder):
    for metadata in folder.glob("*/zarr.json"):
        metadata.write_bytes(b"")


def delete_mark(folder):
    (folder / "zarr.json").unlink()


def empty_mark(folder):
    (folder / "zarr.json").write_bytes(b"")


def edit_mark(folder):
    mark = json.loads((folder / "zarr.json").read_bytes())
    mark["attributes"]["values"]["added"] = 1
    (folder / "zarr.json").write_text(json.dumps(mark))


OF_ARRAYS = [delete_chunks, cut_chunks_short, flip_bits, delete_arrays, empty_array_metadata]
OF_MARKS = [delete_mark, empty_mark, edit_mark, shutil.rmtree]
