# A `wheel` joint has three axes: suspension, spin and steer. Motor targets may depend on the time t.
name: wheel_joint_car
description: A rear-driven car crosses two bumps, then steers into a circle.

params: {speed: 4, lock: 0.3, radius: 0.3, wheelbase: 2.4}
world: {duration: 8}

materials:
  rubber: {friction: 1}

bodies:
  - {name: road, type: static, shape: {type: plane}, material: rubber}
  - {repeat: {i: 2}, name: bump$(i), type: static, position: [4 + 1.7 * i, -0.22, 0], material: rubber,
     orientation: {axis: [1, 0, 0], angle: 90 deg}, shape: {type: capsule, radius: 0.3, length: 4}}
  - name: chassis
    position: [0, 0.65, 0]
    mass: 600
    shapes:
      - {type: box, size: [3.4, 0.35, 1.3]}
      - {type: box, size: [1.5, 0.4, 1.2], position: [-0.2, 0.375, 0], material: {density: 100}}
  - repeat: {front: 2, side: 2}
    name: tyre$(front)$(side)
    position: [wheelbase * (front - 0.5), radius, 1.6 * side - 0.8]
    orientation: {axis: [1, 0, 0], angle: 90 deg}
    shape: {type: cylinder, radius: radius, length: 0.2}
    material: rubber
    mass: 25

joints:
  - &wheel
    repeat: {side: 2}
    name: rear$(side)
    type: wheel
    bodies: [chassis, tyre0$(side)]
    axis: [0, 0, -1]   # positive spin rolls toward +x
    suspension_axis: [0, 1, 0]
    suspension: {spring: {stiffness: 25000, damping: 2500}, limits: [-0.1, 0.15]}
    spin: {motor: {speed: speed / radius, max_torque: 300}}
  - <<: *wheel
    name: front$(side)
    bodies: [chassis, tyre1$(side)]
    spin: free
    steer: {motor: {position: "lock * clamp(t - 4, 0, 1)", stiffness: 20000, damping: 300}}

metrics:
  cruise: {value: length(chassis.velocity), from: 3.8, to: 4, reduce: mean, expect: {value: speed, tolerance: 0.1}}
  yaw_rate: {value: chassis.angular_velocity.y, from: 7, reduce: mean, expect: {min: 0.2, max: 1.1 * speed * tan(lock) / wheelbase}}

test: {every: 0}
