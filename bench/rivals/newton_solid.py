"""NVIDIA Newton's SolverSemiImplicit on the CPU, with its own neo-Hookean tets and its penalty floor."""

from collections.abc import Callable
from functools import partial
from typing import Any

import newton
import numpy as np
import warp

from model import Floats, Model


class Solver:
    batch = 10  # steps that share one search for contacts
    about = f"Newton {newton.__version__}, Warp {warp.__version__}, one thread"

    def __init__(self) -> None:
        warp.set_device("cpu")

    def prepare(self, model: Model) -> Callable[[], None]:
        count = len(model.masses)
        builder = newton.ModelBuilder(up_axis="Y", gravity=(0, model.gravity, 0))
        builder.add_particles(
            model.positions.tolist(), model.velocities.tolist(), model.masses.tolist(), radius=[0.0] * count
        )
        # Newton's energy has these Lame constants at small strain.
        mu, modulus = model.moduli()
        material = {"k_mu": 4 / 3 * mu, "k_lambda": modulus - mu / 6, "k_damp": model.viscosity}
        for tet in model.springs["tets"].corners.tolist():
            builder.add_tetrahedron(*tet, **material)

        # As stiff a floor as the lightest vertex near it can bear at this step.
        is_near = (model.masses > 0) & (model.positions[:, 1] < 0.001)
        per_step = float(model.masses[is_near].min()) / model.step
        floor = {"ke": per_step / model.step, "kd": 0.5 * per_step, "kf": 0.3 * per_step, "mu": model.friction}
        builder.add_ground_plane(cfg=newton.ModelBuilder.ShapeConfig(**floor))
        built = builder.finalize()
        built.particle_grid = None
        for name, value in floor.items():
            setattr(built, f"soft_contact_{name}", value)
        self.step = model.step
        return partial(self.load, built)

    def load(self, built: Any) -> None:
        self.solver = newton.solvers.SolverSemiImplicit(built, enable_tri_contact=False)
        self.pipeline = newton.CollisionPipeline(built, soft_contact_gap=self.batch * self.step * 2.0)  # to 2 m/s
        self.contacts, self.control = self.pipeline.contacts(), built.control()
        self.states = [built.state(), built.state()]

    def advance(self, steps: int) -> None:
        for step in range(steps):
            if step % self.batch == 0:
                self.pipeline.collide(self.states[0], self.contacts)
            self.solver.step(*self.states, self.control, self.contacts, self.step)
            self.states.reverse()

    def positions(self) -> Floats:
        return np.array(self.states[0].particle_q.numpy(), np.float64)
