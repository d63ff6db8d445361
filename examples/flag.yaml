# A silk flag on a pole, in a gusty breeze.
version: 1
duration: 3
wind: {velocity: [[0, [2, 0, 0]], [1, [6, 0, 1]]], gusts: 0.2}
bodies:
  - name: flag
    sheet: {size: [0.6, 0.4], cells: [36, 24]}
    rotate: [90, 0, 0]
    translate: [0.012, 1, 0]
    material: {preset: silk, drag: 0, damping: 0.5}
    pins:
      - {name: hoist, select: {box: [[0, 0, -1], [0.013, 2, 1]]}}
colliders:
  - {name: pole, capsule: {from: [0, 0.45, 0], to: [0, 1.02, 0], radius: 0.008}}
