name: marble_run
description: Marbles zigzag down four chutes, all one triangle mesh, and collect in a bowl.

params:
  marbles: 8
  radius: 0.012 # m, of a marble
  run: 0.6 # m, the length of a chute
  slope: 8 deg
  drop: 0.15 # m, from one chute to the next

world:
  timestep: 1/240
  duration: 10

solver:
  # Both are sized for crates by default.
  collision_tolerance: 0.002
  blocks:
    contact: {slop: 0.0001}

materials:
  glass: {density: 2500, friction: 0.4, restitution: 0.3, rolling_friction: 0.0001}
  felt: {friction: 0.8, rolling_friction: 0.002}

bodies:
  # Each chute starts beyond the end of the one above and leads back under it. A mesh from a
  # modelling tool would be `shape: {type: mesh, file: chute.stl, scale: 0.001}`.
  - repeat: {i: 4}
    name: chute$(i)
    type: static
    position: [(i % 2) * (run + 0.06), 0.7 - i * drop, 0]
    orientation: {euler: [0, (i % 2) * pi, (2 * (i % 2) - 1) * slope]}
    shape:
      type: mesh
      vertices: [
        # The cross-section at the upper end, where the sides are high, and at the lower end.
        # It widens on the way down, or marbles side by side would wedge.
        [0, 0.11, -0.03], [0, 0.012, -0.02], [0, 0, 0], [0, 0.012, 0.02], [0, 0.11, 0.03],
        [run, 0.03, -0.035], [run, 0.018, -0.03], [run, 0, 0], [run, 0.018, 0.03],
        [run, 0.03, 0.035]]
      triangles: [
        [0, 1, 5], [1, 6, 5], [1, 2, 6], [2, 7, 6], [2, 3, 7], [3, 8, 7], [3, 4, 8], [4, 9, 8],
        # The back wall, which catches what comes from above.
        [0, 2, 1], [0, 4, 2], [2, 4, 3]]

  - name: bowl
    type: static
    position: [-0.05, 0, 0]
    shape: {type: heightfield, size: [0.4, 0.4], resolution: [33, 33], height: "min(4 * (x^2 + z^2), 0.13)"}
    material: felt

  - repeat: {i: marbles}
    name: marble$(i)
    position: [0.03 + 0.035 * i, 0.72 - 0.035 * i * tan(slope), 0.004 * (random(i) - 0.5)]
    shape: {type: sphere, radius: radius}
    material: glass

metrics:
  in_the_bowl:
    value: sum_of("marble*", length(self.position - bowl.position) < 0.15)
    expect: {value: marbles, tolerance: 0}
  # When the last marble has left the chutes.
  all_down:
    value: max_of("marble*", self.position.y) < 0.1
    reduce: first_time
    expect: {min: 4, max: 9}

test: {every: 0}
