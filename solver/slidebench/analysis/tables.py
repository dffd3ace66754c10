"""A table of finished text, and how it is set for a terminal, a page, Markdown and LaTeX."""

import html
import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from rich.cells import cell_len

from slidebench.analysis.wording import MISSING, plain

TERMINAL_WIDTH = 100

_LATEX = str.maketrans(
    {
        **{letter: "\\" + letter for letter in "#$%&_{}"},
        # After the `\\` that ends a row, a bare [ or * would be read as part of that command.
        **{letter: "{" + letter + "}" for letter in "[]*"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
        "±": r"$\pm$",
        "µ": r"\textmu{}",
        "†": r"\dag{}",
        "³": r"$^3$",
    }
)


class Table(NamedTuple):
    caption: str
    headers: Sequence[str]  # a line break in one marks where a narrow medium may fold it
    rows: Iterable[Sequence[str]]
    align: str  # `l` or `r` for each column
    notes: Sequence[str] = ()


def table_of(
    caption: str, rows: Sequence[dict[str, str]], left: Sequence[str], notes: Sequence[str] = ()
) -> Table:
    """Rows are cells by header. The columns named in `left` hold text, and the rest figures."""
    headers = list(dict.fromkeys(header for row in rows for header in row))
    cells = [[row.get(header, MISSING) for header in headers] for row in rows]
    align = "".join("l" if header in left else "r" for header in headers)
    return Table(caption, headers, cells, align, notes)


def wrapped(text: str) -> list[str]:
    return textwrap.wrap(text, TERMINAL_WIDTH, subsequent_indent="  ", break_on_hyphens=False)


def text_grid(table: Table) -> list[str]:
    headers = [header.split("\n") for header in table.headers]
    depth = max(map(len, headers))
    top = list(zip(*([""] * (depth - len(lines)) + lines for lines in headers), strict=True))
    body = list(table.rows)
    widths = [max(map(cell_len, column)) for column in zip(*top, *body, strict=True)]

    def line(cells: Sequence[str]) -> str:
        gaps = (" " * (width - cell_len(cell)) for cell, width in zip(cells, widths, strict=True))
        return "  ".join(
            cell + gap if side == "l" else gap + cell
            for cell, gap, side in zip(cells, gaps, table.align, strict=True)
        ).rstrip()

    return [*map(line, top), line(["-" * width for width in widths]), *map(line, body)]


def as_text(table: Table) -> str:
    notes = [line for note in table.notes for line in wrapped(note)]
    return "\n".join([*wrapped(table.caption), *text_grid(table), *notes])


def as_html(table: Table) -> str:
    def row(tag: str, cells: Sequence[str]) -> str:
        sides = ("left" if side == "l" else "right" for side in table.align)
        texts = (html.escape(cell).replace("\n", " <br>") for cell in cells)
        pairs = zip(sides, texts, strict=True)
        return "".join(f'<{tag} style="text-align:{side}">{text}</{tag}>' for side, text in pairs)

    body = "\n".join(f"<tr>{row('td', cells)}</tr>" for cells in table.rows)
    notes = "".join(f'<p class="note">{html.escape(note)}</p>' for note in table.notes)
    # The outer classes keep a notebook from reading a label's dollar signs as mathematics.
    return (
        '<div class="table tex2jax_ignore mathjax_ignore">'
        f'<p class="caption">{html.escape(table.caption)}</p>'
        f'<div class="scroll"><table><thead><tr>{row("th", table.headers)}</tr></thead>\n'
        f"<tbody>{body}</tbody></table></div>{notes}</div>"
    )


def _one_line(text: str) -> str:
    return text if text.isprintable() else plain(text, len(text))


def _markdown(text: str) -> str:
    text = re.sub(r"[\\`*_\[\]|~$]", r"\\\g<0>", _one_line(text))
    return html.escape(text, quote=False)


def markdown_lines(table: Table) -> Iterator[str]:
    def line(cells: Iterable[str]) -> str:
        return "| " + " | ".join(cells) + " |"

    if table.caption:
        yield from (_markdown(table.caption), "")
    yield line(map(_markdown, table.headers))
    yield line(":--" if side == "l" else "--:" for side in table.align)
    for cells in table.rows:
        yield line(map(_markdown, cells))
    for note in table.notes:
        # A note may begin with a label, which must not start a heading or a list.
        yield from ("", re.sub(r"^ *(\d*)([#+\-.)])", r"\1\\\2", _markdown(note)))


def _latex(text: str) -> str:
    return re.sub(r"-(?=-)", "-{}", _one_line(text).translate(_LATEX))


def _latex_row(cells: Sequence[str], align: str) -> str:
    def cell(text: str, side: str) -> str:
        if side == "r" and text == MISSING:
            return "--"
        return re.sub(r"^-(?=\d)", "$-$", _latex(text)) if side == "r" else _latex(text)

    return " & ".join(map(cell, cells, align)) + r" \\"


def latex_lines(table: Table) -> Iterator[str]:
    """A float. A table with no caption is a listing, and breaks across pages."""
    body = (_latex_row(cells, table.align) for cells in table.rows)
    if not table.caption:
        yield r"% Needs \usepackage{booktabs,longtable}"
        yield rf"\begin{{longtable}}{{{table.align}}}"
        yield from (r"\toprule", _latex_row(table.headers, table.align), r"\midrule", r"\endhead")
        yield from body
        yield from (r"\bottomrule", r"\end{longtable}")
        return
    yield r"% Needs \usepackage{booktabs,graphicx}"
    yield from (r"\begin{table}", r"\centering", r"\small")
    yield rf"\caption{{{_latex(table.caption)}}}"
    yield from (r"\smallskip", r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%")
    yield from (rf"\begin{{tabular}}{{{table.align}}}", r"\toprule")
    folded = [header.rpartition("\n") for header in table.headers]
    yield _latex_row([upper for upper, _, _ in folded], table.align)
    yield _latex_row([lower for _, _, lower in folded], table.align)
    yield r"\midrule"
    yield from body
    yield from (r"\bottomrule", r"\end{tabular}}")
    if table.notes:
        yield r"\par\smallskip\parbox{\linewidth}{\footnotesize"
        yield "\n".join(map(_latex, table.notes)) + "}"
    yield r"\end{table}"
