"""Prints finger.vtk: a pneumatic finger along x, 86 mm long, with eight chambers on a solid sole and a channel
through them. It is made of 2 mm cubes of five tets each, mirrored from one cube to the next so that their faces match.
"""

from itertools import product

CELL = 0.002
PITCH, CHAMBERS, HEIGHT, WIDTH = 5, 8, 7, 6  # in cells
LENGTH = PITCH * CHAMBERS + 3
FIVE_TETS = ("000 101 110 011", "100 110 000 101", "010 000 110 011", "001 101 000 011", "111 110 101 011")


def is_solid(x: int, y: int, z: int) -> bool:
    phase = (x - 2) % PITCH if 2 <= x < LENGTH - 2 else None  # a wall, two of air, a wall, a gap
    is_chamber = phase in (1, 2) and 2 <= y < HEIGHT - 1 and 1 <= z < WIDTH - 1
    is_channel = 3 <= x < LENGTH - 3 and y == 2 and 2 <= z < WIDTH - 2
    is_gap = phase == PITCH - 1 and y > 3
    return not (is_chamber or is_channel or is_gap)


numbers: dict[tuple[int, ...], int] = {}
tets = []
for cube in product(range(LENGTH), range(HEIGHT), range(WIDTH)):
    for tet in FIVE_TETS if is_solid(*cube) else ():
        nodes = [tuple(at + (int(bit) ^ at % 2) for at, bit in zip(cube, bits, strict=True)) for bits in tet.split()]
        if sum(cube) % 2:  # a mirror turns a tet inside out
            nodes[:2] = nodes[1::-1]
        tets.append([numbers.setdefault(node, len(numbers)) for node in nodes])

print("# vtk DataFile Version 2.0\nA pneumatic finger\nASCII\nDATASET UNSTRUCTURED_GRID")
print(f"POINTS {len(numbers)} double")
for node in numbers:
    print(*(f"{CELL * at:g}" for at in node))
print(f"CELLS {len(tets)} {5 * len(tets)}")
for corners in tets:
    print(4, *corners)
print(f"CELL_TYPES {len(tets)}")
print(*[10] * len(tets))
