"""MuJoCo's flex on the CPU, with its own elastic tets and its constraint solver for the floor."""

from collections.abc import Callable
from functools import partial
from typing import Any

import mujoco
import numpy as np

from model import Floats, Model

SCENE = """
<mujoco>
  <option timestep="{step}" gravity="0 {gravity} 0" integrator="Euler" solver="CG" jacobian="sparse">
    <flag autoreset="disable"/>
  </option>
  <size memory="2G"/>
  <default><geom friction="{friction}" solref="{settling} 1"/></default>
  <worldbody>
    <geom type="plane" size="0 0 1" zaxis="0 1 0"/>
    <flexcomp name="body" type="direct" dim="3" radius="1e-9" point="{points}" element="{tets}">
      <contact selfcollide="none" friction="{friction}" solref="{settling} 1"/>
      <elasticity young="{young}" poisson="{poisson}" damping="{damping}"/>
    </flexcomp>
  </worldbody>
</mujoco>
"""


class Solver:
    batch = 1
    about = f"MuJoCo {mujoco.__version__}, one thread, doubles"

    def prepare(self, model: Model) -> Callable[[], None]:
        mu, modulus = model.moduli()
        poisson = (modulus - mu) / (2 * modulus)
        scene = SCENE.format(
            step=model.step,
            gravity=model.gravity,
            friction=model.friction,
            settling=2 * model.step,
            points=" ".join(map(repr, model.positions.ravel().tolist())),
            tets=" ".join(map(str, model.springs["tets"].corners.ravel().tolist())),
            young=2 * mu * (1 + poisson),
            poisson=poisson,
            damping=model.viscosity / (mu + modulus),  # in seconds: it damps changes of volume too
        )
        spec = mujoco.MjSpec.from_string(scene)
        for body, mass in zip(spec.worldbody.bodies, model.masses, strict=True):
            body.mass = mass
        return partial(self.load, model, spec.compile())

    def load(self, model: Model, compiled: Any) -> None:
        self.start = model.positions
        self.model = compiled
        self.data = mujoco.MjData(self.model)
        self.data.qvel.reshape(-1, 3)[:] = model.velocities

    def advance(self, steps: int) -> None:
        mujoco.mj_step(self.model, self.data, steps)

    def positions(self) -> Floats:
        return np.array(self.start + self.data.qpos.reshape(-1, 3), np.float64)
