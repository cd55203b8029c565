"""Each setting that a warning of rigid bodies names does mend the run. test_audit.py has more."""
import math

from harness import GRAVITY, ProgramTest
from test_audit import STACK, faults
from test_direct_checks import FLAT_NET, QUARRELLING_MOTORS

TWIRLED_ROD = """
world: {duration: 0.5, gravity: [0, 0, 0]}
bodies:
  - {name: rod, mass: 1, inertia: [1e-3, 1e-3, 1e-3], position: [0.1, 0, 0], velocity: [0, 30, 0],
     angular_velocity: [0, 0, 300]}
joints: [{type: ball, bodies: [world, rod], anchor: [0, 0, 0]}]
"""
LIFT = """
world: {duration: 1}
bodies:
  - {name: drum, mass: 1, inertia: [0.5, 0.5, 0.5]}
  - {name: car, mass: 300, inertia: [300, 300, 300]}
joints:
  - {name: winch, type: hinge, bodies: [world, drum], axis: [0, 0, 1], motor: {speed: 3 * t}}
  - {name: guide, type: slider, bodies: [world, car], axis: [0, 1, 0]}
  - {type: gear, joints: [winch, guide], ratio: 1}
"""
BEADS = """
world: {duration: 1}
bodies:
  - {type: static, shape: {type: plane}}
  - {repeat: {i: 4}, name: bead$(i), position: [4e-5 * sin(i * i), 0.002 * i + 0.001, 0],
     shape: {type: box, size: [0.002, 0.002, 0.002]}}
"""
GEARED = """
world: {duration: 1, gravity: [0, 0, 0]}
bodies: [{repeat: {i: 2}, name: gear$(i), mass: 1, inertia: [1 + i, 1 + i, 1 + i]}]
joints:
  - {name: drive, type: hinge, bodies: [world, gear0], axis: [0, 0, 1], motor: {speed: 9 * t}}
  - {name: shaft, type: hinge, bodies: [world, gear1], axis: [0, 0, 1]}
  - {type: gear, joints: [drive, shaft]}
"""


class Advice(ProgramTest):
    def mend(self, scene, code, advice, settings=None):
        """The warning must name each key of `advice`, and following it must leave no fault."""
        found = faults(self.simulate(scene, settings))
        self.assertIn(code, found)
        for key in advice:
            self.assertIn(key if key.startswith("solver") else key.split(".")[-1],
                          found[code]["message"])
        run = self.simulate(scene, {**(settings or {}), **advice})
        self.assertEqual(faults(run), {})
        return run

    def test_auto_stills_a_load_that_rings_in_a_machine_that_moves_right(self):
        run = self.mend(LIFT, "unconverged", {"solver.type": "auto"})
        for frame in run.frames[1:]:
            self.assert_near(frame["joints"]["winch"]["motor_force"], 300 * (GRAVITY + 3) + 1.5, 4)

    def test_auto_keeps_a_stack_of_small_parts_standing(self):
        run = self.mend(BEADS, "overlap", {"solver.type": "auto"})
        self.assert_near(run.body("bead3")["position"][1], 0.007, 1e-4)

    def test_auto_keeps_a_stack_standing_that_would_lean_over_later(self):
        beads = BEADS.replace("{i: 4}", "{i: 9}").replace("4e-5", "1.6e-4")
        run = self.mend(beads.replace("0.002", "0.008").replace("0.001", "0.004"), "overlap",
                        {"solver.type": "auto"})
        self.assert_near(run.body("bead8")["position"][1], 0.068, 5e-4)

    def test_auto_keeps_a_motor_from_lagging(self):
        run = self.mend(GEARED, "open_joint", {"solver.type": "auto"},
                        {"bodies.gear1.inertia": [1e4] * 3, "bodies.gear1.mass": 1e4})
        self.assert_near(run.joint("shaft")["position"], 4.5, 1e-3)

    def test_a_motor_that_keeps_up_needs_no_advice_although_its_gears_are_corrected(self):
        run = self.simulate(GEARED, {"bodies.gear1.inertia": [8] * 3}, "--strict")
        self.assert_near(run.joint("shaft")["position"], 4.5, 0.01)

    def test_substeps_take_back_the_inertia_of_the_sweeps(self):
        run = self.mend(TWIRLED_ROD, "softened", {"solver.substeps": 128})
        self.assert_near(math.hypot(*run.body("rod")["velocity"]), 30, 0.1)

    def test_substeps_or_a_stiffness_let_a_flat_net_sag(self):
        short = {"world.duration": 0.3}
        self.mend(FLAT_NET, "softened", {"solver.substeps": 64}, short)
        soft = {**short, "solver.direct.max_joint_stiffness": 1e5}
        self.assertEqual(faults(self.simulate(FLAT_NET, soft)), {})

    def test_a_bound_or_a_stiffness_settles_a_contradiction(self):
        bounded = QUARRELLING_MOTORS.replace('0)"}', '0)", max_force: bound}')
        bounded += "params: {bound: inf}"
        self.assertIn("max_force", faults(self.simulate(bounded))["contradiction"]["message"])
        self.assertEqual(faults(self.simulate(bounded, {"bound": 1e6})), {})
        struts = """
world: {duration: 0.5}
solver: {type: direct}
bodies: [{name: bead, mass: 1}]
joints:
  - {repeat: {i: 2}, type: distance, bodies: [world, bead], length: 0.999,
     anchors: [[2 * i - 1, 0, 0], [0, 0, 0]]}
"""
        self.mend(struts, "contradiction", {"solver.direct.max_joint_stiffness": 1e5})

    def test_a_stiffer_contact_keeps_a_load_from_sinking_through(self):
        soft = {"solver.type": "direct", "solver.direct.contact_stiffness": 1e3, "ratio": 1000}
        run = self.mend(STACK, "overlap", {"solver.direct.contact_stiffness": 1e7}, soft)
        self.assert_near(run.body("heavy")["position"][1], 0.3, 1e-3)
