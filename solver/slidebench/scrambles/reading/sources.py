"""Files, folders and standard input. A file's first bytes tell its kind; its name does not."""

import codecs
import io
import json
import os
import re
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import IO, Any

import numpy as np

from slidebench.errors import InputError, ResourceError
from slidebench.scrambles.reading import limits
from slidebench.scrambles.reading.collector import Collector, NoBoardsError
from slidebench.scrambles.reading.documents import read_text
from slidebench.scrambles.reading.values import read_columns, read_value

STANDARD_INPUT = "standard input"
FORMAT_VERSION = 1
METADATA_KEY = b"slidebench.set"

_BLOCK = 1 << 20
_PARQUET, _NUMPY = b"PAR1", b"\x93NUMPY"
_ARCHIVES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"\x1f\x8b", b"BZh", b"\xfd7zXZ", b"(\xb5/\xfd")
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_NOT_BOARDS = re.compile(r"(readme|licen[cs]e|copying)\b", re.IGNORECASE)


def shown(path: object) -> str:
    """A path made fit for a one-line message."""
    text = str(path)
    return text if text.isprintable() and len(text) < 300 else ascii(text[:300])


def read_path(path: Path, collector: Collector) -> None:
    if not os.path.isdir(path):  # noqa: PTH112 - Path.is_dir raises on a name that is too long
        _read_file(path, collector)
        return
    if (path / "manifest.json").is_file() and (path / "shards").is_dir():
        raise InputError(
            f"{shown(path)}: is a run, not a set of boards; save its boards with "
            "`slidebench export RUN --out boards.csv`, and give that file"
        )
    for file in _files_in(path):
        first = collector.count
        try:
            if _NOT_BOARDS.match(file.name) or not file.is_file():
                raise NoBoardsError
            _read_file(file, collector)
            collector.name_after(file, first)
        except NoBoardsError:
            collector.note(shown(file), "this file is skipped, as it holds no board", 1)
    require_boards(0, shown(path), collector)


def _files_in(folder: Path) -> list[Path]:
    """All files but hidden ones, with `puzzle2` before `puzzle10`."""

    def refuse(error: OSError) -> None:
        raise _unreadable(shown(error.filename), error)

    files: list[Path] = []
    for parent, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = [name for name in folders if not name.startswith(".")]
        links = [name for name in folders if Path(parent, name).is_symlink()]
        files += [Path(parent, name) for name in names + links if not name.startswith(".")]
    return sorted(
        files, key=lambda file: (re.sub("[0-9]+", lambda n: n[0].zfill(20), str(file)), file)
    )


def _unreadable(name: str, error: OSError | ValueError) -> InputError:
    cause = getattr(error, "strerror", None) or error
    return InputError(f"{name}: cannot read ({cause}); check the path")


def _read_file(path: Path, collector: Collector) -> None:
    try:
        file = path.open("rb")
    except (OSError, ValueError) as error:
        raise _unreadable(shown(path), error) from None
    with file:
        read_stream(file, shown(path), collector, is_regular=path.is_file())


def read_standard_input(collector: Collector) -> None:
    if sys.stdin is None:
        raise InputError(f"{STANDARD_INPUT} is closed; name a file")
    if not hasattr(sys.stdin, "buffer"):  # a notebook or a test put text in its place
        read_string(sys.stdin.read(limits.LARGEST_FILE + 1), STANDARD_INPUT, collector)
    else:
        read_stream(sys.stdin.buffer, STANDARD_INPUT, collector, is_regular=False)


def read_string(text: str, name: str, collector: Collector) -> None:
    read_stream(io.BytesIO(text.encode(errors="replace")), name, collector, is_regular=True)


def require_boards(first: int, name: str, collector: Collector) -> None:
    if collector.count == first:
        raise NoBoardsError(f"{name}: no boards found; give one a line, like 1 2 0/3 4 5/6 7 8")


def read_stream(stream: IO[bytes], name: str, collector: Collector, is_regular: bool) -> None:
    """Read a file. Any other stream is first copied to disk, since readers seek and look twice."""
    first = collector.count
    with ExitStack() as stack:
        try:
            if is_regular:
                _check_size(stream.seek(0, os.SEEK_END), name)
                stream.seek(0)
            copy = (
                None if is_regular else stack.enter_context(tempfile.SpooledTemporaryFile(_BLOCK))
            )
            encoding = _survey(stream, copy, name)
            file = copy or stream
            size = file.seek(0, os.SEEK_END)
            file.seek(0)
            if encoding == "parquet":
                _read_parquet(file, name, collector)
            elif encoding == "numpy":
                read_value(_load_array(file, size, name), name, collector)
            else:
                text = stack.enter_context(io.TextIOWrapper(file, encoding, "replace"))
                read_text(text, size, name, collector)
        except OSError as error:
            raise _unreadable(name, error) from None
    require_boards(first, name, collector)


def _check_size(size: int, name: str) -> None:
    if size > limits.LARGEST_FILE:
        raise InputError(f"{name}: larger than {limits.LARGEST_FILE >> 20:,} MiB; split it")


def _survey(stream: IO[bytes], copy: IO[bytes] | None, name: str) -> str:
    """Pass over all the bytes to enforce the limits; return their encoding or binary format."""
    block = stream.read(_BLOCK)
    encoding = _encoding(block, name)
    decoder = codecs.getincrementaldecoder("utf-8")()
    size = lines = line_length = 0
    while block:
        size += len(block)
        _check_size(size, name)
        if encoding not in ("parquet", "numpy"):
            lines += max(block.count(b"\n"), block.count(b"\r"))
            last_end = max(block.rfind(b"\n"), block.rfind(b"\r"))
            line_length = len(block) - last_end if last_end >= 0 else line_length + len(block)
            if line_length > limits.LONGEST_LINE:
                raise InputError(
                    f"{name}, line {lines + 1}: longer than {limits.LONGEST_LINE >> 20} MiB; "
                    "give a board a line"
                )
            if lines > limits.MOST_LINES:
                raise InputError(f"{name}: more than {limits.MOST_LINES:,} lines; split it")
        if encoding == "utf-8-sig":
            try:
                decoder.decode(block)
            except UnicodeDecodeError:
                encoding = "cp1252"
        if copy:
            try:
                copy.write(block)
            except OSError as error:
                raise ResourceError(
                    f"{name}: cannot keep a copy ({error.strerror}); save it as a file"
                ) from None
        block = stream.read(_BLOCK)
    return encoding


def _encoding(start: bytes, name: str) -> str:
    if start.startswith(_PARQUET):
        return "parquet"
    if start.startswith(_NUMPY):
        return "numpy"
    if start.startswith(_ARCHIVES):
        raise InputError(f"{name}: is a workbook or an archive; save it as CSV, or unpack it")
    for mark, encoding in _MARKS.items():
        if start.startswith(mark):
            return encoding
    start = start[:4096]
    even, odd = start[::2].count(0), start[1::2].count(0)
    if 3 * abs(even - odd) > len(start):
        return "utf-16-be" if even > odd else "utf-16-le"
    if 50 * len(re.findall(rb"[\x00-\x08\x0e-\x19]", start)) > len(start) + 50:
        raise NoBoardsError(f"{name}: is not text, Parquet or .npy; save the boards as CSV")
    return "utf-8-sig"


def _load_array(file: IO[bytes], size: int, name: str) -> Any:
    formats = np.lib.format
    try:
        is_old = formats.read_magic(file) == (1, 0)
        read_header = formats.read_array_header_1_0 if is_old else formats.read_array_header_2_0
        shape, _, dtype = read_header(file)
        if np.prod(shape, dtype=float) * max(dtype.itemsize, 1) > size:
            raise ValueError("it is cut short")
        file.seek(0)
        return formats.read_array(file, allow_pickle=False)
    except Exception as error:  # numpy's header parser raises many kinds
        raise _damaged(name, ".npy", error) from None


def _damaged(name: str, kind: str, error: Exception) -> InputError:
    cause = " ".join(str(error).split())[:100].encode("ascii", "replace").decode()
    return InputError(f"{name}: cannot be read as {kind} ({cause}); save it again")


def _read_parquet(file: IO[bytes], name: str, collector: Collector) -> None:
    import pyarrow as pa
    from pyarrow import parquet

    def pieces(table: Any) -> Iterator[list[list[Any]]]:
        rows = max(1, table.metadata.num_rows)
        unpacked = sum(
            table.metadata.row_group(group).total_byte_size for group in range(table.num_row_groups)
        )
        step = min(max(1, 4 * limits.PIECE * rows // max(1, unpacked)), 8192)
        for batch in table.iter_batches(step, use_threads=False):
            yield [column.to_pylist() for column in batch.columns]

    try:
        table = parquet.ParquetFile(file)
        _check_version((table.schema_arrow.metadata or {}).get(METADATA_KEY), name)
        collector.check_room(table.metadata.num_rows, 0, name)
        read_columns(table.schema_arrow.names, pieces(table), name, collector)
    except (pa.ArrowException, OSError, UnicodeError, OverflowError) as error:
        raise _damaged(name, "Parquet", error) from None


def _check_version(metadata: bytes | None, name: str) -> None:
    try:
        version = int(json.loads(metadata)["format"]) if metadata else FORMAT_VERSION
    except (ValueError, TypeError, KeyError) as error:
        raise _damaged(name, "a set of boards", error) from None
    if version > FORMAT_VERSION:
        raise InputError(
            f"{name}: is in format {version}, and this slidebench reads up to {FORMAT_VERSION}; "
            "upgrade slidebench"
        )
