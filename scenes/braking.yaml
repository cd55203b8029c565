# An emergency stop from 25 m/s on ray-cast wheels. The tyres are evaluated 2000 times a second;
# the rest of the world runs at 60 Hz. Compare locked wheels with an anti-lock brake:
#   physsim sweep scenes/braking.yaml --vary anti_lock=0,1 --vary grip=0.3,0.6,1
name: braking
description: A car brakes to a stop, with or without an anti-lock controller.

params:
  speed: 25
  grip: 0.9
  anti_lock: 1
  pedal: 0        # the timeline presses it

world: {duration: 5}

bodies:
  - {name: road, type: static, shape: {type: plane}}
  - name: car
    position: [0, 0.65 - 300 * 9.81 / 35000, 0]    # settled on its springs
    velocity: [speed, 0, 0]
    mass: 1200
    shape: {type: box, size: [4.2, 0.6, 1.7]}

forces:
  - repeat: {front: 2, right: 2}
    name: wheel$(front)$(right)
    type: raycast_wheel
    body: car
    point: [2.6 * front - 1.3, 0, 1.5 * right - 0.75]
    radius: 0.3
    inertia: 1.2
    spin: speed / 0.3
    suspension: {length: 0.35, stiffness: 35000, damping: 3500}
    tire: {friction: grip, slip_stiffness: 70000, cornering_stiffness: 55000}
    # The controller lets go as this wheel's slip passes from -5% to -15%.
    brake_torque: pedal * 2500 * if(anti_lock, clamp(1.5 + 10 * wheel$(front)$(right).slip, 0, 1), 1)
    substep: 1/2000

timeline:
  - {at: 0.5, set: {pedal: 1}}

metrics:
  # Friction allows no less than v^2 / (2 grip g).
  distance:
    value: car.position.x - 0.5 * speed
    expect: {value: speed^2 / (2 * grip * 9.81), tolerance: 1}
  worst_slip: {value: wheel10.slip, reduce: min, to: 2}
  nose_dive: {value: wheel10.compression, reduce: max}

test: {every: 0}
