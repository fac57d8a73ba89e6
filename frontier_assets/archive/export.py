"""Writes a dataset to a file through polars, holding only a few pages of it at a time."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO

import polars as pl

from frontier_assets.archive.datasets import DATASETS
from frontier_assets.archive.spreadsheet import CUT, as_cell
from frontier_assets.model import InputError
from frontier_assets.store.database import Row
from frontier_assets.store.filters import Filters
from frontier_assets.store.run import Run

ROW_GROUP_SIZE = 5000

_TYPES = {"INTEGER": pl.Int64(), "REAL": pl.Float64(), "TEXT": pl.String()}
_TYPED_TIMES = pl.col("^.*_(at|seen)$").str.to_datetime(time_unit="us", time_zone="UTC")


def write_dataset(run: Run, name: str, filters: Filters, path: Path, file_format: str) -> tuple[int, int]:
    """Returns the numbers of rows and of cells cut short for Excel. The file appears whole or not at all."""
    if not path.parent.is_dir():
        raise InputError(f"There is no folder {path.parent}.")
    dataset = DATASETS[name]
    schema = pl.Schema({column.name: _TYPES[column.type] for column in dataset.columns})
    rows = cut_cells = 0

    def frame(page: list[Row]) -> pl.DataFrame:
        nonlocal rows, cut_cells
        rows += len(page)
        columns = {column: [row[column] for row in page] for column in schema}
        for column in schema:
            if file_format == "csv" and schema[column] == pl.String:
                columns[column] = [text and as_cell(text) for text in columns[column]]
                cut_cells += sum(text.endswith(CUT) for text in columns[column] if text)
        return pl.DataFrame(columns, schema)

    with TemporaryDirectory(dir=path.parent, prefix=".export-") as folder:
        partial = Path(folder, "file")
        with partial.open("wb") as file:
            _WRITERS[file_format](map(frame, dataset.read(run, filters)), schema, file)
        partial.replace(path)
    return rows, cut_cells


def _write_csv(frames: Iterator[pl.DataFrame], schema: pl.Schema, file: BinaryIO) -> None:
    schema.to_frame().write_csv(file, include_bom=True, line_terminator="\r\n")
    for frame in frames:
        # All text is quoted, so that an Excel which splits on semicolons finds no new cell inside it.
        frame.write_csv(file, include_header=False, quote_style="non_numeric", line_terminator="\r\n")


def _write_jsonl(frames: Iterator[pl.DataFrame], schema: pl.Schema, file: BinaryIO) -> None:
    for frame in frames:
        frame.write_ndjson(file)


def _write_parquet(frames: Iterator[pl.DataFrame], schema: pl.Schema, file: BinaryIO) -> None:
    """Parquet cannot be appended to, so the pages wait on disk and are streamed into one file."""
    parts = []
    for number, frame in enumerate(chain([schema.to_frame()], frames)):
        parts.append(Path(file.name).with_name(f"{number}.parquet"))
        frame.with_columns(_TYPED_TIMES).write_parquet(parts[-1], compression="lz4")
    pl.scan_parquet(parts, glob=False, low_memory=True).sink_parquet(file, row_group_size=ROW_GROUP_SIZE)


_WRITERS = {"parquet": _write_parquet, "csv": _write_csv, "jsonl": _write_jsonl}
FORMATS = tuple(_WRITERS)
