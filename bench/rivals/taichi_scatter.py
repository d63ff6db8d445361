"""The scatter step of scatter.cuh in Taichi.

The state is in fields, which launch faster than ndarrays, and one call holds several steps, since a call from Python
costs more than a small step does. Taichi reads the annotations of kernels and functions, so they cannot be deferred.
"""

import math
import os
from collections.abc import Callable
from typing import Any

import numpy as np
import taichi as ti
from numpy.typing import NDArray

from model import CONSTANTS, CORNERS, Floats, Model

STEPS_A_CALL = 5


@ti.data_oriented
class Scatter:
    """Compiled for one size of model, whatever its ordering."""

    def __init__(self, model: Model, is_serial: bool) -> None:
        self.is_serial = is_serial
        self.preload, self.modulus = model.moduli()
        self.step, self.gravity, self.friction = model.step, model.gravity, model.friction
        self.counts = {kind: len(springs) for kind, springs in model.springs.items()}
        self.slip_limit = model.slip_limit
        vectors = (ti.Vector.field(3, ti.f32, len(model.masses)) for _ in range(4))
        self.position, self.velocity, self.force, self.slip = vectors
        self.inverse_mass, self.age, self.grip, self.mean = (ti.field(ti.f32, len(model.masses)) for _ in range(4))
        sizes = {kind: max(count, 1) for kind, count in self.counts.items()}
        self.corners = {kind: ti.Vector.field(CORNERS[kind], ti.i32, size) for kind, size in sizes.items()}
        self.constants = {kind: ti.Vector.field(CONSTANTS[kind], ti.f32, size) for kind, size in sizes.items()}

    def contents(self, model: Model) -> list[tuple[Any, NDArray[Any]]]:
        """Each field, and what it starts with."""
        vertices = (
            (self.position, model.positions),
            (self.velocity, model.velocities),
            (self.force, np.zeros_like(model.positions)),
            (self.slip, np.zeros_like(model.positions)),
            *((field, np.zeros_like(model.masses)) for field in (self.age, self.grip, self.mean)),
            (self.inverse_mass, model.inverse_masses()),
        )
        pairs: list[tuple[Any, NDArray[Any]]] = [(field, values.astype(np.float32)) for field, values in vertices]
        for kind, springs in model.springs.items():
            if springs:
                pairs.append((self.corners[kind], springs.corners))
                pairs.append((self.constants[kind], np.ascontiguousarray(springs.constants[:, : CONSTANTS[kind]])))
        return pairs

    @ti.func
    def add(self, vertex: int, force: ti.math.vec3) -> None:
        if ti.static(self.is_serial):
            self.force[vertex] = self.force[vertex] + force
        else:
            self.force[vertex] += force

    @ti.func
    def edge_spring(self, index: int) -> None:
        a, b = self.corners["edges"][index]
        stiffness, dashpot = self.constants["edges"][index]
        arm = self.position[a] - self.position[b]
        force = arm * (stiffness + dashpot * arm.dot(self.velocity[a] - self.velocity[b]) / arm.norm_sqr())
        self.add(a, -force)
        self.add(b, force)

    @ti.func
    def triangle_spring(self, index: int) -> None:
        a, b, c = self.corners["triangles"][index]
        first, second = self.position[a] - self.position[c], self.position[b] - self.position[c]
        normal = first.cross(second)
        twice_area = normal.norm()
        tension = self.modulus * (0.5 * twice_area * self.constants["triangles"][index][0] - 1) - self.preload
        pulled = normal * (0.5 * tension / twice_area)
        on_first, on_second = pulled.cross(second), first.cross(pulled)
        self.add(a, on_first)
        self.add(b, on_second)
        self.add(c, -on_first - on_second)

    @ti.func
    def tet_spring(self, index: int) -> None:
        tet, per_volume = self.corners["tets"][index], self.constants["tets"][index][0]
        last = self.position[tet[3]]
        a, b, c = self.position[tet[0]] - last, self.position[tet[1]] - last, self.position[tet[2]] - last
        face_a, face_b, face_c = c.cross(b), a.cross(c), b.cross(a)
        ratio = a.dot(face_a) * abs(per_volume) / 6
        depth = ti.select(per_volume > 0, ti.math.clamp(0.7 - ratio, 0.0, 0.5), 0.0)
        pressure = (self.preload * (1 + 60 * depth * depth) - self.modulus * (ratio - 1)) / 6
        self.add(tet[0], face_a * pressure)
        self.add(tet[1], face_b * pressure)
        self.add(tet[2], face_c * pressure)
        self.add(tet[3], (face_a + face_b + face_c) * -pressure)

    @ti.func
    def hinge_spring(self, index: int) -> None:
        hinge = self.corners["hinges"][index]
        stiffness, rest_angle = self.constants["hinges"][index]
        last = self.position[hinge[3]]
        a, b, axis = self.position[hinge[0]] - last, self.position[hinge[1]] - last, self.position[hinge[2]] - last
        normal_a, normal_b = axis.cross(a), b.cross(axis)
        square = axis.norm_sqr()
        length, collapsed = ti.sqrt(square), 1e-6 * square * square
        bend = ti.atan2(length * normal_a.dot(b), normal_a.dot(normal_b)) - rest_angle
        moment = -stiffness * (bend - math.tau * ti.floor(bend / math.tau + 0.5)) * length
        on_a = normal_a * (moment / ti.max(normal_a.norm_sqr(), collapsed))
        on_b = normal_b * (moment / ti.max(normal_b.norm_sqr(), collapsed))
        on_c = (on_a * a.dot(axis) + on_b * b.dot(axis)) * (-1 / square)
        self.add(hinge[0], on_a)
        self.add(hinge[1], on_b)
        self.add(hinge[2], on_c)
        self.add(hinge[3], -on_a - on_b - on_c)

    @ti.func
    def any_spring(self, index: int) -> None:
        """All kinds share one launch. Those that the model lacks are not compiled."""
        edge = index - self.counts["hinges"] - self.counts["triangles"] - self.counts["tets"]
        if edge >= 0:
            self.edge_spring(edge)
        elif ti.static(self.counts["tets"] > 0):
            self.tet_spring(index)
        elif index < self.counts["hinges"]:
            self.hinge_spring(index)
        else:
            self.triangle_spring(index - self.counts["hinges"])

    @ti.func
    def at_most(self, vector: ti.math.vec3, length: float) -> ti.math.vec3:
        return vector * ti.min(length / ti.sqrt(vector.norm_sqr() + 1e-30), 1.0)

    @ti.func
    def integrate(self, index: int) -> None:
        position = self.position[index]
        velocity = self.velocity[index] + self.force[index] * (self.inverse_mass[index] * self.step)
        velocity.y += self.gravity * self.step
        push = ti.max(-position.y / self.step - velocity.y, 0.0)
        velocity.y += push
        if push > 0 or self.age[index] > 0:
            age, gain = ti.min(self.age[index] + 1, 31.0), self.friction * push
            grip = self.grip[index] + gain
            mean = self.mean[index] + (gain - self.mean[index]) * ti.select(age < 31, 1 / age, 0.02)
            stays = ti.select(push == 0 and position.y > 10 * self.slip_limit, 0.0, 1.0)
            slip, sliding = self.slip[index], ti.Vector([velocity.x, 0.0, velocity.z])
            most = ti.select(stays > 0, ti.min(0.01 * grip + 0.96 * mean, grip), grip)
            rubbed = self.at_most(slip * (-0.004 / self.step) - sliding, most)
            self.slip[index] = self.at_most(slip + (sliding + rubbed) * self.step, self.slip_limit) * stays
            self.age[index], self.grip[index], self.mean[index] = age * stays, grip - most, mean * stays
            velocity += rubbed
        self.position[index] = position + velocity * self.step
        self.velocity[index] = velocity
        self.force[index] = ti.Vector([0.0, 0.0, 0.0])

    @ti.kernel
    def advance(self):  # type: ignore[no-untyped-def]  # Taichi refuses a kernel that returns None
        for _ in ti.static(range(STEPS_A_CALL)):
            ti.loop_config(serialize=self.is_serial)
            for spring in range(ti.static(sum(self.counts.values()))):
                self.any_spring(spring)
            for vertex in range(self.position.shape[0]):
                self.integrate(vertex)


class Solver:
    batch = STEPS_A_CALL

    def __init__(self, arch: str, is_serial: bool) -> None:
        os.environ["TI_SKIP_VERSION_CHECK"] = "ON"  # or it reports each start to its makers
        ti.init(arch=getattr(ti, arch), enable_fallback=False, fast_math=True)
        self.is_serial = is_serial
        self.scatter: Any = None
        self.about = "Taichi " + ".".join(map(str, ti.__version__))

    def prepare(self, model: Model) -> Callable[[], None]:
        self.scatter = self.scatter or Scatter(model, self.is_serial)
        contents = self.scatter.contents(model)

        def load() -> None:
            for field, values in contents:
                field.from_numpy(values)

        return load

    def advance(self, steps: int) -> None:
        advance = self.scatter.advance
        for _ in range(steps // STEPS_A_CALL):
            advance()
        ti.sync()

    def positions(self) -> Floats:
        return np.array(self.scatter.position.to_numpy(), np.float64)
