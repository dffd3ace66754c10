"""A run's folder, for reading.

    manifest.json
    shards/START-STOP-CHECKSUM.parquet    all rows of the boards from START up to STOP

A shard never changes once it has its name, so a run can be read while it is being made.
"""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq
import xxhash

from slidebench.feedback import note
from slidebench.runs.columns import ROW_COLUMNS
from slidebench.runs.manifest import read_manifest

SHARDS_FOLDER = "shards"
_SHARD_NAME = re.compile(r"(\d+)-(\d+)-[0-9a-f]{16}\.parquet")


class Shard(NamedTuple):
    start: int
    stop: int
    path: Path


def shard_name(start: int, stop: int, content: bytes) -> str:
    return f"{start:012}-{stop:012}-{xxhash.xxh3_64_hexdigest(content)}.parquet"


def find_shards(folder: Path) -> tuple[list[Shard], list[Path]]:
    """The sound shards in the boards' order, and the files that are damaged or repeat boards."""
    sound: list[Shard] = []
    damaged = []
    for path in sorted((folder / SHARDS_FOLDER).glob("*.parquet")):
        if match := _SHARD_NAME.fullmatch(path.name):
            start, stop = map(int, match.groups())
            repeats = bool(sound) and start < sound[-1].stop
            if repeats or path.name != shard_name(start, stop, path.read_bytes()):
                damaged.append(path)
            else:
                sound.append(Shard(start, stop, path))
    return sound, damaged


class StoredRun:
    """A run as it stood when opened."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.manifest = read_manifest(folder)
        self.shards, damaged = find_shards(folder)
        for path in damaged:
            note(f"{path} is damaged and left out; repeat the run's command to redo it")

    @property
    def boards_done(self) -> int:
        return sum(shard.stop - shard.start for shard in self.shards)

    @property
    def partial(self) -> bool:
        return self.boards_done < self.manifest.total_boards

    def tables(self, columns: Sequence[str] = ROW_COLUMNS) -> Iterator[pa.Table]:
        """The rows by board, then repeat, then solver; a board's rows are all in one table."""
        for shard in self.shards:
            with pq.ParquetFile(shard.path) as file:
                yield file.read(columns=list(columns), use_threads=False)
