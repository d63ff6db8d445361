version: 1
fps: 40
gravity: [-100, -200, -50]
bodies:
  - name: block
    box: {size: [0.1, 0.1, 0.1], cells: [2, 2, 2]}
    translate: [0.002, 0.004, 0.003]
    velocity: [-6, -10, -4]
    material: {young: 1.0e5, viscosity: 5, damping: 50}
  - name: sheet
    sheet: {size: [0.2, 0.2], cells: [2, 2]}
    translate: [1, 1, 1]
    material: {young: 1.0e4, density: 500}
    pins:
      - name: hand
        select: {vertices: [0, 1]}
        motion: [{time: 0}, {time: 0.06, translate: [0, 0.01, 0], rotate: [10, 0, 0]}]
    loads:
      - {select: {vertices: [8]}, force: [[0, [0, 0, 0]], [1, [0, 0.1, 0]]]}
  - name: lid
    sheet: {size: [0.05, 0.05], cells: [2, 2]}
    translate: [0.02, 0.115, 0.03]
    velocity: [-6, -10, -4]
    contact_thickness: 0.015
    material: {young: 1.0e4, density: 500}
    muscles: [{direction: [1, 0, 0], contraction: [[0, 0], [0.04, 0.1]]}]
    probes: [{point: [0.02, 0.115, 0.03]}]
colliders:
  - {name: floor, plane: {normal: [0, 1, 0]}}
  - {name: left, plane: {normal: [1, 0, 0]}}
  - {name: back, plane: {normal: [0, 0, 1]}, motion: [{time: 0}, {time: 1, translate: [0, 0, 0.1]}]}
