"""Joints at the edges of their range, and on bodies with little to them."""
from math import cosh

from harness import SOLVERS, ProgramTest

WEIGHTLESS = {"gravity": [0, 0, 0], "duration": 1}
ROTOR = {"name": "rotor", "mass": 1, "inertia": [2, 2, 2]}


def joint(kind, *bodies, **keys):
    return {"name": kind, "type": kind, "bodies": bodies, **keys}


class JointExtremesTest(ProgramTest):
    def runs(self, bodies, joints, world=None):
        for kind in SOLVERS:
            yield self.simulate({"world": world or WEIGHTLESS, "solver": {"type": kind},
                                 "bodies": bodies, "joints": joints})

    def test_narrow_cone_holds_and_adds_no_energy(self):
        arm = {"name": "arm", "mass": 1, "inertia": [0.1, 0.2, 0.25], "position": [1, 0, 0],
               "velocity": [0, 6, 8], "angular_velocity": [9, -8, 6]}
        for limit in (0, 0.001, 0.02):
            cone = joint("ball", "world", "arm", anchor=[0, 0, 0], axis=[1, 0, 0],
                         swing_limit=limit)
            for run in self.runs([arm], [cone], {"duration": 1}):
                swings = [f["joints"]["ball"]["axes"]["swing"]["position"] for f in run.frames]
                self.assertLessEqual(max(swings), limit + 1e-3)
                self.assertLessEqual(max(run.energies()), run.energies()[0])

    def test_axis_that_races_round_its_cone_adds_no_energy(self):
        bodies = [
            {"name": "a", "mass": 2, "inertia": [0.3, 0.4, 0.5], "center_of_mass": [0.1, 0.2, -0.1],
             "orientation": {"euler": [0.3, 1, 2]}, "velocity": [1, 0, 0],
             "angular_velocity": [8, 16, -8]},
            {"name": "b", "mass": 1, "inertia": [[0.2, 0.02, 0], [0.02, 0.25, 0], [0, 0, 0.1]],
             "center_of_mass": [-0.2, 0, 0.1], "position": [1, 0.3, 0], "velocity": [0, 1, 0],
             "orientation": {"euler": [2, -1, 0.4]}, "angular_velocity": [0, -16, 24]}]
        cone = joint("ball", "a", "b", anchor=[0.5, 0, 0], axis=[1, 0, 0], swing_limit=0.07)
        for run in self.runs(bodies, [cone]):
            self.assertLessEqual(max(run.energies()), run.energies()[0])

    def test_limit_stops_a_motor_of_unbounded_force(self):
        for motor in ({"speed": 5}, {"position": 2}):
            hinge = joint("hinge", "world", "rotor", axis=[0, 0, 1], limits=[-1, 1], motor=motor)
            for run in self.runs([ROTOR], [hinge]):
                self.assert_near([run.joint("hinge")[key] for key in ("position", "speed")],
                                 [1, 0], 1e-4)
                self.assertNotIn("warning", run.stderr)

    def test_exact_motor_jumps_several_turns(self):
        hinge = joint("hinge", "world", "rotor", axis=[0, 0, 1], motor={"position": 30})
        for run in self.runs([ROTOR], [hinge]):
            self.assert_near(run.joint("hinge")["position"], 30, 1e-4)

    def test_welded_particle_adds_only_its_mass(self):
        weight = {"name": "weight", "mass": 3, "position": [1, 0, 0]}
        joints = [joint("hinge", "world", "rotor", axis=[0, 0, 1],
                        motor={"speed": 9, "max_torque": 5}), joint("fixed", "rotor", "weight")]
        for run in self.runs([ROTOR, weight], joints):
            self.assert_near(run.joint("hinge")["speed"], 5 / (2 + 3), 5e-3)

    def test_weld_holds_a_particle_that_is_given_an_inertia(self):
        for kind in SOLVERS:
            run = self.simulate({
                "world": WEIGHTLESS, "solver": {"type": kind},
                "bodies": [{"name": "bob", "mass": 1}], "joints": [joint("fixed", "world", "bob")],
                "timeline": [{"at": 0.1, "set": {"bodies.bob.inertia": [1, 1, 1]}},
                             {"at": 0.2, "impulse": {"body": "bob", "angular": [0, 1, 0]}}]})
            self.assert_near(run.body("bob")["orientation"], [0, 0, 0, 1], 1e-5)

    def test_bead_slides_out_along_a_turning_rod(self):
        bodies = [{"name": "rod", "type": "kinematic", "angular_velocity": [0, 0, 2]},
                  {"name": "bead", "mass": 1, "position": [1, 0, 0], "velocity": [0, 2, 0]}]
        for run in self.runs(bodies, [joint("slider", "rod", "bead", axis=[1, 0, 0])]):
            self.assert_near(run.joint("slider")["position"], cosh(2) - 1, 5e-3)
            self.assertEqual(run.joint("slider")["angular_error"], 0)

    def test_contradictory_joints_are_named(self):
        joints = [joint("ball", "world", "rotor", name=name, anchors=[[x, 0, 0], [x / 2, 0, 0]])
                  for name, x in (("left", -1), ("right", 1))]
        for run in self.runs([ROTOR], joints):
            for word in ("contradict", "'left'", "'right'"):
                self.assertIn(word, run.stderr)
            self.assert_near(run.body("rotor")["position"], [0, 0, 0], 0.51)

    def test_stated_mass_fills_shapes_that_weigh_nothing(self):
        for keys in ({"sensor": True}, {"material": {"density": 0}}):
            body = {"name": "box", "mass": 12, "shape": {"type": "box", "size": [1, 2, 3], **keys}}
            run = self.simulate({"world": {"frames": 1}, "bodies": [body]})
            self.assert_near(run.header["scene"]["bodies"]["box"]["inertia"][2], [0, 0, 5], 1e-9)

    def test_negative_rope_length_is_refused(self):
        scene = self.write("scene.yaml", {"bodies": [ROTOR], "joints": [
            joint("distance", "world", "rotor", limits=[-2, -1])]})
        self.assertIn("must not be negative", self.physsim("check", scene, status=2).stderr)
