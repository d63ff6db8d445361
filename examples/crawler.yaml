# An inchworm. A wave of contraction runs along its belly and shifts its weight, so one end slides while the other holds.
version: 1
duration: 3.2
bodies:
  - name: worm
    box: {size: [0.12, 0.012, 0.03], cells: [20, 2, 4]}
    material: {young: 1.0e5, poisson: 0.4, damping: 30, viscosity: 5}
    muscles:
      - name: front
        select: {box: [[0.06, -1, -1], [0.12, 0.006, 1]]}
        direction: [1, 0, 0]
        contraction: [[0, 0], [0.2, 0.25], [0.4, 0.25], [0.6, 0], [0.8, 0], [1, 0.25], [1.2, 0.25], [1.4, 0],
                      [1.6, 0], [1.8, 0.25], [2, 0.25], [2.2, 0], [2.4, 0], [2.6, 0.25], [2.8, 0.25], [3, 0]]
      - name: rear
        select: {box: [[0, -1, -1], [0.06, 0.006, 1]]}
        direction: [1, 0, 0]
        contraction: [[0.2, 0], [0.4, 0.25], [0.6, 0.25], [0.8, 0], [1, 0], [1.2, 0.25], [1.4, 0.25], [1.6, 0],
                      [1.8, 0], [2, 0.25], [2.2, 0.25], [2.4, 0], [2.6, 0], [2.8, 0.25], [3, 0.25], [3.2, 0]]
    probes:
      - {name: head, point: [0.12, 0.006, 0.015]}
colliders:
  - {name: floor, plane: {point: [0, 0, 0], normal: [0, 1, 0]}, friction: 0.8}
