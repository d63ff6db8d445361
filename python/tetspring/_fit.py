"""Finds the values of scene keys from measurements. docs/learning.md has the method."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from ._device import Device
from ._library import BadInput, FilePath, Floats, floats
from ._measurements import Measured, Measurements, take_measurements
from ._scene import Scene
from ._search import DIFFERENCE, Evaluation, Search
from ._trials import Trials, widest_of_unit
from ._uncertainty import are_correlated, noise_of, uncertainty_of
from ._unknowns import Unknowns

NOTABLE_SHIFT = 0.01  # of a value, by the error of the step
MOST_REFINEMENTS = 2  # of a step that shifts a value so much; each doubles the time of a batch


@dataclass(frozen=True)
class Fit:
    """What `fit` found. Printing it gives a report."""

    values: dict[str, float]
    errors: dict[str, float]  # standard errors; infinite for what the measurements do not fix
    correlation: Floats = field(repr=False)  # in the order of the keys
    confounded: list[tuple[str, ...]]  # keys that the measurements cannot tell apart
    warnings: list[str]
    noise: dict[str, float]  # each column's standard deviation, as given or as the residuals have it
    simulated: dict[str, Floats] = field(repr=False)  # each column at the values found, in the order of time
    scene: Scene = field(repr=False)  # with those values
    step: float | None  # s: the fixed step of a motion
    step_shifts: dict[str, float]  # how far half that step would move each value, which its error leaves out
    batches: int  # that were simulated

    def __str__(self) -> str:
        lines = [f"{key} = {value:.6g} +- {self.errors[key]:.2g}" for key, value in self.values.items()]
        return "\n".join(lines + [f"warning: {warning}" for warning in self.warnings])


def _scales(data: Measurements, units: list[str]) -> Floats:
    """Until the noise is known, the columns of a unit are weighed alike, by the widest range among them.

    A state of rest has no range, and so its size stands in.
    """
    ranges = np.nanmax(data.values, axis=0) - np.nanmin(data.values, axis=0)
    return widest_of_unit(np.maximum(ranges, 0.01 * np.nanmax(abs(data.values), axis=0)), units)


def _given_noise(noise: float | Mapping[str, float], names: Sequence[str]) -> Floats:
    if isinstance(noise, Mapping) and (missing := [name for name in names if name not in noise]):
        raise BadInput(f"`noise` has no value for the column {missing[0]!r}")
    values = np.array([floats("noise", noise[name] if isinstance(noise, Mapping) else noise).item() for name in names])
    if not (np.isfinite(values) & (values > 0)).all():
        raise BadInput(f"`noise` is {noise}, and must be positive")
    return values


def _doubts(search: Search, best: Evaluation, noise: Floats, is_noise_given: bool) -> Iterator[str]:
    """About the fit as a whole."""
    unknowns, misfits = search.unknowns, (best.simulated - search.measured) / noise
    freedom = int(np.isfinite(misfits).sum()) - len(unknowns.keys)
    if not search.has_converged:
        yield "the search did not converge: start it from these values, or from other guesses"
    for key, gap in zip(unknowns.keys, np.minimum(best.point - unknowns.low, unknowns.high - best.point), strict=True):
        if gap < DIFFERENCE / 5:
            yield f"{key} ended on a bound, so its error is not a standard one"
    if freedom <= 0 and not is_noise_given:
        yield "there are no more measurements than keys, so the errors are unknown: give `noise`"
    if search.is_within(0.001, best, noise):
        return
    chi_squared, spare = float(np.nansum(misfits**2)), max(freedom, 1)
    if is_noise_given and chi_squared > 1.2 * spare + 6 * np.sqrt(2 * spare):
        excess = np.sqrt(chi_squared / spare)
        yield f"the misfit is {excess:.2g} times the noise: the scene or the guesses are off, and the errors too small"
    elif freedom <= 0 and not is_noise_given:
        yield "no values were found that give the measurements"
    elif not search.trials.settle and are_correlated(misfits):
        yield "the misfit is no random noise: the scene or the guesses are off, and the errors too small"


def _report(search: Search, data: Measurements, best: Evaluation, noise: Floats, is_given: bool) -> tuple[Fit, Floats]:
    """Also gives how far half the step would move the point: nowhere, unless that is notable."""
    keys, trials, has_value = search.unknowns.keys, search.trials, np.isfinite(data.values)
    slopes, is_rough = (best.slopes / noise)[:, has_value].T, search.rough_keys(best, noise)
    effects, found = np.linalg.norm(slopes, axis=0), uncertainty_of(slopes * ~is_rough)
    errors = found.errors * search.unknowns.slopes(best.point)
    if has_value.sum() <= len(keys) and not is_given:
        errors[:] = np.inf

    confounded = [tuple(keys[index] for index in group) for group in found.confounded]
    warnings = [f"the measurements cannot tell {' from '.join(group)}: fix one of them" for group in confounded]
    for key, effect, rough in zip(keys, effects, is_rough, strict=True):
        if effect == 0:
            warnings.append(f"the measurements do not depend on {key}")
        elif rough:
            warnings.append(f"the measurements hardly depend on {key}, or do so chaotically, so it has no slope")
    warnings += _doubts(search, best, noise, is_given)
    values = search.unknowns.values(best.point)
    shifts = np.zeros(len(keys))
    if trials.step:
        (finer,) = trials.run([values], len(data.values), [trials.step / 2])
        change = np.nan_to_num((best.simulated - finer) / noise)[has_value]
        shifts = np.linalg.lstsq(slopes * np.isfinite(errors), change, rcond=None)[0]
    is_shifted = abs(shifts) > np.maximum(2 * found.errors, NOTABLE_SHIFT)
    warnings += [
        f"half the step would change {keys[index]} by {shifts[index]:+.1%}: set solver.step below {trials.step:.2g}"
        for index in np.flatnonzero(is_shifted)
    ]
    report = Fit(
        values=dict(zip(keys, values.tolist(), strict=True)),
        errors=dict(zip(keys, errors.tolist(), strict=True)),
        correlation=found.correlation,
        confounded=confounded,
        warnings=warnings,
        noise=dict(zip(data.names, noise.tolist(), strict=True)),
        simulated=dict(zip(data.names, best.simulated.T, strict=True)),
        scene=trials.scene_at(values, trials.step),
        step=trials.step,
        step_shifts=dict(zip(keys, (shifts * search.unknowns.slopes(best.point)).tolist(), strict=True)),
        batches=trials.batches,
    )
    return report, shifts * is_shifted.any()


def _weigh_columns(search: Search, best: Evaluation, scales: Floats, used: Floats) -> tuple[Evaluation, Floats]:
    """Estimates their noise. Those that are noisier than the search took them to be must count for less."""

    def estimate(at: Evaluation) -> Floats:
        return noise_of(at.simulated - search.measured, search.trials.units, scales, len(at.point))

    noise = estimate(best)
    if (noise / used).max() > 1.2 * (noise / used).min():
        best = search.solve(best.point, len(search.measured), noise)
    return best, estimate(best)


def fit(
    scene: Scene | FilePath,
    guesses: Mapping[str, float],
    measured: Measured,
    *,
    settle: bool = False,
    columns: Sequence[str] | None = None,
    noise: float | Mapping[str, float] | None = None,
    bounds: Mapping[str, tuple[float, float]] | None = None,
    device: Device | str | int | None = None,
) -> Fit:
    """Finds the values of scene keys at which the simulation comes nearest to the measurements.

    scene: a scene file, or what `Scene.read` gave. The keys are overrides, so the file is read again for each trial.
    guesses: a first value for each key, such as "bodies.bar.material.young".
    measured: a CSV file or a mapping, with the log's column names. A motion has a `time` column.
    settle: the measurements are of the state of rest.
    columns: those to use; all.
    noise: the measurements' standard deviation, for all or by column; estimated from the misfit.
    bounds: (low, high) for some of the keys.
    """
    scene = scene if isinstance(scene, Scene) else Scene.read(scene)
    unknowns, data = Unknowns(guesses, bounds or {}), take_measurements(measured, columns)
    given_noise = None if noise is None else _given_noise(noise, data.names)
    trials = Trials(scene, unknowns.keys, data, settle, device if isinstance(device, Device) else Device(device))
    search, rows = Search(trials, unknowns, data.values), len(data.values)
    if not settle:
        trials.choose_step(unknowns.guesses)
    scales = _scales(data, trials.units)
    weights = scales if given_noise is None else given_noise
    best, refinements = search.find(weights), 0
    while True:
        if given_noise is None:
            best, weights = _weigh_columns(search, best, scales, weights)
        report, shifts = _report(search, data, best, weights, given_noise is not None)
        if not (shifts.any() and trials.step) or trials.has_scenes_step or refinements == MOST_REFINEMENTS:
            return report
        trials.step, refinements = trials.step / 2, refinements + 1
        best = search.solve((best.point + shifts).clip(unknowns.low, unknowns.high), rows, weights)
