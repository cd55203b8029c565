name: stitched_panels
description: Three panels are stitched into a hammock for a ball, until a seam is pulled.

params: {n: 11}

world: {duration: 4}

bodies:
  - {name: floor, type: static, position: [0, -1.5, 0], shape: {type: plane}}
  - {name: ball, position: [1.5, 0.3, 0.5], shape: {type: sphere, radius: 0.2}, mass: 1, linear_damping: 1}

# In each panel, particles 0 to n - 1 are the left edge, and the last n the right edge.
x-panel: &panel
  {u: [0, 0, 1], v: [1, 0, 0], resolution: [n, n], mass: 0.5, stretch_stiffness: 100, damping: 2}
cloths:
  - {<<: *panel, name: left, corner: [0, 0, 0], color: teal, pins: [{repeat: {i: n}, particle: i}]}
  - {<<: *panel, name: middle, corner: [1, 0, 0], color: orange}
  - {<<: *panel, name: right, corner: [2, 0, 0], color: teal, pins: [{repeat: {i: n}, particle: -1 - i}]}

stitches:
  - {name: left_seam, between: [left, middle], pairs: [{repeat: {i: n}, pair: [i - n, i]}]}
  - {name: right_seam, between: [middle, right], pairs: [{repeat: {i: n}, pair: [i - n, i]}]}

timeline:
  - {at: 2.5, remove: right_seam}

metrics:
  held_at: {value: ball.position.y, reduce: min, to: 2.5, expect: {min: -0.5}}
  seam_gap: {value: left_seam.error, reduce: max, expect: {max: 0.001}}
  ends_at: {value: ball.position.y, expect: {value: -1.3, tolerance: 0.03}}

test: {every: 0}
