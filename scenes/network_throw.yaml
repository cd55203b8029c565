name: network throw
description: Ann throws a ball. Bob takes it over in flight and bats it back into a stack of crates.

params: {throw_speed: 6}
world: {duration: 7}
network: {clients: [ann, bob], latency: 0.05, jitter: 0.02, loss: 0.05}

bodies:
  - {name: floor, type: static, shape: {type: plane}}
  - name: ball
    position: [-3, 0.2, 0]
    shape: {type: sphere, radius: 0.2}
    material: {density: 300, rolling_friction: 0.03}
    color: orange
  # Nobody owns the crates until something owned hits them.
  - repeat: {i: 3}
    name: crate$(i)
    position: [-1, 0.2 + 0.4 * i, 1.5]
    shape: {type: box, size: [0.4, 0.4, 0.4]}
    material: {density: 50}

timeline:
  # A request takes effect at once, so Ann need not wait before she throws.
  - {at: 0.5, client: ann, request_ownership: ball}
  - {at: 0.5, client: ann, set: {bodies.ball.velocity: [throw_speed, 5, 0]}}
  # Bob acts on what he sees, which is a moment old. He aims at the middle crate, 0.5 s away.
  - {when: ball.position.x > 1.5, client: bob, request_ownership: ball}
  - when: ball.position.x > 1.5
    client: bob
    set: {bodies.ball.velocity: ["(crate1.position.x - ball.position.x) / 0.5",
                                 "(crate1.position.y - ball.position.y) / 0.5 + 9.81 * 0.25",
                                 "(crate1.position.z - ball.position.z) / 0.5"]}

metrics:
  bob_has_ball: {value: owner(ball) == "bob", reduce: first_time, expect: {min: 1.25, max: 1.7}}
  bob_has_crate: {value: owner(crate1) == "bob", reduce: max, expect: {min: 1}}
  worst_disagreement: {value: network.disagreement, reduce: max}
  final_disagreement: {value: network.disagreement, expect: {max: 1e-9}}

test: {every: 0}
