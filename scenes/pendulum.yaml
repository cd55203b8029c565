# A first scene. Try:  physsim run scenes/pendulum.yaml --set "angle=120 deg"
name: pendulum
description: A bob on a hinge, with its peak load checked against mechanics.

# Any number below may be an expression in these, and --set or a sweep can replace them.
params: {length: 1, angle: 60 deg}

world: {duration: 5}

bodies:
  - name: bob
    position: [length * sin(angle), -length * cos(angle), 0]   # metres; y is up
    shape: {type: sphere, radius: 0.1}
    mass: 2

joints:
  - {name: pivot, type: hinge, bodies: [world, bob], anchor: [0, 0, 0], axis: [0, 0, 1]}

# A metric boils the run down to one number. If an `expect` fails, the exit status is 1.
metrics:
  peak_load:   # the weight, plus m v^2 / L at the bottom of the swing
    value: length(pivot.force)
    reduce: max
    expect: {value: 2 * 9.81 * (1 + 2 * (1 - cos(angle)) / (1 + 0.004 / length^2)), tolerance: 0.2}

test: {every: 0}
