"""Binary masks, held as a tight crop in run lengths and never as a full frame."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import cv2
import numpy as np
from pycocotools import mask as coco_mask

from sd_resources.structures.photo import Size, View


@dataclass(frozen=True, eq=False)
class Mask:
    """`runs` (uint32) alternate off and on, starting with off, down the columns of the tight `box`."""

    box: View
    runs: np.ndarray

    @classmethod
    def empty(cls) -> Self:
        return cls(View(0, 0, 0, 0), np.zeros(1, np.uint32))

    @classmethod
    def from_crop(cls, crop: np.ndarray, origin_xy: tuple[int, int] = (0, 0)) -> Self:
        """From a boolean (H, W) array whose top left pixel lies at `origin_xy` in the photo."""
        pixels = np.ascontiguousarray(crop, dtype=bool).view(np.uint8)
        x, y, width, height = cv2.boundingRect(pixels) if pixels.size else (0, 0, 0, 0)
        if not width:
            return cls.empty()
        columns = cv2.transpose(pixels[y : y + height, x : x + width]).ravel()
        changes = np.flatnonzero(columns[1:] != columns[:-1]) + 1
        runs = np.diff(np.concatenate([[0, 0] if columns[0] else [0], changes, [columns.size]]))
        x, y = x + int(origin_xy[0]), y + int(origin_xy[1])
        return cls(View(x, y, x + width, y + height), runs.astype(np.uint32))

    @property
    def area(self) -> int:
        return int(self.runs[1::2].sum())

    def crop(self) -> np.ndarray:
        """The pixels inside `box`, as a boolean (H, W) array."""
        is_on = np.arange(len(self.runs)) % 2 == 1
        return np.repeat(is_on, self.runs).reshape(self.box.size_wh).T

    def to_dense(self, size_wh: Size) -> np.ndarray:
        """The full frame, as a boolean (H, W) array."""
        frame = np.zeros(size_wh[::-1], bool)
        if self.area:  # The crop lies in columns, and OpenCV turns it seven times as fast as NumPy.
            frame[self.box.slices] = cv2.transpose(self.crop().T.view(np.uint8)).view(bool)
        return frame

    def to_coco(self, size_wh: Size) -> dict[str, Any]:
        """COCO's compressed RLE of the full frame, ready for JSON, worked out from the runs alone."""
        width, height = size_wh
        rle = coco_mask.frPyObjects(
            {"size": [height, width], "counts": self._frame_runs(size_wh).tolist()}, height, width
        )
        return {"size": [int(height), int(width)], "counts": rle["counts"].decode("ascii")}

    def to_record(self) -> dict[str, Any]:
        return {"box": self.box, "runs": self.runs}

    @classmethod
    def from_record(cls, record: Mapping[str, Any]) -> Self:
        return cls(View(*record["box"]), record["runs"])

    def _frame_runs(self, size_wh: Size) -> np.ndarray:
        crop_width, crop_height = self.box.size_wh
        pixel_count = size_wh[0] * size_wh[1]
        if not crop_width:
            return np.array([pixel_count])
        ends = np.cumsum(self.runs, dtype=np.int64)
        # A run that wraps into the next column of the crop is two runs in the frame.
        cuts = np.sort(np.concatenate([ends, np.arange(crop_width) * crop_height]), kind="stable")
        cuts = cuts[np.append(True, cuts[1:] != cuts[:-1])]  # `union1d` would hash them, which is far slower.
        is_on = np.searchsorted(ends, cuts[:-1], side="right") % 2 == 1
        column, row = np.divmod(cuts[:-1][is_on], crop_height)
        starts = (column + self.box.x0) * size_wh[1] + row + self.box.y0
        edges = np.setxor1d(starts, starts + np.diff(cuts)[is_on], assume_unique=True)
        return np.diff(np.concatenate([[0], edges[edges < pixel_count], [pixel_count]]))


def pack_masks(masks: Sequence[Mask]) -> dict[str, np.ndarray]:
    """Flat arrays that hold any number of masks."""
    return {
        "mask_xyxy": np.array([mask.box for mask in masks], np.int32).reshape(-1, 4),
        "runs": np.concatenate([np.zeros(0, np.uint32), *(mask.runs for mask in masks)]),
        "run_offsets": np.cumsum([0, *(len(mask.runs) for mask in masks)], dtype=np.int64),
    }


def unpack_masks(arrays: Mapping[str, Any]) -> tuple[Mask, ...]:
    runs, offsets = arrays["runs"], arrays["run_offsets"]
    return tuple(
        Mask(View(*box), runs[start:end])
        for box, start, end in zip(arrays["mask_xyxy"].tolist(), offsets[:-1], offsets[1:], strict=True)
    )
