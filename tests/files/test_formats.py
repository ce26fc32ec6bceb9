import bz2
import csv
import gzip
import io
import json
import lzma
import zipfile
from datetime import date, datetime, time

import pandas as pd
import polars as pl
import pytest
import pyzstd
import xlsxwriter

from prowess.model.errors import FileError
from tests.files.reading import SIX, SIX_DATES, TYPED, column, dates, notes, played, read_with, seats

CLEAN = (TYPED / "clean.csv").read_text("utf-8")
ROWS = list(csv.reader(CLEAN.splitlines()))
RECORDS = [dict(zip(ROWS[0], [*row[:3], float(row[3])], strict=True)) for row in ROWS[1:]]

TEXTS = {
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "decimal comma": CLEAN.replace(",", ";").replace("0.5", "0,5"),
    "space after the comma": CLEAN.replace(",", ", ").replace("Ben Okoro", '"Ben Okoro"'),
    "old Mac lines": CLEAN.replace("\n", "\r"),
    "Windows lines": CLEAN.replace("\n", "\r\n"),
    "Excel's hint": "sep=:\n" + CLEAN.replace(",", ":"),
    "titles": "Club ladder, spring\nExported:,2024-05-01\n\n" + CLEAN,
    "empty rows and columns": CLEAN.replace("\n", ",,\n\n  \n,,,\n"),
    "total": CLEAN + "Total,,,3\n",
    "header again": CLEAN + "date,a,b,score\n",
    "stray quotation mark": CLEAN.replace("score", "score,note").replace(",1\n", ",1,6' 2\"\n", 1),
    "note of two lines": CLEAN.replace("score", "score,note").replace(",1\n", ',1,"so\nclose"\n'),
}


def workbook(**sheets):
    out = io.BytesIO()
    with xlsxwriter.Workbook(out, {"default_date_format": "yyyy-mm-dd"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 1, row)
    return out.getvalue()


def zipped(files):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return out.getvalue()


def ods(rows, repeats=1):
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    body = "".join(
        f'<table:table-row table:number-rows-repeated="{repeats}">'
        + f"{''.join(map(cell.format, row))}</table:table-row>"
        for row in rows
    )
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in ("office", "table", "text")
    )
    content = (
        f'<office:document-content {spaces}><office:body><office:spreadsheet><table:table table:name="Games">'
        f"{body}</table:table></office:spreadsheet></office:body></office:document-content>"
    )
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    return zipped({"mimetype": kind, "META-INF/manifest.xml": "<manifest/>", "content.xml": content})


def parquet():
    out = io.BytesIO()
    pl.read_csv(CLEAN.encode(), try_parse_dates=True).write_parquet(out)
    return out.getvalue()


SHEET = [["Spring ladder"], [], ROWS[0], *[[date.fromisoformat(day), a, b, float(s)] for day, a, b, s in ROWS[1:]]]
FILES = {name: text.encode() for name, text in TEXTS.items()} | {
    **{encoding: CLEAN.encode(encoding) for encoding in ("utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1250")},
    "gzip": gzip.compress(CLEAN.encode()),
    "gzip of UTF-16": gzip.compress(CLEAN.encode("utf-16")),
    "zstd in two frames": pyzstd.compress(CLEAN.encode()[:50]) + pyzstd.compress(CLEAN.encode()[50:]),
    "bzip2": bz2.compress(CLEAN.encode()),
    "xz": lzma.compress(CLEAN.encode()),
    "zip": zipped({"README.txt": "Our games", "games.csv": CLEAN}),
    "xlsx": workbook(Notes=[["hello"]], Table=[["rank", "player"], [1, "a"], [2, "b"]], Games=SHEET, Empty=[]),
    "ods": ods(ROWS),
    "parquet": parquet(),
    "json": json.dumps(RECORDS, indent=1).encode(),
    "json under a key": json.dumps({"club": "x", "players": [{"name": "a"}], "games": RECORDS}).encode(),
    "json deeper": json.dumps({"data": {"items": RECORDS}, "ok": True}).encode(),
    "json by id": json.dumps({f"g{n}": record for n, record in enumerate(RECORDS)}).encode(),
    "json rows": json.dumps(ROWS).encode(),
    "json columns": json.dumps(pl.DataFrame(RECORDS).to_dict(as_series=False)).encode(),
    "json of pandas": pd.DataFrame(RECORDS).to_json().encode(),
    "json lines": "\n\n".join(map(json.dumps, RECORDS)).encode(),
}


@pytest.mark.parametrize("name", FILES)
def test_the_same_games_in_any_form(reads, name):
    reading = reads(FILES[name])
    assert (played(reading), dates(reading)) == (SIX, SIX_DATES)


@pytest.mark.parametrize("name", TEXTS)
def test_large_files_read_as_small_ones_do(reads, name):
    header, rest = TEXTS[name].split("2024-03-02")
    reading = reads((header + f"2024-03-02{rest}" * 400).encode())
    assert played(reading) == [game for game in SIX for _ in range(400)]


@pytest.mark.parametrize("games", [1, 5000])
def test_lines_are_counted_past_titles_gaps_and_long_cells(reads, games):
    text = (
        'Title\n\na,b,score,note\nann,ben,1,"one\ntwo"\n\n' + "ann,ben,0,fine\n" * games + "ann,ann,1\nx,y,1,z,more\n"
    )
    with pytest.raises(FileError, match=rf"(?s)line {games + 7}: a 'ann'.*line {games + 8}: it has more cells"):
        reads(text.encode())
    with pytest.raises(FileError, match=rf'line {games + 2}: a quotation mark \("\) is never closed'):
        reads(("a,b,score\n" + "ann,ben,0\n" * games * 2)[: 10 * games + 10].encode() + b'"ann,ben,1\ncy,ben,0\n')


@pytest.mark.parametrize(
    ("encoding", "name"), [("cp1252", "Jürgen Müller"), ("cp1252", "Chloé Roy"), ("cp1251", "Иван Петров")]
)
def test_legacy_encodings_are_named_in_the_notes(reads, encoding, name):
    reading = reads(f"winner,loser\n{name},ben\nben,{name}\n".encode(encoding))
    assert played(reading)[0] == f"{name} > ben"
    assert "--encoding" in notes(reading)


def test_a_stated_encoding(reads):
    assert played(reads("winner,loser\nZoë,ben\n".encode("mac-roman"), encoding="mac-roman")) == ["Zoë > ben"]
    with pytest.raises(FileError, match="--encoding"):
        reads(CLEAN.encode("cp1250"), encoding="utf-8")


def test_sheets(reads):
    other = [["winner", "loser", "date", "time"], ["007", 7, datetime(2024, 3, 2), time(18, 30)]]  # noqa: DTZ001
    book = workbook(Spring=SHEET, Autumn=other)
    with pytest.raises(FileError, match=r"(?s)--sheet Spring.*--sheet Autumn"):
        reads(book)
    assert played(reads(book, sheet="1")) == SIX
    autumn = reads(book, sheet="autumn")
    assert (played(autumn), dates(autumn)) == (["007 > 7"], ["2024-03-02 18:30"])
    with pytest.raises(FileError, match="Did you mean 'Spring'"):
        reads(book, sheet="Sprng")
    with pytest.raises(FileError, match=r"sheet 'Games', row 10: a 'x' and b 'x'"):
        reads(workbook(Games=[*SHEET, [None, "x", "x", 1]]))


@pytest.mark.parametrize(
    "record",
    [
        {"white": {"username": "ann", "result": "resigned"}, "black": {"username": "ben", "result": "win"}},
        {"players": {"white": {"user": {"name": "ann", "id": "a"}}, "black": {"user": {"name": "ben", "id": "b"}}},
         "winner": "black", "status": "mate"},
        {"homeTeam": {"id": 5, "name": "ann"}, "awayTeam": {"id": 6, "name": "ben"},
         "score": {"winner": "AWAY_TEAM", "fullTime": {"home": 0, "away": 1}, "halfTime": {"home": 0, "away": 0}}},
        {"team1": "ann", "team2": "ben", "score": {"ht": [1, 0], "ft": [1, 2]}},
        {"players": ["ann", "ben"], "scores": [1, 2]},
        {"players": ["ann", "ben"], "winner": "ben"},
        {"id": 7, "players": [{"name": "ann", "place": 2}, {"name": "ben", "place": 1}]},
        {"teams": [{"players": ["ann"], "score": 1}, {"players": ["ben"], "score": 2}]},
        {"sides": [["ann"], ["ben"]], "ranks": [2, 1]},
    ],
)  # fmt: skip
def test_nested_json(reads, record):
    assert played(reads(json.dumps([record]))) == played(reads(json.dumps(record))) == ["ann < ben"]


def test_teams_and_rounds_in_json(reads):
    games = [{"winners": ["ann", "ben"], "losers": "cy"}, {"winners": ["ann"], "losers": ["ben", "cy", "dee"]}]
    rounds = [{"name": "Final", "matches": games[:1]}, {"name": "Semi-final", "matches": games[1:]}]
    assert played(reads(json.dumps({"rounds": rounds}))) == ["ann > ben+cy+dee", "ann+ben > cy"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b'{"a": "x", "b": "y", "score": 1}\n\n{"a": "x", "b": "x", "score": 1}', "line 3: a 'x'"),
        (b'[{"a": "x", "b": "y", "score": Infinity}]', "record 1: score 'inf'"),
        (b'[{"a": "x",\n"b": }]', "line 2: this is not JSON"),
        (b'[{"a": "\\ud800", "b": "y", "score": 1}]', "half of a character"),
        (gzip.compress(CLEAN.encode())[:-20], "damaged or cut short"),
        (pyzstd.compress(CLEAN.encode() * 9000)[:-5], "damaged or cut short"),
        (FILES["xlsx"][:900], "damaged or cut short"),
        (FILES["parquet"][:-20], "cannot be read"),
        (b"<!DOCTYPE html><html>", "web page"),
        (bytes(range(256)) * 9, "not text|cannot"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_broken_files(reads, content, message):
    with pytest.raises(FileError, match=message):
        reads(content)


def test_paths_that_are_no_files(tmp_path):
    with pytest.raises(FileError, match=r"nothing\.csv: No such file"):
        read_with(tmp_path / "nothing.csv")
    with pytest.raises(FileError, match="is a folder"):
        read_with(tmp_path)
    with pytest.raises(FileError, match="expected a path"):
        read_with(7)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: b"a,b,score\n" + b"x" * 201 + b",y,1\n", "200 characters"),
        (lambda: b"a,b,score\n" + b"x" * 1_000_001 + b",y,1\n", "1,000,000 characters"),
        (lambda: b"a,b,score" + b"," * 20_000, "20,000 columns"),
        (lambda: b'[{"a":' * 20 + b"1" + b"}]" * 20, "32 levels"),
        (lambda: b"[" * 100_000, "32 levels"),
        (lambda: pyzstd.compress(b"a,b,score\n") + pyzstd.compress(b"x,y,0.5\n" * (1 << 17)) * 200, "128 MB"),
        (lambda: b"match,player,rank\n" + b"".join(b"1,p%d,1\n" % n for n in range(100_001)), "100,000 players"),
        (lambda: workbook(Games=[*SHEET, *[[]] * 9000, [*[None] * 9000, "stray"]]), "2,000,000 cells"),
        (lambda: workbook(Games=[*SHEET, *[[]] * 200_000, [*[None] * 20, "stray"]]), "2,000,000 cells"),
        (lambda: ods(ROWS, 100_000), "2,000,000 cells"),
        (lambda: zipped({"mimetype": "x", "content.xml": bytes(129 << 20)}), "128 MB"),
        (lambda: json.dumps([{"a": "x", "b": "y", "score": "1" * 1_000_001}]), "record 1: .* 1,000,000 characters"),
        (lambda: b"a,b,score\n" + b"x,y,1\n" * 20_000 + b"x,y," + b"1" * 1_000_001, "line 20002: .* 1,000,000 char"),
    ],
)
def test_limits(reads, make, message):
    with pytest.raises(FileError, match=message) as refusal:
        reads(make())
    assert len(str(refusal.value)) < 600


FRAME = pl.read_csv(CLEAN.encode(), try_parse_dates=True)
PANDAS = pd.read_csv(TYPED / "clean.csv", parse_dates=["date"])


@pytest.mark.parametrize(
    "frame",
    [
        FRAME,
        FRAME.lazy(),
        FRAME.cast(pl.String),
        FRAME.with_columns(pl.col("a", "b").cast(pl.Categorical), pl.col("score").cast(pl.Float32)),
        FRAME.with_columns(pl.col("a").cast(pl.Enum(FRAME["a"].unique())), extra=pl.lit([1, 2])),
        FRAME.with_columns(pl.col("date").cast(pl.Datetime("ns", "UTC")).dt.convert_time_zone("Asia/Tokyo")),
        FRAME.with_columns(pl.col("date").dt.epoch("ms"), a=pl.concat_list("a"), b=pl.concat_list("b")),
        [FRAME.head(2), FRAME.tail(4)],
        RECORDS,
        PANDAS,
        PANDAS.set_index("date"),
        PANDAS.astype({"a": "category", "b": object, "score": "Float64"}),
        PANDAS.assign(date=PANDAS["date"].dt.tz_localize("UTC").dt.tz_convert("America/Lima")),
        PANDAS.assign(date=PANDAS["date"].dt.date, a=PANDAS["a"].map(lambda name: [name])),
        pd.read_csv(TYPED / "no_header", header=None),
    ],
)
def test_frames(frame):
    reading = read_with(frame)
    assert (played(reading), dates(reading)) == (SIX, SIX_DATES)


@pytest.mark.parametrize("library", [pl, pd])
def test_numbers_and_gaps_in_frames(library):
    columns = {"a": [7.0, 8.0, 7.0], "b": [8, 9, 9], "home_score": [1, 0, None], "away_score": [0, 2, None]}
    columns = {name.replace("home", "a").replace("away", "b"): cells for name, cells in columns.items()}
    reading = read_with(library.DataFrame(columns | {"match": [1, 2, 3], "quit_a": [False, True, False]}))
    assert (played(reading), column(reading, "id")) == (["7 > 8", "8 < 9"], ["1", "2"])
    assert seats(reading, "quit") == [False, False, True, False]
    bad = {"a": ["ann", None, "ann"], "b": ["ben"] * 3, "score": [1.0, 0.0, float("inf")]}
    with pytest.raises(FileError, match=r"(?s)row 2 \(index 1\): a player is missing.*row 3 \(index 2\): score 'inf'"):
        read_with(library.DataFrame(bad))
