# A hinged counterweight swings the arm, the arm whips the sling, and the timeline lets go of the
# stone when it flies at the release angle. Find the best one:
#   physsim sweep scenes/trebuchet.yaml --vary "release=25 deg:55 deg:7"
name: trebuchet
description: A trebuchet releases its sling and throws a stone.

params:
  release: 42 deg
  counterweight: 600
  pivot: [0, 3, 0]
  along: [cos(45 deg), sin(45 deg), 0]    # the arm, from its tip to its short end
  tip: pivot - 4 * along
  hook: pivot + along

world: {timestep: 1/120, duration: 12}
solver: {type: direct}

bodies:
  - {name: ground, type: static, shape: {type: plane}, material: {friction: 0.1}}
  - {name: frame, type: static, position: [0, 1.5, -0.6], shape: {type: box, size: [0.2, 3, 0.2]}}
  - name: arm
    position: pivot - 1.5 * along
    orientation: {axis: [0, 0, 1], angle: 45 deg}
    mass: 30
    shape: {type: box, size: [5, 0.12, 0.12]}
    collision: false
  - name: weight
    position: hook - [0, 0.9, 0]
    mass: counterweight
    shape: {type: box, size: [0.7, 0.7, 0.7]}
    collision: false
  - {name: stone, position: [tip.x + 3.2, 0.1, 0], mass: 6, shape: {type: sphere, radius: 0.1}}

joints:
  - {name: axle, type: hinge, bodies: [world, arm], anchor: pivot, axis: [0, 0, 1]}
  - {name: hanger, type: hinge, bodies: [arm, weight], anchor: hook, axis: [0, 0, 1]}
  - name: sling
    type: distance
    bodies: [arm, stone]
    anchors: [tip, [tip.x + 3.2, 0.1, 0]]
    limits: [0, sqrt(3.2^2 + (tip.y - 0.1)^2)]

timeline:
  - when: stone.position.y > pivot.y and atan2(stone.velocity.y, stone.velocity.x) < release
    remove: sling
  - {when: stone.position.x > 10 and stone.position.y < 0.5, stop: true}

metrics:
  range: {value: stone.position.x, expect: {min: 150}}
  top_speed: {value: length(stone.velocity), reduce: max}
  sling_tension: {value: sling.tension, reduce: max}

test: {every: 0}
