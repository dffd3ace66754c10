"""A run's manifest: what was asked, what was resolved, and where it ran."""

import json
import platform
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from importlib import metadata
from pathlib import Path
from typing import Any

import psutil

from slidebench.errors import InputError
from slidebench.files import atomic_write
from slidebench.version import __version__

FORMAT_VERSION = 1
MANIFEST_FILE = "manifest.json"


@dataclass(frozen=True)
class Manifest:
    # Two runs are the same run when their descriptions are equal. Keys: `boards` (the set's own
    # description), `solvers` (each with `label`, `spec` and `files`), and the fields of Settings.
    description: dict[str, Any]
    sizes: list[dict[str, Any]]  # `size`, `goal` and `count` for each kind of board
    choices: dict[str, dict[str, dict[str, str]]]  # [solver][size and goal], such as the table
    command: str  # a command line that repeats the run
    environments: list[dict[str, Any]]  # one for each different machine or version that worked
    created: str = ""

    @property
    def solvers(self) -> list[str]:
        return [solver["label"] for solver in self.description["solvers"]]

    @property
    def total_boards(self) -> int:
        return sum(size["count"] for size in self.sizes)

    @property
    def example_boards(self) -> list[int]:
        """Those whose moves are kept for the report; spread, to be typical of a sorted set too."""
        return sorted({sixths * self.total_boards // 6 for sixths in (1, 3, 5)})


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def _processor() -> str:
    with suppress(OSError):
        for line in Path("/proc/cpuinfo").read_text().splitlines():
            if line.startswith("model name"):
                return line.partition(":")[2].strip()
    return platform.processor() or platform.machine()


def this_environment() -> dict[str, Any]:
    versions = {"slidebench": __version__, "python": platform.python_version()}
    versions |= {name: metadata.version(name) for name in ("numpy", "numba", "pandas", "pyarrow")}
    return {
        "cpu": _processor(),
        "cores": psutil.cpu_count(),
        "system": f"{platform.system()} {platform.machine()}",
        "versions": versions,
    }


def write_manifest(folder: Path, manifest: Manifest) -> None:
    with atomic_write(folder / MANIFEST_FILE) as file:
        text = json.dumps({"format": FORMAT_VERSION, **asdict(manifest)}, indent=2)
        file.write(text.encode() + b"\n")


def read_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST_FILE
    try:
        fields = json.loads(path.read_bytes())
        version = fields.pop("format")
        manifest = Manifest(**fields) if version <= FORMAT_VERSION else None
        whole = manifest is None or (manifest.solvers and manifest.total_boards)
    except (FileNotFoundError, NotADirectoryError):
        raise InputError(
            f"{folder}: not a run, as it has no {MANIFEST_FILE}; name the folder that `run` wrote"
        ) from None
    except OSError as error:
        raise InputError(f"{path}: cannot read ({error.strerror}); check the path") from None
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        whole = False
    if not whole:
        raise InputError(f"{path}: damaged; restore it, or run again in another folder")
    if manifest is None:
        raise InputError(
            f"{folder}: stored in format {version}, and slidebench {__version__} reads up to "
            f"{FORMAT_VERSION}; upgrade slidebench"
        )
    return manifest


def differences(stored: Any, asked: Any, place: str = "") -> Iterator[str]:
    """How two descriptions differ, in words."""
    if place == "solvers":
        stored, asked = ({solver["label"]: solver for solver in side} for side in (stored, asked))
        if list(stored) != list(asked):
            stored, asked = list(stored), list(asked)
    if isinstance(stored, dict) and isinstance(asked, dict):
        for key in stored | asked:
            yield from differences(stored.get(key), asked.get(key), f"{place} {key}".strip())
    elif stored != asked:
        by_content = " files " in place or place.endswith("digest")
        yield f"{place} changed" if by_content else f"{place} was {stored} and is now {asked}"
