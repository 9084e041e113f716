"""episodes.csv: one row for each finished episode, in simulation or on hardware."""

import csv
import io
import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from capable_ros.evaluation.safe_csv import csv_line, original_text, write_csv
from capable_ros.robot.errors import UserError

FILE_NAME = "episodes.csv"
REQUIRED = ("task", "episode", "method", "fault", "success", "steps")
_WHOLE = ("episode", "success", "steps")

# Cells are text, as in the file, except `episode`, `success` and `steps`, which are integers.
Row = dict[str, Any]


class EpisodeLog:
    """Appends to the file in `folder`, which the caller holds through `output_folder`."""

    def __init__(self, folder: Path, extra_columns: Sequence[str] = ()) -> None:
        self.path = folder / FILE_NAME
        columns, self.rows = read_episodes(self.path) if self.path.exists() else ([], [])
        self.columns = list(dict.fromkeys([*columns, *REQUIRED, *extra_columns]))
        self._rewrite()

    def append(self, values: Mapping[str, object]) -> None:
        """The row is on disk when this returns. A column that it lacks stays empty."""
        if unlisted := values.keys() - self.columns:
            raise ValueError(f"{self.path} has no column {sorted(unlisted)}")
        line = csv_line(values.get(column) for column in self.columns)
        row = _row(self.columns, next(csv.reader(io.StringIO(line, newline=""))))
        with self.path.open("ab") as file:
            file.write(line.encode(errors="replace"))
            file.flush()
            os.fsync(file.fileno())
        self.rows.append(row)

    def sort(self, key: Callable[[Row], Any]) -> None:
        self.rows.sort(key=key)
        self._rewrite()

    def _rewrite(self) -> None:
        cells = ([row.get(column) for column in self.columns] for row in self.rows)
        write_csv(self.path, self.columns, cells)


def read_episodes(path: Path) -> tuple[list[str], list[Row]]:
    """The columns and the rows, less a last row that a crash cut short."""
    try:
        text = path.read_bytes().decode("utf-8-sig")
        columns, *lines = [line for line in csv.reader(io.StringIO(text, newline="")) if line]
    except OSError as error:
        raise UserError(f"cannot read {path}: {error.strerror}.") from None
    except (ValueError, csv.Error):
        raise UserError(f"{path} is empty, or is not CSV in UTF-8.") from None
    if missing := [column for column in REQUIRED if column not in columns]:
        raise UserError(f"{path} lacks the comma-separated columns {', '.join(missing)}.")
    if lines and not text.endswith("\n") and len(lines[-1]) < len(columns):
        lines.pop()
    rows = []
    for number, line in enumerate(lines, start=2):
        try:
            rows.append(_row(columns, line))
        except ValueError:
            raise UserError(
                f"{path}, row {number}: expected {len(columns)} cells, with whole numbers for "
                "episode and steps, and 0 or 1 for success."
            ) from None
    return columns, rows


def _row(columns: Sequence[str], cells: Sequence[str]) -> Row:
    row: Row = dict(zip(columns, map(original_text, cells), strict=True))
    row.update({column: int(row[column]) for column in _WHOLE})
    if row["success"] not in (0, 1):
        raise ValueError("success must be 0 or 1")
    return row
