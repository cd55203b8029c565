name: Dominoes
description: A row of dominoes falls along a bend. Each sleeps until the wave reaches it.

params:
  count: 30
  height: 0.08 # m
  spacing: 0.045 # m, along the row
  bend: 0.9 # m, the radius of the row

world:
  timestep: 1/120
  duration: 3
  sleep: {time: 0.1}

materials:
  plastic: {density: 1200, friction: 0.2}
  table: {friction: 0.9}

solver:
  # Both are sized for crates by default; these pieces are a centimetre thick.
  collision_tolerance: 0.003
  blocks:
    contact: {slop: 0.0001}

bodies:
  - {name: table, type: static, shape: {type: plane}, material: table}
  - repeat: {i: count}
    name: domino$(i)
    position: [bend * sin(i * spacing / bend), height / 2, bend * (1 - cos(i * spacing / bend))]
    orientation: {axis: [0, 1, 0], angle: -i * spacing / bend}
    shape: {type: box, size: [height / 8, height, height / 2]}
    material: plastic

timeline:
  # A flick near the top of the first one.
  - {at: 0.3, impulse: {body: domino0, linear: [0.003, 0, 0], point: [0, 0.9 * height, 0]}}

metrics:
  fallen:
    value: sum_of("domino*", self.position.y < 0.4 * height)
    expect: {value: count, tolerance: 0}
  # When the highest centre of mass has dropped: the last one is on its way down.
  wave_arrives:
    value: max_of("domino*", self.position.y) < 0.45 * height
    reduce: first_time
    expect: {min: 1, max: 2.8}

test: {every: 0}
