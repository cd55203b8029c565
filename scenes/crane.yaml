name: crane
description: A crane lifts half a tonne on a light rope, slews, and sets it down again.

params: {load: 500, reach: 4, height: 6}

world: {duration: 14}

bodies:
  - {name: ground, type: static, shape: {type: plane}}
  - {name: mast, type: static, position: [0, height / 2, 0], shape: {type: box, size: [0.3, height, 0.3]}}
  - name: jib   # turns a quarter round, smoothly, from 3 s to 11 s
    type: kinematic
    position: [0, height + 0.15, 0]
    shape: {type: box, size: [reach + 1, 0.3, 0.3], position: [(reach - 1) / 2 + 0.2, 0, 0]}
    path:
      orientation:
        axis: [0, 1, 0]
        angle: "pi / 2 * (clamp((t - 3) / 8, 0, 1) - sin(2 * pi * clamp((t - 3) / 8, 0, 1)) / (2 * pi))"
    color: gold
  - {name: crate, position: [reach, 0.4, 0], shape: {type: box, size: [0.8, 0.8, 0.8]}, mass: load}

ropes:
  - name: cable
    from: [reach, height, 0]
    to: [reach, 0.8, 0]
    segments: 20
    mass: 2
    radius: 0.02
    solver_type: direct   # the crate weighs 5000 particles
    # A live length is a winch: up by 1.5 m in the first 3 s, and down again from 11 s.
    length: "height - 0.8 - 0.75 * (cos(pi * clamp((t - 11) / 3, 0, 1)) - cos(pi * min(t / 3, 1)))"
    pins: [{particle: 0, body: jib}, {name: hook, particle: -1, body: crate}]

metrics:
  lift: {value: crate.position.y - 0.4, reduce: max, expect: {value: 1.5, tolerance: 0.05}}
  hook_load:   # the hook holds the rope down with the crate's weight
    {value: -hook.force.y, reduce: mean, from: 3.1, to: 11, expect: {value: load * 9.81, tolerance: load / 20}}

test: {every: 0}
