"""Seams, filters, sensors, paths, conveyors and sleep."""
import math

from harness import GRAVITY, SOLVERS, ProgramTest

FLOOR = {"name": "floor", "type": "static", "shape": {"type": "plane"}}


def box(name, position, size=(1, 1, 1), **keys):
    return {"name": name, "position": position, "shape": {"type": "box", "size": size}, **keys}


def names(events):
    return sorted(event["name"] for event in events)


class Contacts(ProgramTest):
    def slide(self, shape, step, solver="iterative"):
        slabs = [box(f"slab{i}", [0.7 * i, -0.5 + step * (i > 2), 0], [0.7, 1, 9], type="static")
                 for i in range(9)]
        puck = {"name": "puck", "position": [0, 0.2, 0], "velocity": [4, 0, 1], "shape": shape,
                "material": {"friction": 0}}
        return self.simulate({"world": {"duration": 1.2}, "bodies": slabs + [puck]},
                             {"solver.type": solver})

    def test_seams_between_flush_boxes_are_not_felt(self):
        lying = {"axis": [0, 0, 1], "angle": "90 deg"}
        for shape in ({"type": "sphere", "radius": 0.2},
                      {"type": "box", "size": [0.4, 0.4, 0.4], "orientation": {"euler": [0, 1, 0]}},
                      {"type": "capsule", "radius": 0.2, "length": 0.5, "orientation": lying},
                      {"type": "cylinder", "radius": 0.3, "length": 0.4}):
            for solver in SOLVERS:
                with self.subTest(shape=shape["type"], solver=solver):
                    self.assert_near(self.slide(shape, 0, solver).body("puck")["velocity"],
                                     [4, 0, 1], 2e-3)

    def test_a_low_step_is_felt(self):
        run = self.slide({"type": "box", "size": [0.4, 0.4, 0.4]}, 0.01)
        self.assertLess(run.body("puck")["velocity"][0], 3.5)

    def test_filters(self):
        crates = {"plain": {}, "ignoring": {"ignore": ["fl*"]}, "ghost": False,
                  "choosy": {"with": ["other"]}, "layered": {"layers": ["other"]}}
        bodies = [box(name, [2 * i, 0.5, 0], collision=rule)
                  for i, (name, rule) in enumerate(crates.items())]
        run = self.simulate({"world": {"duration": 1}, "bodies": [FLOOR] + bodies})
        self.assertEqual([name for name in crates if run.body(name)["position"][1] > 0],
                         ["plain", "layered"])

    def test_a_group_lets_its_bodies_and_ropes_through(self):
        groups = {"same": "pit", "other": "crates", "plain": "none"}
        run = self.simulate({
            "world": {"duration": 1},
            "bodies": [{**FLOOR, "collision": {"group": "pit"}}] + [
                box(name, [2 * i, 0.5, 0], collision={"group": group})
                for i, (name, group) in enumerate(groups.items())],
            "ropes": [{"name": f"{name}_rope", "from": [2 * i, 0.1, 2], "to": [2 * i + 1, 0.1, 2],
                       "segments": 4, "collision": {"group": group}}
                      for i, (name, group) in enumerate(groups.items())]})
        self.assertEqual([run.body(name)["position"][1] > 0 for name in groups],
                         [False, True, True])
        self.assertEqual([run.frame()["deformables"][f"{name}_rope"]["positions"][0][1] > 0
                          for name in groups], [False, True, True])

    def test_a_thin_sensor_sees_a_bullet(self):
        gate = box("gate", [5, 0, 0], [0.001, 1, 1], type="static")
        gate["shape"]["sensor"] = True
        run = self.simulate({
            "world": {"duration": 0.2},
            "bodies": [gate, box("shot", [0, 0, 0], [0.01] * 3, velocity=[200, 0, 0])],
            "metrics": {"seen": {"value": "touching(gate, shot)", "reduce": "first_time",
                                 "expect": {"value": "2 / 60", "tolerance": 1e-9}}}})
        for kind in ("sensor_enter", "sensor_exit"):
            self.assertEqual([event["bodies"] for event in run.events(kind)], [["gate", "shot"]])
        self.assertEqual(run.body("shot")["velocity"][0], 200)

    def test_removing_a_body_takes_it_out_of_a_sensor(self):
        zone = box("zone", [0, 0, 0], [5, 5, 5], type="static")
        zone["shape"]["sensor"] = True
        run = self.simulate({"world": {"duration": 0.2}, "bodies": [zone, box("crate", [0, 0, 0])],
                             "timeline": [{"at": 0.1, "remove": "crate"}]})
        self.assertEqual(len(run.events("sensor_exit")), 1)

    def test_a_path_is_met_without_lag(self):
        arm = box("arm", [9, 9, 9], type="kinematic", center_of_mass=[0, 0, 0],
                  path={"position": ["sin(3 * t)", 1, 0],
                        "orientation": {"axis": [0, 2, 0], "angle": "t^2"}})
        run = self.simulate({"world": {"duration": 1}, "bodies": [arm]})
        for time in (0, 0.5, 1):
            state = run.body("arm", time)
            self.assert_near(state["position"], [math.sin(3 * time), 1, 0], 1e-12)
            self.assert_near(state["velocity"], [3 * math.cos(3 * time), 0, 0], 1e-6)
            self.assert_near(state["angular_velocity"], [0, 2 * time, 0], 1e-6)
            self.assert_near(state["orientation"][1], math.sin(time**2 / 2), 1e-12)

    def test_a_conveyor_runs_along_its_own_axes_in_either_order(self):
        belt = box("belt", [0, -0.5, 0], [9, 1, 9], type="static", surface_velocity=[2, 0, 0],
                   orientation={"axis": [0, 1, 0], "angle": "90 deg"})
        crate = box("crate", [0, 0.1, 0], [1, 0.2, 1])
        for bodies in ([belt, crate], [crate, belt]):
            run = self.simulate({"world": {"duration": 1, "sleep": True}, "bodies": bodies})
            self.assert_near(run.body("crate")["position"], [0, 0.1, -2 + 4 / GRAVITY], 0.01)

    def test_a_box_keeps_its_place_on_a_turntable(self):
        table = box("table", [0, -0.5, 0], [6, 1, 6], type="kinematic", angular_velocity=[0, 1, 0])
        crate = box("crate", [1, 0.1, 0], [0.2] * 3, velocity=[0, 0, -1],
                    angular_velocity=[0, 1, 0])
        run = self.simulate({"world": {"duration": 6}, "bodies": [table, crate]})
        self.assert_near(math.hypot(*run.body("crate")["position"][::2]), 1, 0.015)

    def test_a_turntable_takes_particles_along(self):
        table = box("table", [0, -0.5, 0], [6, 1, 6], type="kinematic", angular_velocity=[0, 1, 0])
        rope = {"name": "it", "from": [1, 0.01, 0], "to": [1.1, 0.01, 0], "segments": 1, "mass": 1,
                "radius": 0.01}
        run = self.simulate({"world": {"duration": 2}, "bodies": [table], "ropes": [rope]})
        before, after = (run.frame(time)["deformables"]["it"]["positions"][0] for time in (1, 2))
        turned = math.atan2(before[2], before[0]) - math.atan2(after[2], after[0])
        self.assert_near(turned, 1, 0.01)

    def test_a_lopsided_ball_rolls_without_gaining_energy(self):
        ball = {"name": "ball", "position": [0, 0.5, 0], "center_of_mass": [0, -0.1, 0],
                "velocity": [1, 0, 0], "angular_velocity": [0, 0, -2.5], "mass": 1,
                "shape": {"type": "sphere", "radius": 0.5}, "material": {"friction": 8}}
        run = self.simulate({"world": {"duration": 10}, "bodies": [FLOOR, ball]})
        self.assert_near(run.energies()[-1], run.energies()[0],
                         0.03 * run.frames[0]["energy"]["kinetic"])

    def test_a_deep_overlap_is_named_and_parts_gently(self):
        run = self.simulate({"world": {"duration": 1, "gravity": [0, 0, 0]},
                             "bodies": [box("left", [0, 0, 0]), box("right", [0.4, 0, 0])]})
        self.assertIn("'left' and 'right' start inside each other", run.stderr)
        self.assert_near(math.dist(run.body("left")["position"], run.body("right")["position"]),
                         1, 0.01)
        self.assertEqual(max(run.energies()), 0)


class Sleep(ProgramTest):
    def stacks(self, *timeline, more=()):
        bodies = [box(f"{name}{i}", [x, 0.5 + i, 0], mass=1)
                  for name, x in (("near", 0), ("far", 5)) for i in range(3)]
        return self.simulate({"world": {"duration": 2.2, "sleep": True},
                              "output": {"include": ["contacts"]},
                              "bodies": [FLOOR, *bodies, *more], "timeline": timeline})

    def test_an_island_wakes_as_one_and_alone(self):
        run = self.stacks({"at": 2, "impulse": {"body": "near2", "linear": [1, 0, 0]}})
        self.assertEqual(len(run.events("sleep")), 6)
        self.assertEqual(names(run.events("wake")), ["near0", "near1", "near2"])

    def test_sleepers_go_on_reporting_their_weight(self):
        run = self.stacks({"at": 2, "impulse": {"body": "near2", "linear": [1e-6, 0, 0]}})
        for frame in run.frames[100:]:
            weight = sum(contact["force"][1] for contact in frame["contacts"]
                         if contact["bodies"][0] == "floor")
            self.assert_near(weight, 6 * GRAVITY, 0.5)

    def test_a_stack_falls_when_its_foot_goes(self):
        for action in ({"remove": "near0"}, {"set": {"bodies.near0.position": [-9, 0.5, 0]}}):
            run = self.stacks({"at": 2, **action})
            self.assert_near(run.body("near2")["position"][1], 2.5 - GRAVITY * 0.02, 0.005)

    def test_a_kinematic_body_wakes_what_it_pushes(self):
        ram = box("ram", [-1, 0.5, 0], type="kinematic",
                  path={"position": ["-1 + max(t - 2, 0)", 0.5, 0]})
        run = self.stacks(more=[ram])
        self.assertTrue(run.body("near0", 1.9).get("asleep"))
        self.assert_near(run.body("near0")["position"][0], 0.2, 0.01)

    def test_a_static_body_wakes_what_it_is_put_against(self):
        wedge = box("wedge", [-0.9, 0.5, 0], type="static")
        run = self.stacks({"at": 2, "add": {"bodies": [wedge]}})
        self.assert_near(run.body("near0")["position"][0], 0.1, 0.005)

    def test_switching_sleep_off_wakes_everything(self):
        run = self.stacks({"at": 2, "set": {"world.sleep": False}})
        self.assertEqual(len(run.events("wake")), 6)
