# What force substepping saves. Run it as it is, and again with --set rate=2000, which steps the
# whole world as often as the wheels.
name: car_in_crowd
description: A car drives down a lane between 500 loose bodies, on wheels evaluated at 2000 Hz.

params: {rate: 60}
world: {timestep: 1 / rate, duration: 3}
solver: {substeps: "if(rate > 60, 1, 4)"}
output: {every: 0}

bodies:
  - {name: ground, type: static, shape: {type: plane}}
  - {name: car, position: [0, 0.54, 0], mass: 1000, shape: {type: box, size: [4, 0.5, 1.8]}}
  - repeat: {i: 25, side: 2, row: 5, level: 2}
    position: [i, 0.3 + 0.6 * level, (2 * side - 1) * (2 + row)]
    orientation: {axis: [0, 1, 0], angle: random(i + 25 * row + 125 * level)}
    shape: {type: box, size: [0.5, 0.5, 0.5]}
    mass: 20

forces:
  - repeat: {front: 2, right: 2}
    type: raycast_wheel
    body: car
    point: [2.6 * front - 1.3, 0, 1.6 * right - 0.8]
    radius: 0.3
    suspension: {length: 0.3, stiffness: 40000, damping: 4000}
    drive_torque: 200
    substep: 1/2000

metrics:
  speed: {value: car.velocity.x, expect: {value: 3 * (800 / 0.3) / (1000 + 4 / 0.09), tolerance: 0.05}}
