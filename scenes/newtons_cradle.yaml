name: Newton's cradle
description: Newton's cradle. As many balls fly out as were let go, and the rest stand still.

params:
  lifted: 1 # try --set lifted=2
  angle: 30 deg
  length: 0.3 # m, of each string
  radius: 0.02 # m

world: {timestep: 1/120, duration: 5}

solver:
  # The balls meet at 0.9 m/s, and by default nothing under 1 m/s bounces.
  restitution_threshold: 0.01

materials:
  steel: {density: 7800, restitution: 1, friction: 0}

bodies:
  - repeat: {i: 5}
    name: ball$(i)
    position:
      - 2 * radius * i - length * sin(angle * (i < lifted))
      - -length * cos(angle * (i < lifted))
      - 0
    shape: {type: sphere, radius: radius}
    material: steel

joints:
  - repeat: {i: 5}
    name: string$(i)
    type: distance
    bodies: [world, ball$(i)]
    local_anchors: [[2 * radius * i, 0, 0], [0, 0, 0]]

metrics:
  # The last ball rises as high as the first one started.
  rise:
    value: ball4.position.y + length
    reduce: max
    expect: {value: length * (1 - cos(angle)), tolerance: 0.0005}
  energy_drift:
    value: abs(energy.total / (9.81 * ball0.mass * length) + 5 - lifted * (1 - cos(angle)))
    reduce: max
    expect: {max: 0.002}

test: {every: 0}
