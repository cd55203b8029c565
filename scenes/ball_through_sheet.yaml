# With --set strength=inf the sheet catches the ball instead.
name: ball_through_sheet
description: A heavy ball bursts a sheet that is held all round.

params: {n: 31, strength: 12}

world: {duration: 1.5}
solver: {substeps: 8}   # the ball weighs 6000 particles

bodies:
  - {name: floor, type: static, position: [0, -1.5, 0], shape: {type: plane}}
  - {name: ball, position: [0.03, 1, 0.02], shape: {type: sphere, radius: 0.2}, mass: 5}

cloths:
  - name: sheet
    corner: [-0.75, 0, -0.75]
    u: [1.5, 0, 0]
    v: [0, 0, 1.5]
    resolution: [n, n]
    mass: 0.8
    stretch_stiffness: 150
    stretch_damping: 0.1
    damping: 1
    tear_force: strength
    pins:
      - {repeat: {i: n}, particle: i}
      - {repeat: {i: n}, particle: n * (n - 1) + i}
      - {repeat: {i: n - 2}, particle: n * (i + 1)}
      - {repeat: {i: n - 2}, particle: n * (i + 2) - 1}
    color: wheat

metrics:
  tears: {value: sheet.tears, expect: {min: 10}}
  lowest: {value: ball.position.y, reduce: min, expect: {value: -1.3, tolerance: 0.01}}

test: {every: 0}
