# A cotton cloth falls over a ball and spreads on the floor.
version: 1
duration: 2
bodies:
  - name: cloth
    sheet: {size: [0.6, 0.6], cells: [30, 30]}
    translate: [-0.3, 0.3, -0.3]
    material: cotton
colliders:
  - {name: ball, sphere: {centre: [0, 0.1, 0], radius: 0.1}, friction: 0.6}
  - {name: floor, plane: {point: [0, 0, 0], normal: [0, 1, 0]}}
