# `gear` joints tie the hinges together; the teeth are only for the eye.
name: gearbox
description: A small motor lifts a heavy rack through two stages of reduction.

params: {motor_torque: 4, load: 30}   # it stalls below load * 9.81 * 0.05 / 6 = 2.45 N m
world: {duration: 4}
solver: {type: direct}

bodies:
  - name: input
    position: [0, 0, 0]
    shape: {type: gear, teeth: 12, radius: 0.06, thickness: 0.03}
    collision: false
  - name: layshaft
    position: [0.24, 0, 0]
    shapes:
      - {type: gear, teeth: 36, radius: 0.18, thickness: 0.03, orientation: {axis: [0, 0, 1], angle: 5 deg}}
      - {type: gear, teeth: 14, radius: 0.07, thickness: 0.03, position: [0, 0, 0.04]}
    collision: false
  - name: output
    position: [0.45, 0, 0.04]
    shapes:
      - {type: gear, teeth: 28, radius: 0.14, thickness: 0.03, orientation: {axis: [0, 0, 1], angle: 180 deg / 28}}
      - {type: gear, teeth: 10, radius: 0.05, thickness: 0.03, position: [0, 0, 0.04]}
    collision: false
  - {name: rack, position: [0.52, -0.3, 0.08], shape: {type: box, size: [0.03, 0.8, 0.03]}, mass: load, collision: false}

joints:
  - {name: motor, type: hinge, bodies: [world, input], axis: [0, 0, 1], motor: {speed: 18, max_torque: motor_torque}}
  - {name: lay_bearing, type: hinge, bodies: [world, layshaft], axis: [0, 0, 1]}
  - {name: out_bearing, type: hinge, bodies: [world, output], axis: [0, 0, 1]}
  - {name: guide, type: slider, bodies: [world, rack], axis: [0, 1, 0], limits: [0, 0.5]}
  - {name: first_stage, type: gear, joints: [motor, lay_bearing], ratio: -12/36}
  - {name: second_stage, type: gear, joints: [lay_bearing, out_bearing], ratio: -14/28}
  - {name: pinion, type: gear, joints: [out_bearing, guide], ratio: 0.05}   # m per rad

metrics:
  lifting_torque: {value: motor.motor_force, from: 1, to: 3, reduce: mean, expect: {value: load * 9.81 * 0.05 / 6, tolerance: 0.01}}
  lift: {value: guide.position, expect: {value: 0.5, tolerance: 1e-4}}

test: {every: 0}
