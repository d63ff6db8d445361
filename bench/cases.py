"""What is measured, and who takes part."""

from dataclasses import dataclass

ORDERINGS = ("file", "morton", "morton-mixed", "morton-shuffled")
SERIAL_ORDERINGS = ORDERINGS[:2]  # the others only keep atomics apart

ALL_PATHS = ("gather-file", "gather-morton", "gather-rcm", "fused", "resident", "auto")
SMALL_PATHS = ("gather-morton", "fused", "resident", "auto")


@dataclass(frozen=True)
class Case:
    name: str
    mesh: str  # spot:TETGEN_FLAGS, box:CELLS, sheet:CELLS, or a file among the public meshes
    paths: tuple[str, ...] = ("auto",)
    bodies: int = 1
    worlds: int = 1
    fps: int = 1  # the rivals have no frames
    has_rivals: bool = True
    is_drop: bool = False
    default_on: tuple[str, ...] = ("gpu",)

    @property
    def copies(self) -> int:
        return self.bodies * self.worlds


FINE_SPOT = "spot:-pq1.414a0.0000012"
BOTH = ("gpu", "cpu")

CASES = (
    Case("spot-12k", "spot:-pYq2", ALL_PATHS, default_on=BOTH),
    Case("spot-140k", "spot:-pq1.414a0.000036", ALL_PATHS, default_on=BOTH),
    Case("spot-1.4m", FINE_SPOT, ("gather-file", "gather-morton", "gather-rcm", "fused", "auto")),
    Case("spots-10m", FINE_SPOT, bodies=7),
    Case("worlds-4096", "polyfem_cube-denser.msh", SMALL_PATHS, worlds=4096),
    Case("worlds-4096-60fps", "polyfem_cube-denser.msh", worlds=4096, fps=60, has_rivals=False),
    Case("cloth-32", "sheet:32", SMALL_PATHS, default_on=BOTH),
    Case("cloth-256", "sheet:256", SMALL_PATHS, default_on=BOTH),
    Case("cloth-1024", "sheet:1024"),
    Case("bunny-drop", "ipc_bunny.msh", has_rivals=False, is_drop=True),
    Case("octopus-drop", "gaia_octopus_30K.1.node", has_rivals=False, is_drop=True),
    Case("box-1.4m", "box:66", has_rivals=False),
    Case("box-14m", "box:141", has_rivals=False),
    Case("spot-14m", "spot:-pq1.414a0.000000105", has_rivals=False, default_on=()),
)

# The shares of `model.disagreement` up to which a result counts.
SAME_PHYSICS = 0.01
OWN_PHYSICS = 0.5


@dataclass(frozen=True)
class Entry:
    name: str
    device: str
    module: str  # in rivals/
    options: dict[str, object]
    orderings: tuple[str, ...] = ORDERINGS
    tolerance: float = SAME_PHYSICS
    takes_cloth: bool = True

    @property
    def is_cuda(self) -> bool:
        return self.module == "cuda_scatter"


RIVALS = (
    Entry("cuda-scatter", "gpu", "cuda_scatter", {"wide_atomics": False}),
    Entry("cuda-scatter-16", "gpu", "cuda_scatter", {"wide_atomics": True}),
    Entry("taichi-cuda", "gpu", "taichi_scatter", {"arch": "cuda", "is_serial": False}),
    Entry("newton", "cpu", "newton_solid", {}, SERIAL_ORDERINGS, OWN_PHYSICS, takes_cloth=False),
    Entry("taichi-cpu", "cpu", "taichi_scatter", {"arch": "cpu", "is_serial": False}),
    Entry("taichi-cpu-serial", "cpu", "taichi_scatter", {"arch": "cpu", "is_serial": True}, SERIAL_ORDERINGS),
    Entry("mujoco-flex", "cpu", "mujoco_flex", {}, SERIAL_ORDERINGS, OWN_PHYSICS, takes_cloth=False),
)
