"""How a value is taken apart for the store: named arrays and JSON values."""

from collections.abc import Mapping
from typing import Any, Protocol, Self

Record = Mapping[str, Any]


class Storable(Protocol):
    def to_record(self) -> Record: ...

    @classmethod
    def from_record(cls, record: Record) -> Self: ...


class PlainRecord:
    """Makes a dataclass storable when each of its fields is an array or a JSON value."""

    def to_record(self) -> Record:
        return vars(self)

    @classmethod
    def from_record(cls, record: Record) -> Self:
        return cls(**record)
