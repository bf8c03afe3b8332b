"""What one step of a search leaves for the next: tables and plain values, in memory or in one file.

A table with a column `slot` is filed in order of it, so that a step reads only the buckets that it wants.
"""

import io
import json
import tempfile
import zipfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import IO, Any, Protocol, Self

import numpy as np
import polars as pl

SLOTS = 2**16
HELD_ROWS = 1_600_000  # a larger ledger, and what is learned of it, waits in files
_ROWS_PER_MEMBER = 16_000
_MOST_READ_AT_ONCE = 16  # bundles
_VALUES = "values.json"
_ALL = ("*",)

Columns = Sequence[str | pl.Expr]
Contents = Mapping[str, Any]  # frames, or values that JSON returns unchanged


def slot_of(key: pl.Expr) -> pl.Expr:
    """It may differ in another version of Polars, as any hash may."""
    return (key.hash() // 2**48).cast(pl.UInt16)


@dataclass(frozen=True)
class Bucket:
    """One of `count` equal runs of slots."""

    at: int = 0
    count: int = 1

    @property
    def slots(self) -> np.ndarray:
        return np.arange(SLOTS * self.at // self.count, SLOTS * (self.at + 1) // self.count)

    def holds(self, column: str = "slot") -> pl.Expr:
        first, last = map(int, self.slots[[0, -1]])
        return pl.col(column).is_between(first, last)


class Bundle(Protocol):
    def __getitem__(self, name: str) -> Any: ...

    def scan(self, name: str, slots: np.ndarray | None = None) -> pl.LazyFrame:
        """A table, or at least its rows in these slots."""


@dataclass(frozen=True)
class Held:
    contents: Contents

    def __getitem__(self, name: str) -> Any:
        return self.contents[name]

    def scan(self, name: str, slots: np.ndarray | None = None) -> pl.LazyFrame:
        return self.contents[name].lazy()


@dataclass(frozen=True)
class Filed:
    opened: Callable[[], AbstractContextManager[IO[bytes]]]
    remembered: dict[str, bytes] | None = None  # what has been read, where there is room to keep it

    @cached_property
    def _values(self) -> dict[str, Any]:
        with self.opened() as file, zipfile.ZipFile(file) as archive:
            return json.loads(archive.read(_VALUES))

    def __getitem__(self, name: str) -> Any:
        return self._values[name] if name in self._values else self.scan(name).collect().rechunk()

    def scan(self, name: str, slots: np.ndarray | None = None) -> pl.LazyFrame:
        """Of Parquet, only the wanted columns of the wanted rows are ever unpacked."""
        with self.opened() as file, zipfile.ZipFile(file) as archive:
            members = [member for member in archive.namelist() if member.partition("/")[0] == name]
            if not members:
                raise KeyError(name)
            if slots is not None:  # with none, the first still gives the columns
                wanted = np.unique(slots.astype(np.int64) * len(members) // SLOTS)
                members = [members[at] for at in wanted] or members[:1]
            known = {} if self.remembered is None else self.remembered
            known |= {member: archive.read(member) for member in members if member not in known}
            tables = [known[member] for member in members]
        # A program may have saved a part with an earlier release, which wrote Arrow.
        return pl.scan_ipc(tables) if tables[0].startswith(b"ARROW") else pl.scan_parquet(tables)


@dataclass(frozen=True)
class Sifted:
    """Only the rows of a bundle's tables that meet a condition."""

    bundle: Bundle
    condition: pl.Expr

    def __getitem__(self, name: str) -> pl.DataFrame:
        return self.scan(name).collect()

    def scan(self, name: str, slots: np.ndarray | None = None) -> pl.LazyFrame:
        return self.bundle.scan(name, slots).filter(self.condition)


def rows_in(
    bundles: Sequence[Bundle],
    name: str,
    where: pl.Expr,
    slots: np.ndarray | None = None,
    columns: Columns = _ALL,
) -> pl.DataFrame:
    """`slots` are all those in which such rows can be.

    One query for several bundles is quicker, but holds what it reads of each. So the fewer slots, the more.
    """
    span = SLOTS if slots is None else int(np.ptp(slots)) + 1 if len(slots) else 1
    step = min(SLOTS // span, _MOST_READ_AT_ONCE)
    scans = (
        pl.concat(each.scan(name, slots) for each in bundles[at : at + step])
        for at in range(0, len(bundles), step)
    )
    return pl.concat(scan.filter(where).select(columns).collect() for scan in scans)


def in_bucket(bundles: Sequence[Bundle], name: str, bucket: Bucket, columns: Columns = _ALL) -> pl.DataFrame:
    return rows_in(bundles, name, bucket.holds(), bucket.slots, columns).rechunk()


def gathered(bundles: Sequence[Bundle], name: str) -> pl.DataFrame:
    return pl.concat(bundle[name] for bundle in bundles)


def write(contents: Contents, file: IO[bytes]) -> None:
    frames = {name: value for name, value in contents.items() if isinstance(value, pl.DataFrame)}
    with zipfile.ZipFile(file, "w") as archive:
        for name, frame in frames.items():
            for at, member in enumerate(_by_slot(frame)):
                packed = io.BytesIO()
                member.write_parquet(packed, compression="lz4", statistics=False)
                archive.writestr(f"{name}/{at}", packed.getbuffer())
        archive.writestr(
            _VALUES, json.dumps({name: contents[name] for name in contents if name not in frames})
        )


def _by_slot(frame: pl.DataFrame) -> Iterator[pl.DataFrame]:
    count = frame.height // _ROWS_PER_MEMBER + 1
    if count == 1 or "slot" not in frame.columns:
        yield frame
        return
    members = frame["slot"].to_numpy().astype(np.int64) * count // SLOTS
    order = np.argsort(members.astype(np.uint16), kind="stable")
    frame = frame.rechunk()
    yield from (frame[at] for at in np.split(order, np.bincount(members, minlength=count).cumsum()[:-1]))


@dataclass(frozen=True)
class Serialisable:
    """A dataclass whose fields are the contents of a bundle."""

    def to_bytes(self) -> bytes:
        buffer = io.BytesIO()
        write(vars(self), buffer)
        return buffer.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        return cls.from_bundle(Filed(lambda: io.BytesIO(data)))

    @classmethod
    def from_bundle(cls, bundle: Bundle) -> Self:
        values = {}
        for field in fields(cls):
            with suppress(KeyError):  # an earlier release wrote fewer
                values[field.name] = bundle[field.name]
        return cls(**values)


class Workspace(Protocol):
    def put(self, name: str, contents: Contents) -> None: ...

    def get(self, name: str) -> Bundle: ...


class InMemory:
    def __init__(self) -> None:
        self._bundles: dict[str, Bundle] = {}

    def put(self, name: str, contents: Contents) -> None:
        self._bundles[name] = Held(contents)

    def get(self, name: str) -> Bundle:
        return self._bundles[name]


@dataclass(frozen=True)
class InFolder:
    folder: Path

    def put(self, name: str, contents: Contents) -> None:
        with (self.folder / name).open("wb") as file:
            write(contents, file)

    def get(self, name: str) -> Bundle:
        return Filed(lambda: (self.folder / name).open("rb"))


@contextmanager
def scratch(rows: int) -> Iterator[Workspace]:
    """For a search of so many rows in one process."""
    if rows <= HELD_ROWS:
        yield InMemory()
        return
    with tempfile.TemporaryDirectory(prefix="duppay-") as folder:
        yield InFolder(Path(folder))
