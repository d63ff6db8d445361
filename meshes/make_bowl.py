"""Prints bowl.obj: the lower part of a sphere, 0.3 m across and open at the top."""

from math import cos, pi, radians, sin

RADIUS, RINGS, SPOKES, RIM = 0.155, 8, 32, radians(80)

print("v 0 0 0")
for ring in range(1, RINGS + 1):
    across, height = RADIUS * sin(RIM * ring / RINGS), RADIUS * (1 - cos(RIM * ring / RINGS))
    for spoke in range(SPOKES):
        print(f"v {across * cos(2 * pi * spoke / SPOKES):.5f} {height:.5f} {across * sin(2 * pi * spoke / SPOKES):.5f}")
for spoke in range(SPOKES):
    own, beside = 2 + spoke, 2 + (spoke + 1) % SPOKES
    print("f 1", own, beside)
    for first in range(0, (RINGS - 1) * SPOKES, SPOKES):
        print("f", first + own, first + SPOKES + own, first + SPOKES + beside, first + beside)
