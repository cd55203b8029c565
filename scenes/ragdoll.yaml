# Cone and twist limits at neck, hips and shoulders; one-way hinges at knees and elbows.
name: ragdoll
description: A jointed figure is shoved down a flight of polished stairs.

params: {shove: 3, top: 1.6}
world: {duration: 5}

bodies:
  - {name: floor, type: static, shape: {type: plane}}
  - {repeat: {i: 8}, name: stair$(i), type: static, position: [0.3 * i, (top - 0.2 * i) / 2, 0],
     shape: {type: box, size: [0.3, top - 0.2 * i, 2]}, material: {friction: 0.1}}

  - {name: pelvis, position: [0, top + 1, 0], shape: {type: box, size: [0.18, 0.18, 0.3]}}
  - {name: chest, position: [0, top + 1.3, 0], velocity: [shove, 0, 0], shape: {type: box, size: [0.2, 0.38, 0.34]}}
  - {name: head, position: [0, top + 1.63, 0], velocity: [shove, 0, 0], shape: {type: sphere, radius: 0.11}}
  - {repeat: {s: 2}, name: thigh$(s), position: [0, top + 0.69, 0.18 * s - 0.09], shape: {type: capsule, radius: 0.07, length: 0.3}}
  - {repeat: {s: 2}, name: shin$(s), position: [0, top + 0.235, 0.18 * s - 0.09], shape: {type: capsule, radius: 0.055, length: 0.36}}
  - {repeat: {s: 2}, name: arm$(s), position: [0, top + 1.3, 0.46 * s - 0.23], shape: {type: capsule, radius: 0.045, length: 0.22}}
  - {repeat: {s: 2}, name: forearm$(s), position: [0, top + 0.99, 0.46 * s - 0.23], shape: {type: capsule, radius: 0.04, length: 0.22}}

joints:
  - {name: joint_waist, type: ball, bodies: [pelvis, chest], anchor: [0, top + 1.1, 0], axis: [0, 1, 0],
     swing_limit: 30 deg, twist_limits: [-30 deg, 30 deg]}
  - {name: joint_neck, type: ball, bodies: [chest, head], anchor: [0, top + 1.51, 0], axis: [0, 1, 0],
     swing_limit: 40 deg, twist_limits: [-60 deg, 60 deg]}
  - {repeat: {s: 2}, name: joint_hip$(s), type: ball, bodies: [pelvis, thigh$(s)], anchor: [0, top + 0.91, 0.18 * s - 0.09],
     axis: [0, -1, 0], swing_limit: 70 deg, twist_limits: [-25 deg, 25 deg]}
  - {repeat: {s: 2}, name: joint_shoulder$(s), type: ball, bodies: [chest, arm$(s)], anchor: [0, top + 1.45, 0.46 * s - 0.23],
     axis: [0, -1, 0], swing_limit: 110 deg, twist_limits: [-45 deg, 45 deg]}
  - {repeat: {s: 2}, name: joint_knee$(s), type: hinge, bodies: [thigh$(s), shin$(s)], anchor: [0, top + 0.47, 0.18 * s - 0.09],
     axis: [0, 0, 1], limits: [-140 deg, 0], friction: 1}
  - {repeat: {s: 2}, name: joint_elbow$(s), type: hinge, bodies: [arm$(s), forearm$(s)], anchor: [0, top + 1.145, 0.46 * s - 0.23],
     axis: [0, 0, 1], limits: [0, 140 deg], friction: 0.3}

metrics:
  widest_gap: {value: 'max_of("joint_*", self.error)', reduce: max, expect: {max: 0.01}}
  fall: {value: top + 1.63 - head.position.y, expect: {min: 2.9}}

test: {every: 0}
