"""Joints against closed-form mechanics, in both solvers."""
from math import cos, exp, pi, sin, sqrt

from harness import GRAVITY, SOLVERS, ProgramTest

WEIGHTLESS = {"gravity": [0, 0, 0], "duration": 2}


def wheel(name="wheel", **keys):
    return {"name": name, "mass": 1, "inertia": [2, 2, 2], **keys}


def hinge(**keys):
    return {"name": "axle", "type": "hinge", "bodies": ["world", "wheel"], "axis": [0, 1, 0],
            **keys}


class JointTest(ProgramTest):
    def runs(self, bodies, joints, world=None, **solver):
        for kind in SOLVERS:
            yield self.simulate({"world": world or WEIGHTLESS, "solver": {"type": kind, **solver},
                                 "bodies": bodies, "joints": joints})

    def test_rod_swings_with_its_period_and_energy(self):
        swing, inertia = 0.05, 1 / 3
        rod = {"name": "wheel", "mass": 1, "inertia": [1 / 12] * 3,
               "position": [sin(swing) / 2, -cos(swing) / 2, 0]}
        rate = sqrt(GRAVITY / 2 / inertia) * (1 - swing**2 / 16)
        for run in self.runs([rod], [hinge(axis=[0, 0, 1], anchor=[0, 0, 0])], {"duration": 5}):
            self.assert_near(run.joint("axle")["position"], swing * (cos(5 * rate) - 1), 2e-5)
            self.assert_near(max(run.energies()), min(run.energies()), 2e-6)

    def test_bounded_motor_feels_the_inertia_about_the_hinge(self):
        joint = hinge(anchor=[0, 0, 0], motor={"speed": 50, "max_torque": 11})
        for run in self.runs([wheel(position=[3, 0, 0])], [joint]):
            self.assert_near(run.joint("axle")["speed"], 2, 1e-3)
            self.assert_near(run.joint("axle")["torque"], [0, 11, 0], 1e-2)

    def test_bounded_position_motor_arrives_and_stays(self):
        joint = hinge(motor={"position": 7, "max_torque": 100})
        for run in self.runs([wheel()], [joint]):
            angles = [frame["joints"]["axle"]["position"] for frame in run.frames]
            self.assert_near(max(angles), 7, 1e-3)
            self.assert_near(angles[-1], 7, 1e-5)

    def test_angle_counts_turns_faster_than_the_substep(self):
        for run in self.runs([wheel(angular_velocity=[0, 1000, 0])], [hinge(initial_position=9)]):
            self.assert_near(run.joint("axle")["position"], 2009, 1e-3)

    def test_stiff_undamped_spring_keeps_its_energy(self):
        arm = {"name": "wheel", "mass": 1, "inertia": [1e-3] * 3, "position": [1, 0, 0]}
        joint = hinge(anchor=[0, 0, 0], spring={"stiffness": 1e4, "rest": 0.01})
        for run in self.runs([arm], [joint]):
            self.assert_near(run.energies()[-1], 0.5, 5e-3)

    def test_strong_damper_does_not_ring(self):
        joint = hinge(spring={"damping": 1e5})
        for run in self.runs([wheel(angular_velocity=[0, 3, 0])], [joint]):
            self.assert_near(run.joint("axle", 0.05)["speed"], 0, 1e-4)
            self.assert_near(run.joint("axle")["position"], 0, 1e-3)

    def test_spring_limit_gives_the_speed_back(self):
        joint = hinge(limits=[-9, 0.5], limit_spring={"stiffness": 200})
        for run in self.runs([wheel(angular_velocity=[0, 1, 0])], [joint]):
            angles = [frame["joints"]["axle"]["position"] for frame in run.frames]
            self.assert_near(max(angles), 0.5 + sqrt(2 / 200), 1e-3)
            self.assert_near(run.joint("axle")["speed"], -1, 5e-3)

    def test_friction_holds_until_it_is_exceeded(self):
        for friction, fall in ((10, 0), (9, (GRAVITY - 9) * 2)):
            joint = hinge(type="slider", friction=friction)
            for run in self.runs([wheel()], [joint], {"duration": 2}):
                self.assert_near(run.joint("axle")["position"], -fall, 1e-5)

    def test_cylindrical_joint_slides_and_spins(self):
        body = wheel(velocity=[4, 1, 0], angular_velocity=[2, 5, 0])
        for run in self.runs([body], [hinge(type="cylindrical")]):
            self.assert_near(run.body("wheel")["position"], [0, 2, 0], 1e-4)
            self.assert_near(run.joint("axle")["axes"]["rx"]["position"], 10, 1e-3)

    def test_gears_on_a_free_housing_conserve_momentum(self):
        bodies = [wheel("housing"), wheel("small"), wheel("large")]
        joints = [hinge(name="input", bodies=["housing", "small"], motor={"speed": 6}),
                  hinge(name="output", bodies=["housing", "large"]),
                  {"type": "gear", "joints": ["input", "output"], "ratio": 0.5}]
        for run in self.runs(bodies, joints, velocity_iterations=8):
            spins = [run.body(body["name"])["angular_velocity"][1] for body in bodies]
            self.assert_near(spins, [-3, 3, 0], 1e-3)

    def test_block_and_tackle_balances_by_its_ratio(self):
        bodies = [{"name": "hand", "mass": 2}, {"name": "load", "mass": 6, "position": [1, 0, 0]}]
        joint = {"name": "rope", "type": "pulley", "bodies": ["hand", "load"], "ratio": 3,
                 "ground_anchors": [[0, 4, 0], [1, 4, 0]]}
        for run in self.runs(bodies, [joint], {"duration": 2}):
            self.assert_near(run.body("load")["position"], [1, 0, 0], 1e-4)
            self.assert_near(run.joint("rope")["tension"], 2 * GRAVITY, 1e-3)

    def test_configurable_axis_follows_a_live_target_past_a_turn(self):
        joint = {"name": "axle", "type": "configurable", "bodies": ["world", "wheel"],
                 "axes": {"rz": {"motor": {"position": "2 * t^2"}}}}
        for run in self.runs([wheel()], [joint]):
            axis = run.joint("axle")["axes"]["rz"]
            self.assert_near([axis["position"], axis["speed"], axis["motor_force"]], [8] * 3, 1e-2)

    def test_weld_breaks_by_torque_and_a_disabled_one_holds_nothing(self):
        bodies = [wheel(f"beam{i}", position=[1, 0, i]) for i in range(3)]
        keys = [{"break_torque": 9.9}, {"break_torque": 9.7}, {"enabled": False}]
        joints = [{"name": f"weld{i}", "type": "fixed", "bodies": ["world", f"beam{i}"],
                   "anchor": [0, 0, i], **keys[i]} for i in range(3)]
        for run in self.runs(bodies, joints, {"duration": 1}):
            self.assertEqual([event["name"] for event in run.events("joint_broken")], ["weld1"])
            heights = [run.body(body["name"])["position"][1] for body in bodies]
            self.assert_near(heights, [0, -GRAVITY / 2, -GRAVITY / 2], 0.05)

    def test_angular_error_decays_at_the_baumgarte_rate_to_the_slop(self):
        config = {"position_correction": "baumgarte", "angular_baumgarte": 2, "angular_slop": 0.05,
                  "max_angular_correction": pi}
        joint = hinge(limits=[-1, 0], initial_position=0.45, config=config)
        for run in self.runs([wheel()], [joint]):  # a limit only pushes: the first speed stays
            self.assert_near(run.joint("axle", 1)["speed"], -0.8, 1e-2)
        joints = [hinge(), hinge(name="other", bodies=["world", "follower"], initial_position=0.45),
                  {"name": "gear", "type": "gear", "joints": ["axle", "other"], "config": config}]
        for run in self.runs([wheel(), wheel("follower")], joints):
            self.assert_near(run.joint("gear", 1)["angular_error"], 0.05 + 0.4 * exp(-2), 1e-4)
