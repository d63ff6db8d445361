# A sheet falls over a ball, which then turns and wraps it into folds.
version: 1
duration: 3
bodies:
  - name: sheet
    sheet: {size: [0.8, 0.8], cells: [40, 40]}
    translate: [-0.4, 0.28, -0.4]
    material: cotton
colliders:
  - name: ball
    sphere: {centre: [0, 0.12, 0], radius: 0.12}
    friction: 1.5
    motion: [{time: 0.7}, {time: 3, rotate: [0, 500, 0]}]
  - {name: floor, plane: {point: [0, 0, 0], normal: [0, 1, 0]}, friction: 0.3}
