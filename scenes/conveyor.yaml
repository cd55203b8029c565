name: Conveyor
description: >-
  Parts ride a conveyor past a light barrier. A pusher sweeps the third one off the side, and the
  others drop into a bin.

params:
  speed: 0.5 # m/s, of the belt

world: {duration: 9}

materials:
  rubber: {friction: 0.9}
  steel: {friction: 0.1}

bodies:
  - {name: floor, type: static, position: [0, -0.5, 0], shape: {type: plane}}

  # The belt stays where it is; only its surface runs. The joint of the two sections is not felt.
  - repeat: {i: 2}
    name: belt$(i)
    type: static
    position: [1.5 * i + 0.75, -0.05, 0]
    shape: {type: box, size: [1.5, 0.1, 0.4]}
    surface_velocity: [speed, 0, 0]
    material: rubber

  # A sensor pushes nothing. It raises sensor_enter and sensor_exit, and `touching` reads it.
  - name: barrier
    type: static
    position: [1.5, 0.1, 0]
    shape: {type: box, size: [0.002, 0.2, 0.4], sensor: true}

  # One smooth stroke, out and back, centred on the time at which part2 passes.
  - name: pusher
    type: kinematic
    shape: {type: box, size: [0.3, 0.1, 0.04]}
    material: steel
    path:
      position: [2.2, 0.055, "-0.25 + 0.5 * cos(pi * clamp(t - 2 / speed - 0.15, -0.5, 0.5))^2"]

  - name: bin
    type: static
    position: [3.3, -0.4, 0]
    shapes:
      - {repeat: {s: 2}, type: box, size: [0.02, 0.2, 0.8], position: [0.8 * s - 0.4, 0, 0]}
      - {repeat: {s: 2}, type: box, size: [0.8, 0.2, 0.02], position: [0, 0, 0.8 * s - 0.4]}

  - {name: part0, position: [1.2, 0.05, 0], shape: {type: box, size: [0.15, 0.1, 0.1]}}
  - {name: part1, position: [0.7, 0.04, 0], shape: {type: cylinder, radius: 0.06, length: 0.08}}
  - {name: part2, position: [0.2, 0.05, 0], shape: {type: box, size: [0.1, 0.1, 0.1]}, color: red}

metrics:
  # Its front has 0.224 m to go, and it loses speed / (2 x friction x g) in getting up to speed.
  first_part_seen:
    value: touching(barrier, part0)
    reduce: first_time
    expect: {value: 0.224 / speed + speed / (2 * sqrt(0.9 * 0.5) * 9.81), tolerance: 0.02}
  in_bin:
    value: sum_of("part*", self.position.x > 2.9 and self.position.y < -0.2)
    expect: {value: 2, tolerance: 0}
  rejected: {value: part2.position.z, expect: {min: 0.25}}

test: {every: 0}
