"""The scatter step of scatter.cu, from the shared library that it was built into."""

import ctypes
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from model import CORNERS, Floats, Model, Springs


class Arguments(ctypes.Structure):
    """`Model` of scatter.cuh."""

    _fields_ = (("arrays", ctypes.c_void_p * 10), ("counts", ctypes.c_int * 5), ("numbers", ctypes.c_float * 6))


def packed(springs: Springs, constants: int) -> NDArray[np.int32]:
    return np.hstack([springs.corners, springs.constants.view(np.int32)[:, :constants]])


class Solver:
    about = "two launches a step, from a graph"

    def __init__(self, library: str, wide_atomics: bool) -> None:
        self.library = ctypes.CDLL(library)
        self.wide_atomics = wide_atomics
        self.batch = 50

    def call(self, name: str, *arguments: object) -> None:
        function = self.library[name]
        function.restype = ctypes.c_char_p
        if failure := function(*arguments):
            raise RuntimeError(failure.decode())

    def prepare(self, model: Model) -> Callable[[], None]:
        edges, triangles, tets, hinges = (model.springs[kind] for kind in CORNERS)
        positions, velocities, zeros = np.zeros((3, len(model.masses), 4), np.float32)
        positions[:, :3], positions[:, 3], velocities[:, :3] = model.positions, model.inverse_masses(), model.velocities
        tables: list[NDArray[Any]] = [positions, velocities, zeros, zeros, packed(edges, 2), packed(triangles, 1)]
        tables += [tets.corners, tets.constants[:, 0], hinges.corners, hinges.constants[:, :2]]
        tables = [np.ascontiguousarray(table) for table in tables]
        arguments = Arguments(
            tuple(table.ctypes.data for table in tables),
            (len(positions), len(edges), len(triangles), len(tets), len(hinges)),
            (*model.moduli(), model.step, model.gravity, model.friction, model.slip_limit),
        )
        arguments.tables = tables  # keeps them alive
        self.read = np.empty_like(positions)
        # A large model's step hides any launch, so it can do with a shorter graph, and shorter trials.
        self.batch = 50 if len(edges) < 1e6 else 10
        return partial(self.call, "scatter_load", ctypes.byref(arguments), self.wide_atomics, self.batch)

    def advance(self, steps: int) -> None:
        self.call("scatter_advance", steps)

    def positions(self) -> Floats:
        self.call("scatter_read", ctypes.c_void_p(self.read.ctypes.data))
        return np.array(self.read[:, :3], np.float64)
