"""`report.html`: one file that works offline."""

from pathlib import Path

from slidebench.analysis.summary import summary_html
from slidebench.files import atomic_write
from slidebench.runs.stored import StoredRun


def write_report(run: StoredRun) -> Path:
    path = run.folder / "report.html"
    with atomic_write(path) as file:
        file.write(f'<!doctype html><meta charset="utf-8">{summary_html(run)}'.encode())
    return path
