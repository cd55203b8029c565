# rows x 100 boxes at rest on a plane, each apart from the rest: memory and time for each body.
params: {rows: 100}
world: {frames: 10}
output: {every: 0}
bodies:
  - {type: static, shape: {type: plane}}
  - {repeat: {i: rows, k: 100}, position: [1.5 * i, 0.5, 1.5 * k], shape: {type: box, size: [1, 1, 1]}}
