# Twenty soft blocks tumble into a bowl.
version: 1
duration: 2
bodies:
  - {box: &block {size: [0.05, 0.05, 0.05], cells: [3, 3, 3]}, material: &jelly {young: 3.0e4, viscosity: 60, drag: 2},
     rotate: [0, 0, 0], translate: [0.050, 0.100, -0.025]}
  - {box: *block, material: *jelly, rotate: [37, 53, 0], translate: [-0.080, 0.134, 0.026]}
  - {box: *block, material: *jelly, rotate: [24, 46, 0], translate: [-0.018, 0.168, -0.100]}
  - {box: *block, material: *jelly, rotate: [11, 39, 0], translate: [0.021, 0.202, 0.035]}
  - {box: *block, material: *jelly, rotate: [48, 32, 0], translate: [-0.099, 0.236, -0.038]}
  - {box: *block, material: *jelly, rotate: [35, 25, 0], translate: [0.038, 0.270, -0.065]}
  - {box: *block, material: *jelly, rotate: [22, 18, 0], translate: [-0.044, 0.304, 0.047]}
  - {box: *block, material: *jelly, rotate: [9, 11, 0], translate: [-0.060, 0.338, -0.092]}
  - {box: *block, material: *jelly, rotate: [46, 4, 0], translate: [0.045, 0.372, 0.001]}
  - {box: *block, material: *jelly, rotate: [33, 57, 0], translate: [-0.094, 0.406, 0.004]}
  - {box: *block, material: *jelly, rotate: [20, 50, 0], translate: [0.007, 0.440, -0.093]}
  - {box: *block, material: *jelly, rotate: [7, 43, 0], translate: [-0.003, 0.474, 0.047]}
  - {box: *block, material: *jelly, rotate: [44, 36, 0], translate: [-0.090, 0.508, -0.063]}
  - {box: *block, material: *jelly, rotate: [31, 29, 0], translate: [0.048, 0.542, -0.041]}
  - {box: *block, material: *jelly, rotate: [18, 22, 0], translate: [-0.068, 0.576, 0.036]}
  - {box: *block, material: *jelly, rotate: [5, 15, 0], translate: [-0.035, 0.610, -0.099]}
  - {box: *block, material: *jelly, rotate: [42, 8, 0], translate: [0.032, 0.644, 0.023]}
  - {box: *block, material: *jelly, rotate: [29, 1, 0], translate: [-0.100, 0.678, -0.022]}
  - {box: *block, material: *jelly, rotate: [16, 54, 0], translate: [0.028, 0.712, -0.078]}
  - {box: *block, material: *jelly, rotate: [3, 47, 0], translate: [-0.029, 0.746, 0.050]}
colliders:
  - {name: bowl, mesh: ../meshes/bowl.obj, friction: 0.3}
  - {name: floor, plane: {point: [0, -0.002, 0], normal: [0, 1, 0]}}
