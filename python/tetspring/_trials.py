"""Simulates a scene with several sets of values for some of its keys, as one batch, and reads what was measured."""

import contextlib
import math
from collections.abc import Iterator, Sequence

import numpy as np

from ._device import Device
from ._library import BadInput, Diverged, Floats
from ._measurements import Measurements
from ._readings import find_column, read_columns
from ._scene import Scene
from ._simulation import Simulation

# Near the stable limit the fastest modes make a motion chaotic, and its finite differences meaningless.
STEP_SHARE = 0.25  # of the limit: the fixed step that is chosen
LONGEST_STEP_SHARE = 0.4  # and the most that it may become as the values change
STEP_ERROR = 0.003  # of the readings' range: how much half the step may change them
MOST_HALVINGS = 4
RESIDUAL = 1e-5  # of a state of rest: a thousandth of a finite difference


def widest_of_unit(sizes: Floats, units: Sequence[str]) -> Floats:
    """For each column, the largest size among those of its unit, or 1 if that is 0."""
    return np.array([sizes[[other == unit for other in units]].max() or 1.0 for unit in units])


class Trials:
    def __init__(self, scene: Scene, keys: Sequence[str], data: Measurements, settle: bool, device: Device) -> None:
        self.scene, self.keys, self.settle, self.device = scene, keys, settle, device
        self.columns = [find_column(scene, name) for name in data.names]
        self.units = [column.reading.unit for column in self.columns]
        if not settle and data.times is None:
            raise BadInput("the measurements have no `time`: give that column, or settle=True for a state of rest")
        times = np.zeros(len(data.values)) if settle or data.times is None else data.times
        # A time that was printed with few digits still means its frame.
        frames = times * scene.fps
        self.times = np.where(abs(frames - frames.round()) < 0.01, frames.round() / scene.fps, times)
        self.step: float | None = None
        self.has_scenes_step = False  # and not one that was chosen here
        self.batches = 0
        self.failure = ""  # the last
        self._deformed_share = 1.0  # the shortest automatic step in the motion, over the first

    def scene_at(self, values: Floats, step: float | str | None = None) -> Scene:
        overrides: dict[str, object] = dict(zip(self.keys, values.tolist(), strict=True))
        return self.scene._read_again(overrides | ({"solver.step": step} if step else {}))

    def step_limit(self, values: Floats) -> float:
        return self._deformed_share * self.scene_at(values, "auto")._first_step()

    def choose_step(self, values: Floats) -> None:
        """Deformation stiffens a body, so the limit is the shortest step that the motion takes by itself."""
        simulation = Simulation(self.scene_at(values, "auto"), self.device)
        first = simulation.world_info().step
        simulation.advance(float(self.times[-1]))
        limit = simulation.world_info().shortest_step
        self._deformed_share = limit / first
        own, frame = self.scene.step, 1 / self.scene.fps
        self.has_scenes_step = own is not None and own <= LONGEST_STEP_SHARE * limit
        wanted = min(own if own and self.has_scenes_step else STEP_SHARE * limit, self.step or math.inf)
        is_first, self.step = self.step is None, frame / math.ceil(frame / wanted * (1 - 1e-12))
        if is_first and not self.has_scenes_step:
            self._refine_step(values, self.step)

    def _refine_step(self, values: Floats, step: float) -> None:
        """A coarse, soft body is stable at steps that are too long to be accurate."""
        coarse, fine = self.run([values] * 2, len(self.times), [step, step / 2])
        error = self._share_of_range(coarse - fine, fine)
        for _ in range(MOST_HALVINGS):
            if not error > STEP_ERROR:
                return
            coarse, (fine,) = fine, self.run([values], len(self.times), [step / 4])
            before, error = error, self._share_of_range(coarse - fine, fine)
            if error > 0.8 * before:  # no step would help, as in a chaotic motion
                return
            self.step = step = step / 2

    def _share_of_range(self, differences: Floats, simulated: Floats) -> float:
        ranges = widest_of_unit(np.ptp(simulated, axis=0), self.units)
        return float((np.sqrt(np.mean(differences**2, axis=0)) / ranges).max())

    def run(self, points: Sequence[Floats], rows: int, steps: Sequence[float] | None = None) -> Floats:
        """The first rows of the measurements, (points, rows, columns). A point that fails has NaN."""
        found = np.full((len(points), rows, len(self.columns)), np.nan)
        scenes = {}
        for index, values in enumerate(points):
            try:
                scenes[index] = self.scene_at(values, steps[index] if steps else self.step)
            except BadInput as failure:
                if index == 0 and not self.batches:
                    raise
                self.failure = str(failure)
        with self._going_on():  # a single world can diverge in its preroll
            if not scenes:
                return found
            simulation = Simulation(list(scenes.values()), self.device)
            read = self._read_rest(simulation) if self.settle else self._read_motion(simulation, rows)
            read[simulation.batch.world_info().diverged] = np.nan
            found[list(scenes)] = read
            self.batches += 1
        return found

    def _read(self, simulation: Simulation) -> Floats:
        parts = read_columns(simulation.batch, self.columns)
        if any(part.shape[1] != 1 for part in parts):
            raise BadInput("each measurement must be one of the log's columns, such as tip.y and not tip")
        return np.concatenate(parts, axis=1)

    @contextlib.contextmanager
    def _going_on(self) -> Iterator[None]:
        try:
            yield
        except Diverged as failure:
            self.failure = self.failure if "every world" in str(failure) else str(failure)

    def _read_rest(self, simulation: Simulation) -> Floats:
        with self._going_on():
            simulation.settle(residual=RESIDUAL)
        return self._read(simulation)[:, None]

    def _read_motion(self, simulation: Simulation, rows: int) -> Floats:
        """As in the log, a force is the mean over the last frame, or since the row before if that is nearer."""
        frame = 1 / self.scene.fps if any(column.reading.is_mean for column in self.columns) else math.inf
        now, read = 0.0, []
        for time in self.times[:rows].tolist():
            for stop in time - frame, time:
                if stop > now + 1e-9:
                    with self._going_on():
                        simulation.advance(stop - now)
                    now = stop
            read.append(self._read(simulation))
        return np.stack(read, axis=1)
