"""Holds the model against the hardware counters, in reports of `tetspring profile --compare --json`.

    python3 bench/profile/model_error.py REPORT.json...

Exits with 1 if the model ranks two vertex orders unlike counters that differ by more than 5 points.
"""

import itertools
import json
import sys
from pathlib import Path
from typing import Any

Rung = dict[str, Any]
FIGURES = ["cache_hit", "shared_cache_hit", "alu_utilisation", "local_pipe_utilisation", "occupancy"]
CLEAR_DIFFERENCE = 5


def name_of(rung: Rung) -> str:
    return str(rung["order"] or rung["kernels"])


def print_hits(ladders: dict[str, list[Rung]]) -> None:
    print("L1 hits in percent, counter / model")
    for mesh, ladder in ladders.items():
        cells = (f"{name_of(r)} {r['cache_hit']['percent']:.1f} / {r['cache_hit']['model']:.1f}" for r in ladder)
        print(f"  {mesh}: {', '.join(cells)}")


def print_errors(rungs: list[Rung]) -> None:
    print(f"Error over {len(rungs)} steps: mean, worst")
    for key in FIGURES:
        errors = [abs(rung[key]["model"] - rung[key]["percent"]) for rung in rungs if "model" in rung[key]]
        if errors:
            print(f"  {key}: {sum(errors) / len(errors):.1f}, {max(errors):.1f} points, in the {len(errors)} counted")
    errors = [100 * abs(rung["moved"]["model"] / rung["moved"]["megabytes"] - 1) for rung in rungs]
    print(f"  moved: {sum(errors) / len(errors):.1f}, {max(errors):.1f} percent")


def ranks_alike(ladders: dict[str, list[Rung]]) -> bool:
    clear = wrong = 0
    for mesh, ladder in ladders.items():
        for first, second in itertools.combinations((rung for rung in ladder if rung["order"]), 2):
            counted, modelled = (first["cache_hit"][key] - second["cache_hit"][key] for key in ("percent", "model"))
            if abs(counted) <= CLEAR_DIFFERENCE:
                continue
            clear += 1
            if counted * modelled <= 0:
                wrong += 1
                print(f"  {mesh}: {name_of(first)} and {name_of(second)} are ranked the wrong way")
    print(f"{clear - wrong} of {clear} pairs of orders over {CLEAR_DIFFERENCE} points apart are ranked alike")
    return wrong == 0


def main(paths: list[str]) -> int | str:
    ladders = {}
    for path in paths:
        report = json.loads(Path(path).read_text(encoding="utf-8"))
        ladder = [rung for rung in report.get("ladder", []) if "refused" not in rung]
        if not ladder or any(rung[key]["source"] != "counter" for rung in ladder for key in ("cache_hit", "moved")):
            return f"{path} needs --compare and a GPU's counters"
        ladders[Path(report["input"]).name] = ladder
    if not ladders:
        return __doc__
    print_hits(ladders)
    print_errors([rung for ladder in ladders.values() for rung in ladder])
    return 0 if ranks_alike(ladders) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
