# A moving collider: a punch presses a block of foam to half its height and lifts off again.
# In log.csv, punch.fy is the force that it takes.
version: 1
duration: 3
bodies:
  - name: block
    box: {size: [0.16, 0.06, 0.16], cells: [12, 4, 12]}
    translate: [-0.08, 0, -0.08]
    material: foam
colliders:
  - {name: floor, plane: {point: [0, 0, 0], normal: [0, 1, 0]}}
  - name: punch
    box: {centre: [0, 0.09, 0], size: [0.095, 0.04, 0.3]}
    motion:
      - {time: 0}
      - {time: 1, translate: [0, -0.04, 0]}
      - {time: 1.5, translate: [0, -0.04, 0]}
      - {time: 2.5, translate: [0, 0, 0]}
