# physsim sweep network_latency.yaml --vary latency=0:0.3:7 --vary loss=0,0.1,0.3
name: network latency
description: A parcel is handed over as it slides, and must be stopped on a mark. How bad may the link be?

params: {latency: 0.15, loss: 0.1, seed: 1, mark: 2}
world: {duration: 5}
network: {clients: [sender, receiver], latency: latency, jitter: latency / 5, loss: loss, seed: seed}

bodies:
  - {name: floor, type: static, shape: {type: plane}, material: {friction: 0.1}}
  - name: parcel
    position: [0, 0.15, 0]
    shape: {type: box, size: [0.4, 0.3, 0.4]}
    material: {friction: 0.1}

timeline:
  - {at: 0.25, client: sender, request_ownership: parcel}
  - {at: 0.25, client: sender, set: {bodies.parcel.velocity: [3, 0, 0]}}
  - {when: parcel.position.x >= mark, client: receiver, request_ownership: parcel}
  - {when: parcel.position.x >= mark, client: receiver, set: {bodies.parcel.velocity: [0, 0, 0]}}

metrics:
  handed_over_at: {value: owner(parcel) == "receiver", reduce: first_time, expect: {max: 3}}
  miss: {value: parcel.position.x - mark, expect: {min: 0, max: 0.1}}
  # How far the sender saw it slide past the mark before it was pulled back.
  overshoot: {value: clients.sender.parcel.position.x - mark, reduce: max}
  final_disagreement: {value: network.disagreement, expect: {max: 1e-9}}
  bytes: network.bytes_sent

test: {every: 0}
