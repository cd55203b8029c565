# A raft and a buoy drop into water and settle where they displace their own weight.
name: floating
description: Buoyancy rights a tilted raft and floats a buoy half under.

params:
  density: 400    # of the raft

world: {duration: 12}

bodies:
  - name: raft
    position: [0, 1, 0]
    orientation: {axis: [1, 0, 1], angle: 30 deg}
    shape: {type: box, size: [3, 0.5, 2]}
    material: {density: density}
    angular_damping: 1.5    # the water's drag does not act on turning
  - {name: buoy, position: [3, 2, 0], shape: {type: sphere, radius: 0.5}, material: {density: 500}}

forces:
  - {name: water, type: buoyancy, level: 0, density: 1000, drag: 1.5}

metrics:
  draught: {value: 0.25 - raft.position.y, expect: {value: 0.5 * density / 1000, tolerance: 0.001}}
  tilt:
    value: angle_between(rotate(raft.orientation, [0, 1, 0]), [0, 1, 0])
    expect: {max: 0.1 deg}
  buoy_height: {value: buoy.position.y, expect: {value: 0, tolerance: 0.001}}

test: {every: 0}
