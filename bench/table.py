"""The results, as a table to read and as CSV."""

import csv
import statistics
from dataclasses import dataclass, field
from pathlib import Path

# Each column's format in the printed table. The CSV file also has the columns that have none.
COLUMNS = {
    "case": "s",
    "elements": "d",
    "contender": "s",
    "variant": "s",
    "step_us": ".2f",
    "spread_%": ".1f",
    "billion_per_s": ".3f",
    "times_baseline": ".2f",
    "error_%": ".3f",
    "memory_floor_%": ".0f",
    "real_time": ".2f",
    "set_up_s": ".2f",
    "host_mb": ".0f",
    "device_mb": ".1f",
    "weight_on_floor": "",
    "dt_us": "",
    "device": "",
    "note": "",
}


@dataclass
class Row:
    cells: dict[str, object]
    times: list[float] = field(default_factory=list)  # seconds a step
    failure: str = ""

    @property
    def median(self) -> float:
        return statistics.median(self.times)


def printed(rows: list[Row]) -> str:
    shown = {name: form for name, form in COLUMNS.items() if form and any(name in row.cells for row in rows)}
    lines = [list(shown)]
    lines += [[format(row.cells[n], form) if n in row.cells else "" for n, form in shown.items()] for row in rows]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    forms = [f"{'<' if form == 's' else '>'}{width}" for form, width in zip(shown.values(), widths, strict=True)]
    text = ["  ".join(map(format, line, forms)).rstrip() for line in lines]
    text += [f"FAILED {row.cells['case']}, {row.cells['contender']}: {row.failure}" for row in rows if row.failure]
    return "\n".join(text)


def save(rows: list[Row], path: Path) -> None:
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, [*COLUMNS, "failure"], lineterminator="\n")
        writer.writeheader()
        for row in rows:
            cells = {name: f"{value:.5g}" if isinstance(value, float) else value for name, value in row.cells.items()}
            writer.writerow(cells | {"failure": row.failure})
