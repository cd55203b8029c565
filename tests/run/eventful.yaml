# Every kind of state that a checkpoint must carry, changing within 90 frames.
params: {push: 0}
world: {frames: 90, sleep: {speed: 0.05, angular_speed: 0.1, time: 0.2}}
output: {every: 4, include: [contacts, islands, stats]}
bodies:
  - {name: ground, type: static, shape: {type: plane}}
  - {name: zone, type: static, position: [0, 1, 0], shape: {type: sphere, radius: 0.4, sensor: true}}
  - repeat: {i: 3}
    name: crate$(i)
    position: [0.1 * i, 0.25 + 0.8 * i, 0]
    orientation: {euler: [0, 0.3 * i, 0]}
    shape: {type: box, size: [0.5, 0.5, 0.5]}
  - {name: napper, position: [-3, 0.2, 0], shape: {type: box, size: [0.4, 0.4, 0.4]}, color: red}
  - name: wedge
    position: [-5, 0.3, 0]
    solver_type: direct
    collision: {ignore: ["crate*"]}
    shape: {type: convex, points: [[0, 0, 0], [0.5, 0, 0], [0, 0.5, 0], [0, 0, 0.5]]}
  - {name: tray, type: static, position: [-5, 0.05, 0], solver_type: direct,
     shape: {type: box, size: [2, 0.1, 2]}}
  - {name: ball, position: [2, 1, 2], shape: {type: sphere, radius: 0.1}, material: {restitution: 0.7}}
  - {name: paddle, type: kinematic, shape: {type: box, size: [0.2, 0.2, 0.2]},
     path: {position: [6 + sin(t), 1, 0]}}
  - {repeat: {i: 3}, name: link$(i), position: [3.25 + 0.5 * i, 3, 0], mass: 1 + 20 * i,
     shape: {type: box, size: [0.4, 0.1, 0.1]}}
  - {repeat: {i: 2}, name: cog$(i), position: [i, 5, -4], mass: 1, inertia: [1, 1, 1]}
joints:
  - {name: top, type: ball, bodies: [world, link0], anchor: [3, 3, 0], solver_type: direct}
  - {name: middle, type: hinge, bodies: [link0, link1], anchor: [3.5, 3, 0], axis: [0, 0, 1],
     limits: [-0.5, 0.5], solver_type: direct}
  - {name: weak, type: ball, bodies: [link1, link2], anchor: [4, 3, 0], break_force: 600}
  - {name: axle0, type: hinge, bodies: [world, cog0], axis: [0, 0, 1],
     motor: {speed: 9 + t, max_torque: 500}}
  - {name: axle1, type: hinge, bodies: [world, cog1], axis: [0, 0, 1], friction: 0.1}
  - {name: mesh, type: gear, joints: [axle0, axle1], ratio: -2}
forces:
  - name: nudge
    type: force
    body: ball
    substep: 1/500
    state: {travelled: {initial: 0, rate: length(self.velocity)}}
    force: [push * nudge.travelled, 0, 0.01 * length(top.force)]
timeline:
  - {at: 0.2, set: {push: 2, solver.substeps: 3, bodies.crate1.mass: 40}}
  - {at: 0.3, remove: crate2}
  - at: 0.5
    add:
      bodies: [{name: late, position: [crate0.position.x, 1.5, 0], shape: {type: capsule, radius: 0.1, length: 0.3}}]
      joints: [{name: leash, type: spring, bodies: [late, crate1], stiffness: 90, damping: 3}]
      forces: [{type: drag, bodies: ["late"], linear: 1}]
  - {at: 0.7, set: {joints.leash.stiffness: 200, bodies.zone.position.y: 0.5}}
  - {at: 0.9, impulse: {body: napper, linear: [50, 100, 0]}}
  - {when: ball.velocity.y > 0, once: false, impulse: {body: ball, angular: [0, 0.01, 0]}}
  - {every: 0.4, add: {bodies: [{mass: 1, position: [9, t, 9]}]}}
  - {at: 0.6, set: {bodies.ball.shape: {type: convex, points: [[0, 0, 0], [0.2, 0, 0], [0, 0.2, 0], [0, 0, 0.2]]}}}
  - {every: 0.35, set: {bodies.cog1.position.y: 5.001}}
metrics:
  load: {value: length(top.force), reduce: rms}
  path: {value: length(ball.velocity), reduce: integral}
  landed: {value: "touching(late, crate1)", reduce: first_time}
