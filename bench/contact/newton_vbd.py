"""drape.yaml in NVIDIA Newton's SolverVBD on the CPU: newton_vbd.py SHEET.obj FRAMES SECONDS

It writes every frame's positions to FRAMES. The substeps, iterations and contact stiffness are those of Newton's own
example of twisted cloth.
"""

import json
import sys
import time
from pathlib import Path

import newton
import numpy as np
import warp

FPS, SUBSTEPS, ITERATIONS = 60, 10, 4
YOUNG, POISSON, DENSITY, THICKNESS, RADIUS = 2e6, 0.3, 400, 0.0005, 0.2

rows = [line.split() for line in Path(sys.argv[1]).read_text().splitlines()]
points = np.array([row[1:4] for row in rows if row[:1] == ["v"]], float)
faces = np.array([[corner.partition("/")[0] for corner in row[1:4]] for row in rows if row[:1] == ["f"]], int) - 1
cell = 1 / (len(points) ** 0.5 - 1)

warp.set_device("cpu")
builder = newton.ModelBuilder(up_axis="Y", gravity=(0, -9.81, 0))
builder.add_cloth_mesh(
    pos=warp.vec3(),
    rot=warp.quat_identity(),
    scale=1.0,
    vel=warp.vec3(),
    vertices=[warp.vec3(*point) for point in points],
    indices=faces.ravel().tolist(),
    density=DENSITY * THICKNESS,
    tri_ke=YOUNG * THICKNESS / (2 * (1 + POISSON)),
    tri_ka=YOUNG * THICKNESS * POISSON / (1 - POISSON**2),
    tri_kd=2e-4,
    edge_ke=YOUNG * THICKNESS**3 / (12 * (1 - POISSON**2)) * 3 / cell,
    edge_kd=1e-5,
    particle_radius=0.05 * cell,
)
surface = newton.ModelBuilder.ShapeConfig(ke=1e3, kd=0.1, mu=0.5)
builder.add_shape_sphere(-1, xform=warp.transform((0, RADIUS, 0), warp.quat_identity()), radius=RADIUS, cfg=surface)
builder.add_ground_plane(cfg=surface)
builder.color(include_bending=True)
model = builder.finalize()
model.soft_contact_ke, model.soft_contact_kd, model.soft_contact_mu = 1e3, 0.1, 0.5
solver = newton.solvers.SolverVBD(
    model,
    iterations=ITERATIONS,
    particle_enable_self_contact=True,
    particle_self_contact_margin=0.1 * cell,
    particle_self_contact_gap=0.3 * cell,
)
pipeline = newton.CollisionPipeline(model, soft_contact_gap=3 / FPS)  # for speeds up to 3 m/s
states, control, contacts = [model.state(), model.state()], model.control(), pipeline.contacts()

times = []
with open(sys.argv[2], "wb") as frames:
    for _ in range(round(float(sys.argv[3]) * FPS)):
        start = time.perf_counter()
        pipeline.collide(states[0], contacts)
        solver.rebuild_bvh(states[0])
        for _ in range(SUBSTEPS):
            states[0].clear_forces()
            solver.step(*states, control, contacts, 1 / FPS / SUBSTEPS)
            states.reverse()
        times.append(time.perf_counter() - start)
        np.array(states[0].particle_q.numpy(), np.float64).tofile(frames)
mean = float(np.mean(times[1:]))  # the first frame compiles kernels
print(json.dumps({"pace": mean * FPS, "step_us": 1e6 * mean / SUBSTEPS, "steps": len(times) * SUBSTEPS, "retries": 0}))
