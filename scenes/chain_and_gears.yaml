# A motor turns two gears. A chain hooked to the first hoists a load, rides over the teeth, is
# drawn in between the gears and jams them. The joints are direct, so the chain cannot stretch;
# the contacts are iterative, and still feel all the mass that the joints tie together.
#
#   physsim run scenes/chain_and_gears.yaml -o jam.jsonl
#   physsim run scenes/chain_and_gears.yaml --set 'bodies.link*.collision=false'    # no jam
name: chain_and_gears
description: Two gears draw in a loaded chain of 60 links and jam on it.

params:
  teeth: 16
  radius: 0.3       # of the pitch circles, m
  links: 60
  pitch: 0.04       # the length of a link, m
  link_mass: 0.05   # kg
  load_mass: 15     # kg: 300 links
  torque: 120       # the most that the motor gives, N m
  hook: -2 * radius - 0.05   # x of the hook, just clear of the teeth

world: {duration: 4}

solver:
  blocks:
    hinge: {solver_type: direct}

materials:
  steel: {friction: 0.3}

bodies:
  - name: driver
    position: [-radius, 0, 0]
    shape: {type: gear, teeth: teeth, radius: radius, thickness: 0.1}
    mass: 8
    material: steel
  # Turned by half a tooth, so that the driver's first tooth sits in a gap.
  - name: follower
    position: [radius, 0, 0]
    orientation: {axis: [0, 0, 1], angle: pi / teeth}
    shape: {type: gear, teeth: teeth, radius: radius, thickness: 0.1}
    mass: 8
    material: steel
  - repeat: {i: links}
    name: link$(i)
    position: [hook, -(i + 0.5) * pitch, 0]
    shape: {type: capsule, radius: 0.012, length: pitch - 0.012}
    mass: link_mass
    material: steel
  - name: load
    position: [hook, -links * pitch - 0.1, 0]
    shape: {type: box, size: [0.2, 0.2, 0.2]}
    mass: load_mass

joints:
  - name: drive
    type: hinge
    bodies: [world, driver]
    axis: [0, 0, 1]
    motor: {speed: "-1.5 * min(1, 2 * t)", max_torque: torque}
  - {name: idler, type: hinge, bodies: [world, follower], axis: [0, 0, 1]}
  - {name: link_pin0, type: hinge, bodies: [driver, link0], anchor: [hook, 0, 0], axis: [0, 0, 1]}
  - repeat: {i: links - 1}
    name: link_pin$(i + 1)
    type: hinge
    bodies: [link$(i), link$(i + 1)]
    anchor: [hook, -(i + 1) * pitch, 0]
    axis: [0, 0, 1]
  - name: link_pin$(links)
    type: hinge
    bodies: [link$(links - 1), load]
    anchor: [hook, -links * pitch, 0]
    axis: [0, 0, 1]

metrics:
  turned: -drive.position   # rad
  final_speed: {value: abs(drive.speed), reduce: mean, from: 3}
  final_torque: {value: -drive.motor_force, expect: {max: torque + 0.001}}
  widest_gap: {value: 'max_of("link_pin*", self.error)', reduce: max, expect: {max: 1e-4}}

test: {every: 0}
