# A car holds its speed over rough ground. Which dampers ride best, and which hold the road?
#   physsim sweep scenes/terrain_car.yaml --vary damping=500:6000:12
name: terrain_car
description: A car with cruise control crosses noisy terrain; sweep its dampers.

params:
  damping: 2500   # N s/m at each wheel
  speed: 12
  roughness: 0.08

world: {duration: 10}

bodies:
  - name: terrain
    type: static
    position: [65, 0, 0]
    shape:
      type: heightfield
      size: [150, 16]
      resolution: [151, 17]
      height: roughness * clamp((x + 60) / 5, 0, 1) * (noise(x / 3, z / 3) + 4 * noise(x / 15, 9))
  - name: car
    position: [0, 0.75 - 300 * 9.81 / 25000, 0]
    velocity: [speed, 0, 0]
    mass: 1200
    shape: {type: box, size: [4.2, 0.5, 1.7]}

forces:
  - repeat: {front: 2, right: 2}
    name: wheel$(front)$(right)
    type: raycast_wheel
    body: car
    point: [2.6 * front - 1.3, 0, 1.5 * right - 0.75]
    radius: 0.35
    inertia: 1.5
    spin: speed / 0.35
    suspension: {length: 0.4, stiffness: 25000, damping: damping}
    tire: {friction: 0.9, slip_stiffness: 60000, cornering_stiffness: 50000}
    drive_torque: 40 * (speed / 0.35 - wheel$(front)$(right).spin)
    steer: front * (0.02 * car.position.z + 0.02 * car.velocity.z)    # back to the centre line
    substep: 1/1000
  - {type: drag, body: car, quadratic: 0.4}

metrics:
  discomfort: {value: car.acceleration.y, reduce: rms, from: 1}
  load_variation: {value: wheel10.load / (300 * 9.81) - 1, reduce: rms, from: 1}
  off_line: {value: abs(car.position.z), reduce: max, expect: {max: 1}}
  mean_speed: {value: car.velocity.x, reduce: mean, expect: {value: speed, tolerance: 0.5}}

test: {every: 0}
