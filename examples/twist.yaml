# A moving pin: a bar is stretched by a fifth, then wrung through one full turn.
# In log.csv, grip.fx is the tension.
version: 1
duration: 3
bodies:
  - name: bar
    box: {size: [0.2, 0.04, 0.04], cells: [20, 4, 4]}
    material: {young: 1.0e5, poisson: 0.45, density: 1100}
    pins:
      - {name: root, select: {box: [[-1, -1, -1], [0.001, 1, 1]]}}
      - name: grip
        select: {box: [[0.199, -1, -1], [1, 1, 1]]}
        motion:
          - {time: 0}
          - {time: 0.5, translate: [0.04, 0, 0]}
          - {time: 2.5, translate: [0.04, 0, 0], rotate: [360, 0, 0]}
