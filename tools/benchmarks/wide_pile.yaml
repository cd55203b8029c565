# The pile of pile.yaml at any size: side x side x 10 bodies.
params: {side: 32}
materials: {m: {friction: 0.6}}
bodies:
  - {type: static, shape: {type: plane}, material: m}
  - repeat: {wall: 4}
    type: static
    position: [(0.6 * side + 1) * cos(wall * pi / 2), 0, (0.6 * side + 1) * sin(wall * pi / 2)]
    shape: {type: plane, normal: [-cos(wall * pi / 2), 0, -sin(wall * pi / 2)]}
    material: m
  - &item
    repeat: {j: 10, k: side, i: side}
    if: (i + j + k) % 3 == 0
    position: [1.2 * (i - (side - 1) / 2) + 0.1 * (j % 2), 1 + 1.2 * j, 1.2 * (k - (side - 1) / 2) + 0.1 * (j % 2)]
    shape: {type: box, size: [1, 1, 1]}
    material: m
  - {<<: *item, if: (i + j + k) % 3 == 1, shape: {type: sphere, radius: 0.5}}
  - {<<: *item, if: (i + j + k) % 3 == 2, shape: {type: capsule, radius: 0.25, length: 0.5}}
