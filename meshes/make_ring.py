"""Writes ring.vtk: a solid torus about the y axis, in metres. Run `python3 meshes/make_ring.py > meshes/ring.vtk`.

A bar of cubes is rounded in section and bent until its ends meet. Each cube is five tets, mirrored from one cube to
the next so that their faces match.
"""

import math
from itertools import product

RING_RADIUS = 0.1
TUBE_RADIUS = 0.035
AROUND = 40  # even, so that the mirroring closes up
ACROSS = 5
ROUNDING = 0.42  # 0.5 is a true circle, whose corner cells would be slivers

Point = tuple[float, float, float]
Node = tuple[int, ...]


def position(around: int, out: int, up: int) -> Point:
    u, v = 2 * out / ACROSS - 1, 2 * up / ACROSS - 1
    radius = RING_RADIUS + TUBE_RADIUS * u * math.sqrt(1 - ROUNDING * v * v)
    angle = 2 * math.pi * around / AROUND
    return radius * math.cos(angle), TUBE_RADIUS * v * math.sqrt(1 - ROUNDING * u * u), radius * math.sin(angle)


def number(node: Node) -> int:
    return (node[0] % AROUND * (ACROSS + 1) + node[1]) * (ACROSS + 1) + node[2]


def cube_tets(cube: Node) -> list[list[Node]]:
    """The tet of the even corners, and one for each odd corner with its three neighbours."""
    corners = list(product(*((start, start + 1) for start in cube)))
    even = [corner for corner in corners if sum(corner) % 2 == 0]
    odd = [corner for corner in corners if sum(corner) % 2 == 1]
    return [even] + [[tip] + [corner for corner in even if math.dist(tip, corner) == 1] for tip in odd]


def oriented(tet: list[int], points: list[Point]) -> list[int]:
    a, b, c = ([points[corner][axis] - points[tet[0]][axis] for axis in range(3)] for corner in tet[1:])
    volume = sum(a[i] * (b[i - 2] * c[i - 1] - b[i - 1] * c[i - 2]) for i in range(3))
    return tet if volume > 0 else [tet[1], tet[0], *tet[2:]]


def main() -> None:
    points = [position(*node) for node in product(range(AROUND), range(ACROSS + 1), range(ACROSS + 1))]
    cubes = product(range(AROUND), range(ACROSS), range(ACROSS))
    tets = [oriented([number(node) for node in tet], points) for cube in cubes for tet in cube_tets(cube)]
    print("# vtk DataFile Version 2.0\nA solid ring, written by make_ring.py\nASCII\nDATASET UNSTRUCTURED_GRID")
    print("POINTS", len(points), "double")
    for point in points:
        print(*(f"{value:z.5f}" for value in point))
    print("CELLS", len(tets), 5 * len(tets))
    for tet in tets:
        print(4, *tet)
    print("CELL_TYPES", len(tets))
    print(*[10] * len(tets))


if __name__ == "__main__":
    main()
