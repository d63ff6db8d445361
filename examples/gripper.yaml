# Two rubber pads close on a block, lift it and hold it. The log has their grip in left.block.fx.
version: 1
duration: 2
bodies:
  - name: left
    box: &pad {size: [0.015, 0.04, 0.04], cells: [2, 4, 4]}
    translate: [-0.045, 0.007, -0.02]
    material: &rubber {young: 2.0e5, poisson: 0.45, viscosity: 5}
    friction: 1
    pins:
      - name: left_jaw
        select: {box: [[-1, -1, -1], [-0.044, 1, 1]]}
        motion: [{time: 0}, {time: 0.5, translate: [0.006, 0, 0]}, {time: 1.2, translate: [0.006, 0.06, 0]}]
  - name: right
    box: *pad
    translate: [0.03, 0.007, -0.02]
    material: *rubber
    friction: 1
    pins:
      - name: right_jaw
        select: {box: [[0.044, -1, -1], [1, 1, 1]]}
        motion: [{time: 0}, {time: 0.5, translate: [-0.006, 0, 0]}, {time: 1.2, translate: [-0.006, 0.06, 0]}]
  - name: block
    box: {size: [0.05, 0.05, 0.05], cells: [5, 5, 5]}
    translate: [-0.025, 0, -0.025]
    material: {young: 5.0e4, viscosity: 2}
colliders:
  - {name: floor, plane: {point: [0, 0, 0], normal: [0, 1, 0]}}
