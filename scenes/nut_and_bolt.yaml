# A loose nut spins down a bolt under its own weight. There is no joint: only the threads touch.
# Without friction, its weight's work goes into falling and spinning, as on a `screw` joint. With
#
#   physsim run scenes/nut_and_bolt.yaml --set friction=0.2
#
# the thread locks itself. Its facets cost the nut about 1.5% of its speed.
# tools/parts.py draws both parts.
name: nut_and_bolt
description: A nut runs down a bolt by contact alone.

params:
  friction: 0
  pitch: 0.008     # m
  gyration: 0.01325   # m: the nut's radius of gyration about its axis

world: {duration: 0.25}

materials:
  steel: {density: 7850, friction: friction}

bodies:
  - name: bolt
    type: static
    shape: {type: solid, file: parts/bolt.obj, scale: 0.001}
    material: steel
  - name: nut
    position: [0, 13 / 8 * pitch + 2e-5, 0]   # just above the bolt's thread
    shape: {type: solid, file: parts/nut.obj, scale: 0.001}
    material: steel
    color: gold

metrics:
  lead: {value: pi * (nut.position.y - 13 / 8 * pitch) / asin(nut.orientation.y),
         expect: {value: pitch, tolerance: 0.02 * pitch}}
  spin: {value: -nut.angular_velocity.y,
         expect: {value: "9.81 * 0.25 / (pitch / (2 * pi) + gyration^2 * 2 * pi / pitch)",
                  tolerance: 0.7}}

test: {every: 5}
