"""Times one rival on one model, in a process of its own. It sets up, says so, and competes on a line of input."""

import importlib
import json
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, Protocol

import numpy as np

import timing
from model import Floats, Model, load_ordering


class Rival(Protocol):
    """What each module of rivals/ provides as `Solver`, made from the request's options."""

    batch: int  # steps are taken in multiples of this
    about: str

    def prepare(self, model: Model) -> Callable[[], None]:
        """Does the slow part of setting up. What it returns puts the solver at the model's first state."""

    def advance(self, steps: int) -> None:
        """Returns when the steps are done."""

    def positions(self) -> Floats: ...


def timed(rival: Rival, steps: int) -> float:
    start = time.perf_counter()
    rival.advance(steps)
    return time.perf_counter() - start


def compete(rival: Rival, request: dict[str, Any]) -> dict[str, Any]:
    loaders, places = {}, {}
    for ordering in request["orderings"]:
        model = load_ordering(Path(request["folder"]), ordering, request["copies"])
        loaders[ordering], places[ordering] = rival.prepare(model), model.place_of
    loaders[ordering]()
    rival.advance(rival.batch)  # compiles
    rival.positions()
    print(json.dumps({"ready": True}), flush=True)
    if not sys.stdin.readline():
        sys.exit()

    advance = partial(timed, rival)
    trials = {}
    for ordering, load in loaders.items():
        load()
        rival.advance(rival.batch)
        trials[ordering] = timing.warm_up(advance, rival.batch, request["seconds"] / 3)[1]
    best = min(trials, key=lambda ordering: trials[ordering])

    loaders[best]()
    start = rival.positions()
    rival.advance(request["check_steps"])
    (rival.positions() - start)[places[best]].tofile(request["displacements"])
    times = timing.sample(advance, rival.batch, request["seconds"], request["samples"])
    if not (np.abs(rival.positions()) < 10).all():
        sys.exit("it diverged while it was timed")
    return {"ordering": best, "trials": trials, "times": times, "about": rival.about}


def main() -> None:
    request = json.loads(sys.argv[1])
    solver = importlib.import_module(f"rivals.{request['module']}").Solver(**request["options"])
    print(json.dumps(compete(solver, request)), flush=True)
    sys.stdin.read()  # leaving the device now would disturb the next contender


if __name__ == "__main__":
    main()
