import polars as pl

from prowess.files.options import ReadOptions
from prowess.files.sources import Source


def read_ratings(source: Source, options: ReadOptions = ReadOptions()) -> pl.DataFrame:
    frame = source if isinstance(source, pl.DataFrame) else pl.read_csv(source, try_parse_dates=True)
    frame = frame.rename({"rating": "value"}, strict=False)
    known = "player value deviation games wins draws losses last_played bombs volatility".split()
    return frame.select([name for name in known if name in frame.columns])
