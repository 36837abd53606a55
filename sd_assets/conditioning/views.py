"""The rectangles that the detector and the segmenter look at."""

from dataclasses import dataclass
from typing import Self

from sd_resources.structures import Photo, View
from sd_resources.structures.records import Record


@dataclass(frozen=True)
class Views:
    views: tuple[View, ...]

    def to_record(self) -> Record:
        return {"xyxy": self.views}

    @classmethod
    def from_record(cls, record: Record) -> Self:
        return cls(tuple(View(*xyxy) for xyxy in record["xyxy"]))


def whole_view(photo: Photo) -> Views:
    return Views((View.whole(photo.size_wh),))
