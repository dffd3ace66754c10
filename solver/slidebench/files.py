"""Where caches live, and writing files so that a crash never leaves half of one."""

import os
import shutil
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from platformdirs import user_cache_path

from slidebench.errors import InputError, ResourceError

PathLike = str | os.PathLike[str]
TEMPORARY_FILES = ".*.tmp"


def cache_folder() -> Path:
    return Path(os.environ.get("SLIDEBENCH_CACHE") or user_cache_path("slidebench"))


def make_writable_folder(folder: Path, cure: str = "choose another --out") -> None:
    """Create `folder` and prove, by writing, that files can be made in it."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        cause = "it is a file" if isinstance(error, FileExistsError) else error.strerror
        raise InputError(f"{folder}: cannot write in this folder ({cause}); {cure}") from None


def check_writable(path: Path) -> None:
    """Refuse an output path now rather than after the work."""
    if os.path.isdir(path):  # noqa: PTH112 - Path.is_dir raises on a name that is too long
        raise InputError(f"{path}: is a folder; name a file")
    if not _is_stream(path):
        make_writable_folder(path.parent, "choose another path")


def _is_stream(path: Path) -> bool:
    return os.path.exists(path) and not path.is_file()  # noqa: PTH110


@contextmanager
def atomic_write(path: Path) -> Iterator[BinaryIO]:
    """Yield a file that replaces `path` once it is whole and on disk."""
    target = Path(os.path.realpath(path))  # a link stays a link
    temporary = target.parent / f".{uuid.uuid4().hex}.tmp"
    try:
        if _is_stream(path):  # renaming over a pipe or a device would destroy it
            with path.open("wb") as file:
                yield file
            return
        try:
            with temporary.open("wb") as file:
                with suppress(OSError):
                    shutil.copymode(target, temporary)
                yield file
                file.flush()
                os.fsync(file.fileno())
            temporary.replace(target)
        finally:
            temporary.unlink(missing_ok=True)
    except OSError as error:
        raise ResourceError(
            f"{path}: cannot write ({error.strerror or error}); "
            "make room or mend the path, then repeat the command"
        ) from None
