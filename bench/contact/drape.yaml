# What bench/contact/run times. It sets the cells and self_collision.
duration: 3
bodies:
  - name: sheet
    sheet: {size: [1, 1], cells: [256, 256]}
    translate: [-0.5, 0.5, -0.5]
    material: {young: 2.0e6, poisson: 0.3, density: 400, thickness: 0.0005}
colliders:
  - {name: ball, sphere: {centre: [0, 0.2, 0], radius: 0.2}}
  - {name: floor, plane: {normal: [0, 1, 0]}}
