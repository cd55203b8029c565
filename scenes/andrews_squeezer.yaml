# Seven bodies in three closed loops, wound up by a constant torque against a stiff spring.
# Masses, geometry and the expected end state are those of problem "andrews" in the Test Set for
# IVP Solvers (University of Bari). A body is named by the points that it joins.
name: andrews_squeezer
description: Andrews' squeezing mechanism, checked against its published solution.

params:
  O: [0, 0, 0]            # fixed points
  A: [-0.06934, -0.00227, 0]
  B: [-0.03635, 0.03273, 0]
  C: [0.014, 0.072, 0]
  D: [-0.010472393888815, 0.025357788530275, 0]    # moving points, at the start
  E: [-0.020960022346354, 0.001295169193707, 0]
  F: [0.006986674115451, -0.000431723064569, 0]
  G: [-0.033997203885840, 0.016461971674998, 0]
  H: [-0.031633134507409, -0.015618868668305, 0]

world: {gravity: [0, 0, 0], timestep: 1e-4, duration: 0.03}
solver: {type: direct, substeps: 10}

x-hub: &hub {type: sphere, radius: 0.002}   # only to be seen: mass and inertia are stated
bodies:
  - {name: OF, mass: 0.04325, inertia: [2.194e-6, 2.194e-6, 2.194e-6], shape: *hub, collision: false,
     position: [0.000918248598031, -0.000056740745629, 0]}
  - {name: FE, mass: 0.00365, inertia: [4.41e-7, 4.41e-7, 4.41e-7], shape: *hub, collision: false,
     position: [-0.004491433359933, 0.000277536255794, 0]}
  - {name: BDE, mass: 0.02373, inertia: [5.255e-6, 5.255e-6, 5.255e-6], shape: *hub, collision: false,
     position: [-0.018742186670315, 0.020485106789074, 0]}
  - {name: EG, mass: 0.00706, inertia: [5.667e-7, 5.667e-7, 5.667e-7], shape: *hub, collision: false,
     position: [-0.030222939830159, 0.012071182356664, 0]}
  - {name: AG, mass: 0.0705, inertia: [1.169e-5, 1.169e-5, 1.169e-5], shape: *hub, collision: false,
     position: [-0.053236828155704, 0.016631847966616, 0]}
  - {name: HE, mass: 0.00706, inertia: [5.667e-7, 5.667e-7, 5.667e-7], shape: *hub, collision: false,
     position: [-0.028543268536784, -0.010722254707252, 0]}
  - {name: AH, mass: 0.05498, inertia: [1.912e-5, 1.912e-5, 1.912e-5], shape: *hub, collision: false,
     position: [-0.059262402801792, -0.010600698332713, 0]}

joints:
  - &pin {name: crank, type: hinge, axis: [0, 0, 1], bodies: [world, OF], anchor: O}
  - {<<: *pin, name: at_F, bodies: [OF, FE], anchor: F}
  - {<<: *pin, name: at_B, bodies: [world, BDE], anchor: B}
  - {<<: *pin, name: at_G, bodies: [AG, EG], anchor: G}
  - {<<: *pin, name: at_H, bodies: [AH, HE], anchor: H}
  - {<<: *pin, name: at_A_upper, bodies: [world, AG], anchor: A}
  - {<<: *pin, name: at_A_lower, bodies: [world, AH], anchor: A}
  - {<<: *pin, name: at_E_rocker, bodies: [FE, BDE], anchor: E}
  - {<<: *pin, name: at_E_upper, bodies: [FE, EG], anchor: E}
  - {<<: *pin, name: at_E_lower, bodies: [FE, HE], anchor: E}
  - {name: coil, type: spring, bodies: [world, BDE], anchors: [C, D], stiffness: 4530, length: 0.07785}

forces:
  - {name: drive, type: force, body: OF, torque: [0, 0, 0.033]}

metrics:
  miss:   # m, of the centre of the connecting rod, which is the body that misses most
    value: sqrt((FE.position.x + 0.018446027217)^2 + (FE.position.y + 0.001343681489)^2)
    expect: {max: 1e-5}

test: {every: 0}
