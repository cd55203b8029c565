# Both joints start 0.5 m apart, without gravity. `physsim explain` on this file shows which level
# each setting came from.
name: correction_methods
description: Baumgarte and post-stabilization close the same gap, side by side.

world: {gravity: [0, 0, 0], duration: 2}
solver:
  position_correction: post_stabilization     # for the whole scene
  blocks:
    ball: {slop: 0, max_linear_correction: 0.002}   # for every ball joint: 2 mm a substep

bodies:
  - {name: pushed, position: [0.5, 0.3, 0], shape: {type: sphere, radius: 0.1}}
  - {name: moved, position: [0.5, -0.3, 0], shape: {type: sphere, radius: 0.1}}

joints:
  - name: by_baumgarte
    type: ball
    bodies: [world, pushed]
    anchors: [[0, 0.3, 0], [0.5, 0.3, 0]]
    config: {position_correction: baumgarte, linear_baumgarte: 3, max_linear_correction: 1}   # for this joint
  - name: by_post_stabilization
    type: ball
    bodies: [world, moved]
    anchors: [[0, -0.3, 0], [0.5, -0.3, 0]]

metrics:
  # Baumgarte corrects through velocity, and the gap decays as exp(-rate t).
  baumgarte_gap: {value: by_baumgarte.error, expect: {value: 0.5 * exp(-6), tolerance: 1e-5}}
  baumgarte_speed: {value: length(pushed.velocity), reduce: max, expect: {min: 1.4}}
  # Post-stabilization moves the body and leaves it at rest.
  stabilized_gap: {value: by_post_stabilization.error, expect: {max: 1e-6}}
  stabilized_speed: {value: length(moved.velocity), reduce: max, expect: {max: 1e-9}}

test: {every: 0}
