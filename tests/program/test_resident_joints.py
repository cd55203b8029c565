"""Joints that live in SIMD lanes, against the same joints solved as rows.

A joint on a kinematic body is never resident, and nor is one whose limit is an expression.
"""
import math

import numpy

from harness import GRAVITY, ProgramTest

FORMS = {
    "pin": "type: ball",
    "cone": "type: ball, axis: [1, 0, 0], swing_limit: 0.7, twist_limits: [-0.2, 0.3]",
    "free hinge": "type: hinge, axis: [0, 0.6, 0.8]",
    "hinge": "type: hinge, axis: [0, 0.6, 0.8], limits: [-0.6, 0.2]",
    "rubbing hinge": "type: hinge, axis: [0, 0.6, 0.8], friction: 15",
    "hinge that sticks": "type: hinge, axis: [0, 0.6, 0.8], limits: [-0.6, 0.2], friction: 22",
    "motor": "type: hinge, axis: [0, 0.6, 0.8], motor: {speed: 9, max_torque: 60}",
    "motor at a stop": "type: hinge, axis: [0, 0.6, 0.8], limits: [-0.6, 0.2], "
                       "motor: {speed: 1.1, max_torque: 40}",
    "weld": "type: fixed",
}

ON_A_BASE = """
world: {duration: 1}
bodies:
  - {name: base, type: BASE}
  - {name: arm, position: [0.4, 0, 0.1], angular_velocity: [3, 0, 0], collision: false,
     shape: {type: box, size: [0.5, 0.1, 0.2]}}
joints: [{name: joint, bodies: [base, arm], anchor: [0, 0, 0], FORM}]
"""

IN_FLIGHT = """
world: {duration: 1, gravity: [0, 0, 0]}
bodies:
  - {name: other, angular_velocity: [2, 1, 3], collision: false, mass: 3,
     shape: {type: box, size: [0.4, 0.2, 0.3]}}
  - {name: arm, position: [0.5, 0, 0], velocity: [0, 0.5, -1], collision: false, mass: 1,
     shape: {type: capsule, radius: 0.1, length: 0.2}}
joints: [{name: joint, bodies: [other, arm], anchor: [0.25, 0, 0], FORM}]
"""


class ResidentJoints(ProgramTest):
    def assert_alike(self, in_lanes, in_rows):
        runs = [self.simulate(scene, {"output.include": "[work]"}) for scene in (in_lanes, in_rows)]
        for field, tolerance in (("position", 1e-5), ("orientation", 1e-4),
                                 ("angular_velocity", 1e-3)):
            tracks = [numpy.array(run.track("arm", field)) for run in runs]
            self.assert_near(numpy.abs(tracks[0] - tracks[1]).max(), 0, tolerance)
        self.assertNotEqual(*(run.body("arm") for run in runs))  # else one way was tested twice
        for field in ("force", "torque"):
            loads = [numpy.array([frame["joints"]["joint"][field] for frame in run.frames])
                     for run in runs]
            self.assert_near(numpy.abs(loads[0] - loads[1]).max(), 0,
                             1e-3 * (1 + numpy.abs(loads[1]).max()))
        for field in ("dissipated", "supplied"):
            work = [run.frame()["energy"][field] for run in runs]
            self.assert_near(*work, 1e-3 * (1 + abs(work[1])))
        torques = [numpy.array([frame["joints"]["joint"].get("motor_force", 0)
                                for frame in run.frames]) for run in runs]
        self.assert_near(numpy.abs(torques[0] - torques[1]).max(), 0, 0.05)

    def test_each_form_moves_and_loads_its_base_as_rows_do(self):
        for name, form in FORMS.items():
            with self.subTest(name):
                scene = ON_A_BASE.replace("FORM", form)
                self.assert_alike(scene.replace("BASE", "static"),
                                  scene.replace("BASE", "kinematic"))

    def test_a_motor_of_vast_torque_leaves_the_load_on_its_stop_true(self):
        form = "type: hinge, axis: [0, 0, 1], limits: [-1, 0.5], motor: {speed: 1, max_torque: 1e9}"
        run = self.simulate(ON_A_BASE.replace("BASE", "static").replace("FORM", form))
        joint = run.joint("joint")
        self.assert_near(joint["speed"], 0, 1e-6)
        self.assert_near(joint["torque"][2], 10 * GRAVITY * 0.4 * math.cos(0.5), 1e-3)

    def test_two_free_bodies_meet_their_limits_as_with_rows(self):
        for name in ("cone", "hinge", "hinge that sticks", "motor at a stop"):
            with self.subTest(name):
                scene = IN_FLIGHT.replace("FORM", FORMS[name])
                self.assert_alike(scene, scene.replace("limits: [", "limits: [0 * t + "))
