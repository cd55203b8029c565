# A square of cloth falls onto a sphere and drapes over it.
params: {n: 100}
world: {frames: 180}
output: {every: 0}
bodies: [{name: ball, type: static, shape: {type: sphere, radius: 0.5}}]
cloths:
  - {name: sheet, corner: [-1, 0.6, -1], u: [2, 0, 0], v: [0, 0, 2], resolution: [n, n], mass: 0.8, damping: 0.5}
