"""What the reports of analyses share: a page that needs no other file, its sections, and tables as HTML.

Every function here escapes plain text, and passes `Markup` through as it is.
"""

import os
from collections.abc import Iterable, Sequence
from importlib.resources import files as package_files
from typing import Any

import polars as pl
from markupsafe import Markup

from prowess import files
from prowess.charts import stylesheet
from prowess.model.cells import cell_text

_NOTEBOOK_ROWS = 20

_PAGE = Markup("""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{title}</title>
<style>
{style}</style>
</head>
<body>
<header><h1>{title}</h1><p>{summary}</p></header>
<main>
{sections}
</main>
</body>
</html>
""")


def write_document(
    path: str | os.PathLike[str],
    title: str,
    summary: str,
    sections: Iterable[Markup],
    *,
    notes: Sequence[str] = (),
    style: str = "",
) -> None:
    """Writes a report, with the notes as its last section. `style` is further CSS, which is not escaped."""
    parts = list(sections)
    if notes:
        parts.append(section("Notes", "", Markup('<ul class="notes">{}</ul>').format(_each("<li>{}</li>", notes))))
    own_style = package_files(__package__).joinpath("document.css").read_text("utf-8")
    page = _PAGE.format(
        title=title, summary=summary, style=Markup(own_style + stylesheet() + style), sections=Markup("\n").join(parts)
    )
    with files.whole_file(path) as draft:
        draft.write_text(page, encoding="utf-8")


def section(heading: str, explanation: str, *content: Markup) -> Markup:
    """A card with a heading, a paragraph that says how to read it, and charts or tables."""
    paragraph = Markup("<p>{}</p>").format(explanation) if explanation else ""
    return Markup("<section><h2>{}</h2>{}{}</section>").format(heading, paragraph, Markup().join(content))


def html_table(frame: pl.DataFrame, decimals: int = 0) -> Markup:
    """The frame as a table that scrolls sideways on a narrow screen, with numbers to the right."""
    kinds = ["number" if kind.is_numeric() else "text" for kind in frame.dtypes]

    def row(cell: str, values: Sequence[Any]) -> Markup:
        cells = (
            Markup(cell).format(kind, cell_text(value, decimals)) for kind, value in zip(kinds, values, strict=True)
        )
        return Markup("<tr>{}</tr>").format(Markup().join(cells))

    head = row('<th scope="col" class="{}">{}</th>', [name.replace("_", " ") for name in frame.columns])
    body = Markup("\n").join(row('<td class="{}">{}</td>', values) for values in frame.iter_rows())
    table = Markup('<div class="wide" tabindex="0"><table><thead>{}</thead><tbody>{}</tbody></table></div>')
    return table.format(head, body)


def notebook_table(caption: str, frame: pl.DataFrame, decimals: int = 0, notes: Sequence[str] = ()) -> str:
    """The top of a result, for its `_repr_html_`."""
    rest = [f"The first {_NOTEBOOK_ROWS} of {frame.height:,} rows."] if frame.height > _NOTEBOOK_ROWS else []
    table = html_table(frame.head(_NOTEBOOK_ROWS), decimals)
    remarks = _each("<p><small>{}</small></p>", [*rest, *notes])
    return str(Markup("<div><p><b>{}</b></p>{}{}</div>").format(caption, table, remarks))


def _each(shape: str, texts: Iterable[str]) -> Markup:
    return Markup().join(Markup(shape).format(text) for text in texts)
