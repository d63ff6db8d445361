# The other files here came from: tetspring run scene.yaml -o . --format none --duration 0.1
version: 1
duration: 0.2
fps: 20
solver: {step: 2.0e-4}
bodies:
  - name: block
    box: {size: [0.1, 0.1, 0.1], cells: [1, 1, 1]}
    velocity: [1, 0, 0]
    material: {young: 1.0e5, poisson: 0.4, density: 1000, damping: 20, viscosity: 10}
    pins:
      - {name: rail, select: {vertices: [0]}, axes: z, motion: [{time: 0}, {time: 1, translate: [0, 0, 0.001]}]}
    loads:
      - {force: [0.1, 0, 0]}
    pressure:
      - {pascals: [[0, 0], [1, 500]]}
  - name: lid
    sheet: {size: [0.04, 0.04], cells: [1, 1]}
    translate: [0.03, 0.103, 0.03]
    velocity: [1, 0, 0]
    friction: 1
colliders:
  - {name: floor, plane: {point: [0, 0, 0], normal: [0, 1, 0]}, friction: 0.3}
