"""The whole scenes that bench/scenes times, and the inputs that they are made of."""

import json
import re
import subprocess
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any, Literal

import meshes
from cases import CASES
from skirt import WAIST_HEIGHT, skirt_obj

EXAMPLES = Path(__file__).resolve().parents[1] / "examples"
STEP_CASES = {case.name: case for case in CASES}
WORLDS = STEP_CASES["worlds-4096"]
FLOOR = {"name": "floor", "plane": {"normal": [0, 1, 0]}}
PROFILE = "profile"  # in place of a case to compare with: the step that `tetspring profile` gives


@dataclass(frozen=True)
class Setting:
    program: Path
    package: Path  # the folder that holds the Python package
    meshes: Path
    made: Path
    scratch: Path

    def ask(self, *words: object) -> str:
        """Runs the program to its end, and gives what it printed."""
        return subprocess.run([self.program, *map(str, words)], capture_output=True, text=True, check=True).stdout

    def public_mesh(self, name: str) -> str:
        return str((self.meshes / name).resolve(strict=True))


# A scene file or a bare mesh, or else the contents of a scene file.
Input = Path | dict[str, Any]


@dataclass(frozen=True)
class SceneCase:
    name: str
    make: Callable[[Setting], Input]
    options: tuple[str, ...] = ()  # of the command
    way: Literal["run", "sweep", "worlds", "control"] = "run"
    worlds: int = 1
    against: str = ""  # the earlier case whose cost of a step this one's is divided by
    compares_wall: bool = False  # and not the cost of a step, since the two differ in their steps
    is_large: bool = False  # and so a default on a GPU only


def example(name: str) -> Callable[[Setting], Input]:
    return lambda _: EXAMPLES / f"{name}.yaml"


def spot(setting: Setting) -> Input:
    def save_off(surface: Path, off: Path) -> None:
        """With the nine digits that bench/run gives TetGen, whose mesh depends on the last of them."""
        setting.ask("mesh", surface, "-o", off)
        off.write_text(re.sub(r"\S*\.\S+", lambda number: f"{float(number[0]):.9g}", off.read_text()))

    flags = STEP_CASES["spot-140k"].mesh.partition(":")[2]
    setting.made.mkdir(parents=True, exist_ok=True)
    return meshes.fill(save_off, Path(setting.public_mesh("gc_spot.ply")), flags, setting.made)


def scaled_to(length: float, mesh: str, setting: Setting) -> tuple[float, list[float], list[float]]:
    """The scale that gives a mesh's longest side this length, and the lower and upper corner of its bounds then."""
    facts = json.loads(setting.ask("info", mesh, "--json"))
    scale = length / max(facts["size"])
    return scale, [scale * x for x in facts["lower"]], [scale * x for x in facts["upper"]]


def cube_of_worlds(setting: Setting) -> Input:
    """The body of bench/run's `worlds-4096`. scene_worlds.py gives it its velocities."""
    mesh = setting.public_mesh(WORLDS.mesh)
    scale, lower, upper = scaled_to(0.3, mesh, setting)
    translate = [-(lower[0] + upper[0]) / 2, -lower[1], -(lower[2] + upper[2]) / 2]
    body = {"mesh": mesh, "scale": scale, "translate": translate, "collide": False, "material": {"viscosity": 0.5}}
    return {"bodies": [body], "colliders": [FLOOR]}


def cube_of_sweeps(setting: Setting) -> Input:
    body = {"name": "cube", "mesh": setting.public_mesh(WORLDS.mesh), "scale": 0.3, "translate": [0, 0.15, 0]}
    moving = {"velocity": [0.1, -0.2, 0], "material": {"viscosity": 0.5}}
    return {"duration": 1, "solver": {"step": 2e-4}, "bodies": [body | moving], "colliders": [FLOOR]}


def small_cube(_: Setting) -> Input:
    return {"bodies": [{"name": "cube", "box": {"size": [0.1] * 3, "cells": [8] * 3}}], "colliders": [FLOOR]}


def pile(side: int, has_contact: bool, setting: Setting) -> Input:
    mesh = setting.public_mesh("ipc_bunny.msh")
    scale, lower, _ = scaled_to(0.15, mesh, setting)
    bodies = []
    for layer, row, column in product(range(side), repeat=3):
        corner = (0.17 * column + 0.02 * layer, 0.02 + 0.17 * layer, 0.17 * row + 0.01 * layer)
        translate = [wanted - present for wanted, present in zip(corner, lower, strict=True)]
        bodies.append({"mesh": mesh, "scale": scale, "translate": translate, "collide": has_contact})
    return {"duration": 1.5, "bodies": bodies, "colliders": [FLOOR]}


def drape(cells: int, has_contact: bool, _: Setting) -> Input:
    cloth = {"name": "cloth", "sheet": {"size": [1, 1], "cells": [cells, cells]}, "translate": [-0.5, 0.6, -0.5]}
    ball = {"name": "ball", "sphere": {"centre": [0, 0.3, 0], "radius": 0.25}}
    return {"bodies": [cloth | {"material": "cotton", "self_collision": has_contact}], "colliders": [ball]}


def skirt(triangles: int, setting: Setting) -> Input:
    """Five loops of a walk."""
    man = {"name": "man", "mesh": setting.public_mesh("../characters/cesium_man.gltf"), "animation": {"loop": True}}
    setting.made.mkdir(parents=True, exist_ok=True)
    mesh = setting.made / f"skirt-{triangles}.obj"
    mesh.write_text(skirt_obj(triangles))
    waist = {"select": {"box": [[-1, WAIST_HEIGHT - 0.001, -1], [1, 2, 1]]}, "follow": "man", "stiffness": 100}
    cloth = {"name": "skirt", "mesh": str(mesh.resolve()), "rest": "uv", "material": "woven_cotton", "pins": [waist]}
    return {"duration": 10, "preroll": 0.5, "bodies": [cloth], "colliders": [man | {"friction": 0.3}]}


def tendon_finger(is_driven: bool, _: Setting) -> Input:
    """Bare, or with a tendon and a rigid tip."""
    root, end = ({"box": [[x - 1e-4, -1, -1], [x + 1e-4, 1, 1]]} for x in (0, 0.1))
    box = {"size": [0.1, 0.016, 0.016], "cells": [25, 4, 4]}
    finger = {"name": "finger", "box": box, "material": "silicone", "pins": [{"select": root}]}
    if not is_driven:
        return {"duration": 1, "bodies": [finger]}
    tendon = {"path": [[0.01 * i, 0.003, 0.008] for i in range(11)], "tension": [[0, 0], [1, 3]]}
    tip = {"name": "tip", "rigid": True, "box": {"size": [0.016] * 3, "cells": [1] * 3}, "translate": [0.1, 0, 0]}
    bodies = [finger | {"tendons": [tendon], "collide": False}, tip]
    return {"duration": 1, "bodies": bodies, "attachments": [{"from": "finger", "select": end, "to": "tip"}]}


def overrides(*assignments: str) -> tuple[str, ...]:
    return tuple(word for assignment in assignments for word in ("--set", assignment))


def vary(key: str, values: range) -> tuple[str, ...]:
    return "--vary", f"bodies.0.material.{key}={','.join(map(str, values))}"


def of_both_elements(case: SceneCase, bodies: int) -> Iterator[SceneCase]:
    linear, smoothed = (
        replace(
            case, name=f"{case.name}-{kind}", options=overrides(*(f"bodies.{i}.element={kind}" for i in range(bodies)))
        )
        for kind in ("linear", "smoothed")
    )
    yield linear
    yield replace(smoothed, against=linear.name, compares_wall=True)


def list_cases() -> Iterator[SceneCase]:
    for path in sorted(EXAMPLES.glob("*.yaml")):
        yield SceneCase(path.stem, example(path.stem))

    linear = overrides("bodies.0.element=linear")
    yield SceneCase("crawler-linear", example("crawler"), linear)

    no_contact = overrides("bodies.0.self_collision=false")
    for name, drive in ("finger", "bodies.0.pressure"), ("flag", "wind"):
        yield SceneCase(f"{name}-passive", example(name), no_contact + overrides(f"{drive}=null"))
        yield SceneCase(f"{name}-no-contact", example(name), no_contact, against=f"{name}-passive")

    yield SceneCase("tendon-finger-bare", partial(tendon_finger, False))
    yield SceneCase("tendon-finger", partial(tendon_finger, True), against="tendon-finger-bare")

    for name, formats in ("cube", ()), ("cube-no-frames", ("--format", "none")):
        yield SceneCase(f"{name}-1fps", small_cube, ("--fps", "1", *formats))
        yield SceneCase(f"{name}-240fps", small_cube, ("--fps", "240", *formats), against=f"{name}-1fps")

    large = partial(SceneCase, is_large=True)
    yield large("spot-140k-drop", spot, against=PROFILE)

    undamped = overrides("bodies.0.material.damping=0")
    for name, damping in ("worlds-4096", undamped), ("worlds-4096-damped", ()):
        worlds = partial(large, make=cube_of_worlds, way="worlds", worlds=WORLDS.worlds)
        yield worlds(f"{name}-1fps", options=damping + overrides("fps=1"))
        yield worlds(f"{name}-60fps", options=damping, against=f"{name}-1fps")

    variants = vary("young", range(50_000, 114_000, 1000)) + vary("density", range(1000, 1640, 10))
    yield large("sweep-4096-plain", cube_of_sweeps, (*variants, "--fps", "1", *undamped), "sweep", 4096)
    yield large("sweep-4096-usual", cube_of_sweeps, variants, "sweep", 4096)
    yield large("crawlers-4096", example("crawler"), (), "control", 4096)
    yield large("crawlers-4096-linear", example("crawler"), linear, "control", 4096)

    piles = [(f"pile-{side**3}", partial(pile, side)) for side in (2, 4)]
    for name, make in piles + [(f"drape-{cells}", partial(drape, cells)) for cells in (128, 256, 512)]:
        yield large(f"{name}-no-contact", partial(make, False))
        yield large(name, partial(make, True), against=f"{name}-no-contact")
    yield large("drape-264", partial(drape, 264, True), against="drape-256")
    yield large("pile-512", partial(pile, 8, True), ("--format", "none"), against="pile-64")
    yield large("skirt-20k", partial(skirt, 20_000))

    yield from of_both_elements(SceneCase("drop", example("drop")), 1)
    yield from of_both_elements(large("spot-140k-drop", spot), 1)
    for side in 2, 4:
        yield from of_both_elements(large(f"pile-{side**3}", partial(pile, side, True)), side**3)


SCENE_CASES = tuple(list_cases())


def choose(patterns: str) -> list[SceneCase]:
    """Those that a comma-separated list of names or globs matches, in their usual order."""
    chosen: set[str] = set()
    for pattern in patterns.split(","):
        matched = {case.name for case in SCENE_CASES if fnmatchcase(case.name, pattern)}
        if not matched:
            raise ValueError(f"{pattern!r} matches none of {', '.join(case.name for case in SCENE_CASES)}")
        chosen |= matched
    return [case for case in SCENE_CASES if case.name in chosen]
