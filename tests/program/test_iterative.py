"""What the SIMD solver must get right beyond single contacts."""
from harness import GRAVITY, SCENES, ProgramTest

GROUND = {"name": "ground", "type": "static", "shape": {"type": "plane"}}
CUBE = {"type": "box", "size": [1, 1, 1]}


class IterativeTest(ProgramTest):
    def test_tray_with_more_contacts_than_colors_carries_them_all(self):
        balls = {"repeat": {"i": 10, "k": 10}, "shape": {"type": "sphere", "radius": 0.1},
                 "position": ["0.3 * i - 1.35", 0.3, "0.3 * k - 1.35"], "mass": 1}
        tray = {"name": "tray", "position": [0, 0.1, 0], "mass": 100,
                "shape": {"type": "box", "size": [4, 0.2, 4]}}
        run = self.simulate({"world": {"duration": 1}, "bodies": [GROUND, tray, balls],
                             "output": {"every": 0, "include": ["contacts"]}})
        support = sum(abs(contact["force"][1]) for contact in run.frame()["contacts"]
                      if "ground" in contact["bodies"])
        self.assert_near(support, 200 * GRAVITY, 1)

    def test_spinning_box_is_stopped_by_its_face(self):
        box = {"name": "box", "position": [0, 0.5, 0], "shape": CUBE, "angular_velocity": [0, 9, 0]}
        run = self.simulate({"world": {"duration": 1}, "bodies": [GROUND, box]})
        braking = 0.5 * GRAVITY * 0.3826 * 6  # the mean radius of a unit square
        self.assert_near(run.body("box", 0.2)["angular_velocity"], [0, 9 - 0.2 * braking, 0], 0.1)
        self.assert_near(run.body("box")["angular_velocity"], [0, 0, 0], 1e-4)

    def test_thin_wheel_rolls_straight(self):
        for width in (0.002, 0.02):
            for rolling in (0, 1e-5):
                wheel = {"name": "wheel", "position": [0, 0.1, 0], "velocity": [5, 0, 0],
                         "angular_velocity": [0, 0, -50], "material": {"rolling_friction": rolling},
                         "shape": {"type": "cylinder", "radius": 0.1, "length": width},
                         "orientation": {"axis": [1, 0, 0], "angle": "90 deg"}}
                run = self.simulate({"world": {"duration": 4}, "bodies": [GROUND, wheel]})
                self.assert_near(run.body("wheel")["position"][2], 0, 1e-4)

    def test_line_contact_is_solved_alike_in_a_batch_of_faces(self):
        log = {"name": "log", "position": [0, 0.2, 0], "orientation": {"euler": [1.5, 0.3, 0]},
               "shape": {"type": "capsule", "radius": 0.05, "length": 0.3}}
        far = {"position": [100, 0.5, 0], "shape": CUBE}
        alone, beside = (self.simulate({"world": {"duration": 1}, "bodies": [GROUND, log, *more]})
                         for more in ([], [far]))
        self.assertEqual(alone.body("log"), beside.body("log"))

    def test_box_rides_over_rollers_that_it_meets_and_leaves(self):
        rollers = {"repeat": {"i": 20}, "type": "kinematic", "position": ["0.08 * i - 0.32", 0, 0],
                   "orientation": {"axis": [0, 1, 0], "angle": 0.3},
                   "angular_velocity": ["-20 * sin(0.3)", 0, "-20 * cos(0.3)"],
                   "shape": {"type": "cylinder", "radius": 0.025, "length": 1.5,
                             "orientation": {"axis": [1, 0, 0], "angle": "90 deg"}}}
        box = {"name": "box", "position": [0, 0.075, 0],
               "shape": {"type": "box", "size": [0.3, 0.1, 0.2]}}
        run = self.simulate({"world": {"duration": 1.5}, "bodies": [rollers, box]})
        self.assert_near(run.body("box")["velocity"], [0.4777, 0, -0.1478], 2e-3)

    def test_turntable_of_any_inertia_carries_a_rope_round(self):
        rope = {"name": "rope", "from": [0.5, 0.03, 0], "to": [0.7, 0.03, 0], "segments": 2,
                "radius": 0.03}
        for inertia in (1e10, 1e50):
            table = {"position": [0, -0.1, 0], "shape": {"type": "box", "size": [3, 0.2, 3]},
                     "lock": ["x", "y", "z"], "inertia": [inertia] * 3,
                     "angular_velocity": [0, 1, 0]}
            run = self.simulate({"world": {"duration": 1}, "bodies": [table], "ropes": [rope]})
            state = run.frame()["deformables"]["rope"]
            for (x, _, z), velocity in zip(state["positions"], state["velocities"]):
                self.assert_near(velocity, [z, 0, -x], 0.02)

    def test_box_dropped_flat_lands_dead_and_level(self):
        box = {"name": "box", "position": [0, 2.5, 0], "shape": CUBE}
        run = self.simulate({"world": {"duration": 1.5}, "bodies": [GROUND, box]})
        self.assertLess(max(speed[1] for speed in run.track("box", "velocity")), 0.05)
        self.assert_near(run.body("box")["position"], [0, 0.5, 0], 2e-3)

    def test_tower_stands(self):
        boxes = {"repeat": {"i": 10}, "name": "box$(i)", "position": [0, "0.5 + i", 0],
                 "shape": CUBE}
        run = self.simulate({"world": {"duration": 20}, "bodies": [GROUND, boxes]},
                            {"output.every": 0})
        self.assert_near(run.body("box9")["position"], [0, 9.5, 0], 0.02)

    def test_bytes_do_not_depend_on_threads_or_vector_width(self):
        links = {"repeat": {"i": 30, "k": 30}, "name": "link$(i)_$(k)",
                 "position": ["1.1 * i", "0.6 + 0.02 * i", "1.1 * k"],
                 "orientation": {"euler": ["0.1 * random(i + k)", 0, 0]}, "shape": CUBE}
        pins = {"repeat": {"i": 29, "k": 30}, "type": "hinge", "axis": [0, 0, 1],
                "bodies": ["link$(i)_$(k)", "link$(i + 1)_$(k)"], "limits": [-0.1, 0.1]}
        scene = {"world": {"duration": 0.4}, "output": {"every": 0},
                 "bodies": [GROUND, links], "joints": [pins]}
        first = self.simulate(scene, None, "--threads", 1).text
        self.assertEqual(self.simulate(scene, None, "--threads", 3).text, first)
        self.assertEqual(self.simulate(scene, env={"PHYSSIM_SIMD": "baseline"}).text, first)

    def test_whirling_rod_gains_no_energy_from_the_ground(self):
        rod = {"position": [0, 0.3, 0], "velocity": [0, -1, 0], "angular_velocity": [150, 40, 300],
               "shape": {"type": "capsule", "radius": 0.02, "length": 0.4}}
        energies = self.simulate({"world": {"duration": 1}, "bodies": [GROUND, rod]}).energies()
        for before, after in zip(energies, energies[1:]):
            self.assertLess(after, before + 1e-3 * energies[0])

    def test_overloaded_chain_stretches_but_gains_no_energy(self):
        run = self.simulate(SCENES / "heavy_chain.yaml", {
            "solver.type": "iterative", "links": 20, "mass_ratio": 100, "output.every": 5},
            status=1)
        self.assertLess(max(run.energies()), 1)
        self.assertLess(run.end["metrics"]["stretch"], 0.5)

    def test_corrections_do_not_wind_up_a_spring(self):
        def ball(name, position, **keys):
            return {"name": name, "position": position, "shape": {"type": "sphere", "radius": 0.15},
                    **keys}

        spring = {"rx": {"spring": {"stiffness": 4000}}}
        energies = self.simulate({
            "world": {"duration": 3, "gravity": [0, 0, 0]},
            "bodies": [ball("hub", [-0.5, 2, 0.5]), ball("tail", [0.5, 3, -0.5], mass=25),
                       ball("arm", [0.5, 2, -0.5], velocity=[0, -1, 1.5])],
            "joints": [{"type": "ball", "bodies": ["hub", "tail"], "anchor": [0, 2.6, 0]},
                       {"type": "configurable", "bodies": ["hub", "arm"], "axes": spring,
                        "anchor": [-0.1, 1.9, -0.1]}]}).energies()
        self.assertLess(max(energies[1:]), energies[0])

    def test_open_joint_keeps_angular_momentum(self):
        # Within the slop the anchors stay 0.1 m apart. About z: 2 x (0.5 m x 1 kg x 1 m/s).
        bodies = [{"name": name, "mass": 1, "inertia": [0.1, 0.1, 0.1], "position": [x, 0, 0],
                   "velocity": [0, 2 * x, 0]} for name, x in (("a", -0.5), ("b", 0.5))]
        joint = {"type": "ball", "bodies": ["a", "b"], "anchors": [[0, 0.05, 0], [0, -0.05, 0]],
                 "config": {"slop": 0.2}}
        run = self.simulate({"world": {"duration": 3, "gravity": [0, 0, 0]}, "bodies": bodies,
                             "joints": [joint]})
        for frame in run.frames:
            moment = sum(0.1 * body["angular_velocity"][2]
                         + body["position"][0] * body["velocity"][1]
                         - body["position"][1] * body["velocity"][0]
                         for body in frame["bodies"].values())
            self.assert_near(moment, 1, 1e-4)
        self.assert_near(run.energies()[-1], run.energies()[1], 1e-3)

    def test_axis_runs_round_its_cone_at_a_steady_speed(self):
        # The rim is smooth and pushes at right angles to the motion, so it does no work.
        bob = {"name": "bob", "mass": 1, "inertia": [0.01, 0.01, 0.01], "position": [1, 0, 0],
               "velocity": [0, 2, 0], "angular_velocity": [0, 0, 2]}
        cone = {"type": "ball", "bodies": ["world", "bob"], "anchor": [0, 0, 0], "axis": [1, 0, 0],
                "swing_limit": 0.3}
        run = self.simulate({
            "world": {"duration": 3, "gravity": [0, 0, 0]}, "bodies": [bob], "joints": [cone],
            "timeline": [{"at": 0.5, "impulse": {"body": "bob", "linear": [0, 0, 2]}}]})
        self.assertGreater(run.frame(1)["energy"]["total"], 1.9)
        self.assert_near(run.energies()[-1], run.frame(1)["energy"]["total"], 2e-3)
