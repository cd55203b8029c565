# 16 clients and 500 boxes, all dropped by their owners. They are awake for the first 2 s, and the
# room is asleep from 10 s on. Time the two with --duration 2, and with --duration 10 against 30.
params: {clients: 16, count: 500}
world: {duration: 30}
network: {clients: clients, latency: 0.05, jitter: 0.01, loss: 0.02}
output: {every: 0}
bodies:
  - {type: static, shape: {type: plane}}
  - repeat: {i: count}
    position: [i % 25, 12 + 8 * random(i), floor(i / 25)]
    angular_velocity: [random(i + count), 0, random(i + 2 * count)]
    shape: {type: box, size: [0.4, 0.4, 0.4]}
    owner: client$(i % clients)
metrics:
  bytes_at_2: {value: network.bytes_sent, to: 2}
  bytes_at_10: {value: network.bytes_sent, to: 10}
  bytes_at_end: network.bytes_sent
