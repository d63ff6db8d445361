# Three tendon-driven fingers on a rigid palm close on a rigid cup, and lift it. The log has the cup's pose in cup.y and
# cup.qw, each tendon's length, and the load on the wrist in wrist.fy and wrist.tz.
version: 1
duration: 2
bodies:
  - name: palm
    rigid: true
    box: {size: [0.12, 0.01, 0.12], cells: [1, 1, 1]}
    translate: [-0.06, 0.105, -0.06]
    pins:
      - name: wrist
        select: {box: [[-1, 0.114, -1], [1, 1, 1]]}
        motion: [{time: 0.6}, {time: 1.6, translate: [0, 0.08, 0], rotate: [0, 45, 0]}]
  - name: thumb
    box: &finger {size: [0.018, 0.08, 0.02], cells: [2, 10, 2]}
    translate: [0.038, 0.025, -0.01]
    material: &rubber {young: 1.0e5, poisson: 0.4, damping: 40, viscosity: 15}
    friction: 1.2
    tendons:
      - name: thumb_flexor
        path: [[0.04, 0.105, 0], [0.04, 0.085, 0], [0.04, 0.065, 0],
               [0.04, 0.045, 0], [0.04, 0.025, 0]]
        tension: &grip [[0, 0], [0.5, 2.4]]
  - name: index
    box: *finger
    rotate: [0, 120, 0]
    translate: [-0.02766, 0.025, -0.02791]
    material: *rubber
    friction: 1.2
    tendons:
      - name: index_flexor
        path: [[-0.02, 0.105, -0.03464], [-0.02, 0.085, -0.03464], [-0.02, 0.065, -0.03464],
               [-0.02, 0.045, -0.03464], [-0.02, 0.025, -0.03464]]
        tension: *grip
  - name: middle
    box: *finger
    rotate: [0, 240, 0]
    translate: [-0.01034, 0.025, 0.03791]
    material: *rubber
    friction: 1.2
    tendons:
      - name: middle_flexor
        path: [[-0.02, 0.105, 0.03464], [-0.02, 0.085, 0.03464], [-0.02, 0.065, 0.03464],
               [-0.02, 0.045, 0.03464], [-0.02, 0.025, 0.03464]]
        tension: *grip
  - name: cup
    mesh: ../meshes/cup.obj
    rigid: true
    mass: 0.05
    friction: 0.8
    material: {drag: 5}  # nothing else damps a rigid body, so it would sway in the fingers for long
attachments:
  - {name: thumb_root, from: thumb, select: &top {box: [[-1, 0.104, -1], [1, 1, 1]]}, to: palm}
  - {name: index_root, from: index, select: *top, to: palm}
  - {name: middle_root, from: middle, select: *top, to: palm}
colliders:
  - {name: table, plane: {point: [0, 0, 0], normal: [0, 1, 0]}}
