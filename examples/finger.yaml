# A silicone finger curls as its chambers fill. The log has the curve: air.pressure against tip.x and tip.y.
version: 1
duration: 1.2
bodies:
  - name: finger
    mesh: ../meshes/finger.vtk
    material: {young: 2.0e5, poisson: 0.45, density: 1100, damping: 40}
    regions:
      - {select: {box: [[-1, -1, -1], [1, 0.002, 1]]}, material: {young: 8.0e5, poisson: 0.3, density: 1100, damping: 40}}
    pins:
      - {name: root, select: {box: [[-1, -1, -1], [0, 1, 1]]}}
    pressure:
      - {name: air, select: cavities, pascals: [[0, 0], [1, 30000]]}
    probes:
      - {name: tip, point: [0.086, 0, 0.006]}
    self_collision: true
