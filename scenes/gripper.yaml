# Two jaws close on a part and lift it by friction alone. Each presses with `squeeze` newtons, so
# they hold 2 x 0.5 x squeeze against a weight of 9.81 N. Direct contacts do not creep inside that
# limit, and slide just outside it:
#
#   physsim run scenes/gripper.yaml --set squeeze=9.5     # the part stays behind
name: gripper
description: A gripper lifts a 1 kg part by friction, with a few percent to spare.

params:
  squeeze: 10.5   # N
  lift: 0.1       # m

world: {duration: 5}
solver: {type: direct}

bodies:
  - {name: table, type: static, shape: {type: plane}}
  - {name: part, position: [0, 0.03, 0], shape: {type: box, size: [0.04, 0.06, 0.04]}, mass: 1}
  - {name: wrist, position: [0, 0.12, 0], shape: {type: box, size: [0.14, 0.02, 0.06]}, mass: 0.5}
  - repeat: {side: 2}
    name: jaw$(side)
    position: [0.1 * side - 0.05, 0.06, 0]
    shape: {type: box, size: [0.02, 0.1, 0.06]}
    mass: 0.1

joints:
  # Waits for a second, then rises smoothly for two.
  - name: hoist
    type: slider
    bodies: [world, wrist]
    axis: [0, 1, 0]
    motor: {position: "lift * (1 - cos(pi * clamp((t - 1) / 2, 0, 1))) / 2"}
  # A motor that cannot reach its speed presses with its greatest force.
  - repeat: {side: 2}
    name: finger$(side)
    type: slider
    bodies: [wrist, jaw$(side)]
    axis: [1 - 2 * side, 0, 0]
    motor: {speed: 0.05, max_force: squeeze}

metrics:
  slip: {value: hoist.position + 0.03 - part.position.y, expect: {value: 0, tolerance: 1e-5}}
  hoist_force: {value: hoist.motor_force, expect: {value: 1.7 * 9.81, tolerance: 0.01}}

test: {every: 0}
