# Regions and loads: a stiff arm with a soft joint is pulled down at its tip, then let go.
# In log.csv, root.fy is the arm's weight plus the load.
version: 1
duration: 3
bodies:
  - name: arm
    box: {size: [0.16, 0.03, 0.03], cells: [16, 3, 3]}
    material: {young: 2.0e6, poisson: 0.3, density: 500}
    regions:
      - select: {box: [[0.039, -1, -1], [0.071, 1, 1]]}
        material: {young: 1.0e5, poisson: 0.4, density: 500}
    pins:
      - {name: root, select: {box: [[-1, -1, -1], [0.001, 1, 1]]}}
    loads:
      - select: {box: [[0.159, -1, -1], [1, 1, 1]]}
        force: [[0, [0, 0, 0]], [1, [0, -1.5, 0]], [1.5, [0, -1.5, 0]], [1.52, [0, 0, 0]]]
