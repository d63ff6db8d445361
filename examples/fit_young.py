"""Recovers Young's modulus from the measured sag of a cantilever: python3 fit_young.py [SAG_IN_METRES]

With no argument, the measurement is that of a simulated bar of 4 MPa.
"""

import sys

import numpy as np

import tetspring as ts

BAR = ts.Mesh.box((0.2, 0.02, 0.02), (40, 4, 4))
TIP = (0.2, 0.01, 0.01)


def cantilever(young: float) -> ts.Scene:
    scene = ts.Scene()
    bar = scene.add_body(BAR, ts.Material(young=young, poisson=0.4, density=1000))
    scene.add_pin(bar, ts.Select.box((-1, -1, -1), (0, 1, 1)))
    scene.add_probe(bar, TIP, name="tip")
    return scene


def sags(moduli: list[float]) -> list[float]:
    """One world for each modulus, all settled at once."""
    sim = ts.Simulation([cantilever(young) for young in moduli])
    sim.settle()
    return [TIP[1] - sim.probe("tip", world=world)[1] for world in range(len(moduli))]


measured = float(sys.argv[1]) if len(sys.argv) > 1 else sags([4e6])[0]
guess = 1e6
for _ in range(10):
    # The sag is nearly a power of the modulus, so a line through two points in logarithms is a good step.
    pair = [guess, 1.2 * guess]
    found = sags(pair)
    print(f"{guess:.5g} Pa sags {1e3 * found[0]:.4f} mm, and {1e3 * measured:.4f} mm was measured")
    if abs(found[0] / measured - 1) < 1e-3:
        break
    guess = float(np.exp(np.polyval(np.polyfit(np.log(found), np.log(pair), 1), np.log(measured))))
else:
    sys.exit("no modulus gives that sag")
print(f"Young's modulus is {guess:.5g} Pa")
