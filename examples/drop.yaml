# Ring toss: a soft ring clips the top of a post, slithers down it and wobbles to rest.
version: 1
duration: 3
bodies:
  - name: ring
    mesh: ../meshes/ring.vtk
    rotate: [20, 0, -15]
    translate: [-0.13, 0.6, 0]
    velocity: [0.4, 0, 0]
    spin: [0, 180, 0]
    material: {young: 2.0e4, poisson: 0.45, density: 1000, viscosity: 20}
colliders:
  - {name: floor, plane: {point: [0, 0, 0], normal: [0, 1, 0]}, friction: 0.6}
  - {name: post, capsule: {from: [0, 0, 0], to: [0, 0.22, 0], radius: 0.03}, friction: 0.2}
