"""CSV in which text stays text: a spreadsheet never takes a cell for a formula."""

import csv
import io
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from capable_ros.evaluation.folder import write_atomic

# A text that begins with one of these gets an apostrophe in front.
_GUARDED = ("=", "+", "-", "@", "\t", "\r", "\n", " ", "'")


def write_csv(path: Path, columns: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    write_atomic(path, csv_line(columns) + "".join(map(csv_line, rows)))


def csv_line(cells: Iterable[object]) -> str:
    """Numbers as they are, truth as 0 or 1, and None as an empty cell."""
    line = io.StringIO()
    csv.writer(line).writerow(map(_cell, cells))
    return line.getvalue().removesuffix("\r\n") + "\n"


def original_text(cell: str) -> str:
    return cell.removeprefix("'")


def _cell(value: object) -> object:
    if isinstance(value, bool | np.bool_):
        return int(value)
    if value is None or isinstance(value, int | float | np.number):
        return value
    text = str(value)
    return f"'{text}" if text.startswith(_GUARDED) else text
