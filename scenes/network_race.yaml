name: network race
description: Three clients grab one puck in the same frame. The nearest wins, and the rest roll back.

# With `guarded: 0` nothing is refused, and the request that arrives last wins.
params: {guarded: 1}
world: {duration: 4}
network:
  clients: {near: {latency: 0.02}, middle: {latency: 0.08}, far: {latency: 0.15}}

bodies:
  - {name: floor, type: static, shape: {type: plane}}
  - name: puck
    position: [0, 0.05, 0]
    shape: {type: cylinder, radius: 0.25, length: 0.1}
    prevent_takeover: guarded

# Each pulls it another way, and believes in its own pull until the datastore answers.
timeline:
  - {at: 0.5, client: near, request_ownership: puck}
  - {at: 0.5, client: near, set: {bodies.puck.velocity: [4, 0, 0]}}
  - {at: 0.5, client: middle, request_ownership: puck}
  - {at: 0.5, client: middle, set: {bodies.puck.velocity: [-2, 0, 3.5]}}
  - {at: 0.5, client: far, request_ownership: puck}
  - {at: 0.5, client: far, set: {bodies.puck.velocity: [-2, 0, -3.5]}}

metrics:
  # It slides v^2 / (2 mu g), the winner's way.
  slide: {value: puck.position.x, expect: {value: 16 / 9.81, tolerance: 0.02}}
  far_was_misled_by: {value: -clients.far.puck.position.z, reduce: max}
  final_disagreement: {value: network.disagreement, expect: {max: 1e-9}}

test: {every: 0}
