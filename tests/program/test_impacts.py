"""Bounces and fast bodies, against closed forms."""
import math
import random

from harness import GRAVITY, SOLVERS, ProgramTest

SPACE = {"gravity": [0, 0, 0], "duration": 0.5}
FLOOR = {"name": "floor", "type": "static", "shape": {"type": "plane"}}


def ball(name, position, velocity=(0, 0, 0), radius=0.1, bounce=1, friction=0, **keys):
    return {"name": name, "position": position, "velocity": velocity, "mass": 1,
            "shape": {"type": "sphere", "radius": radius},
            "material": {"restitution": bounce, "friction": friction}, **keys}


def box(name, position, size, **keys):
    return {"name": name, "position": position, "shape": {"type": "box", "size": size}, **keys}


class Impacts(ProgramTest):
    def runs(self, bodies, world=SPACE, **sections):
        for solver in SOLVERS:
            yield self.simulate({"world": world, "bodies": bodies, **sections},
                                {"solver.type": solver})

    def test_a_bounce_follows_the_exact_parabolas(self):
        landing, speed = math.sqrt(2 * 1.3 / GRAVITY), 0.7 * math.sqrt(2 * 1.3 * GRAVITY)
        for run in self.runs([FLOOR, ball("ball", [0, 1.4, 0], bounce=0.7)], {"duration": 1}):
            flight = 1 - landing
            self.assert_near(run.body("ball")["position"][1],
                             0.1 + speed * flight - GRAVITY * flight**2 / 2, 1e-9)

    def test_a_ball_settles_without_a_threshold(self):
        for run in self.runs([FLOOR, ball("ball", [0, 1, 0], bounce=0.6)], {"duration": 3},
                             solver={"restitution_threshold": 0}):
            self.assert_near(run.body("ball")["velocity"], [0, 0, 0], 1e-6)

    def test_a_flat_box_rebounds_without_spin(self):
        crate = box("crate", [0, 1, 0], [0.7, 0.2, 0.3], material={"restitution": 0.6})
        for run in self.runs([FLOOR, crate], {"duration": 0.8}):
            self.assert_near(run.body("crate")["angular_velocity"], [0, 0, 0], 1e-6)
            peak = max(position[1] for position in run.track("crate")[30:])
            self.assert_near(peak, 0.1 + 0.36 * 0.9, 1e-3)

    def test_friction_acts_during_a_bounce(self):
        for friction, speed in ((0.02, 3 - 0.02 * 1.5 * 4), (1, 3 * 5 / 7)):
            floor = {**FLOOR, "material": {"friction": friction}}
            thrown = ball("ball", [0, 0.5, 0], [3, -4, 0], bounce=0.5, friction=friction)
            for run in self.runs([floor, thrown]):
                self.assert_near(run.body("ball")["velocity"], [speed, 2, 0], 1e-8)

    def test_a_glancing_blow_leaves_along_the_line_of_centres(self):
        bodies = [ball("cue", [-1, 0.12, 0], [30, 0, 0]), ball("target", [0, 0, 0])]
        for run in self.runs(bodies):
            self.assert_near(run.body("target")["velocity"], [24 * 0.8, -24 * 0.6, 0], 2e-3)

    def test_two_balls_send_two_along_a_touching_row(self):
        row = [ball(f"ball{i}", [0.2 * i - 0.3 * (i < 2), 0, 0], [3 * (i < 2), 0, 0])
               for i in range(6)]
        for run in self.runs(row):
            self.assert_near([run.body(f"ball{i}")["velocity"][0] for i in range(6)],
                             [0, 0, 0, 0, 3, 3], 1e-8)

    def test_a_light_plate_answers_with_the_floor_under_it(self):
        bodies = [FLOOR, box("plate", [0, 0.01, 0], [1, 0.02, 1], mass=0.1),
                  ball("ball", [0.1, 1.12, 0], bounce=0.8)]
        for run in self.runs(bodies, {"duration": 1}):
            self.assert_near(max(p[1] for p in run.track("ball")[30:]), 0.12 + 0.64, 0.005)
            self.assert_near(run.body("plate")["position"], [0, 0.01, 0], 0.002)

    def test_a_hinged_bar_answers_with_its_moment_about_the_hinge(self):
        bodies = [box("bar", [0, 1, 0], [0.02, 2, 0.02], mass=3),
                  ball("ball", [-0.5, 1.5, 0], [4, 0, 0])]
        hinge = {"name": "hinge", "type": "hinge", "bodies": ["world", "bar"],
                 "anchor": [0, 0, 0], "axis": [0, 0, 1]}
        mass = (3 + 3 * (4 + 0.02**2) / 12) / 1.5**2
        for run in self.runs(bodies, {**SPACE, "duration": 0.15}, joints=[hinge]):
            speed = 4 * (1 - mass) / (1 + mass)
            self.assert_near(run.body("ball")["velocity"], [speed, 0, 0], 1e-6)
            self.assert_near(run.energies()[-1], 8, 0.01)
        run = next(self.runs(bodies, joints=[{**hinge, "break_force": 50}]))
        self.assertEqual(len(run.events("joint_broken")), 1)

    def test_a_jointed_pair_keeps_its_energy(self):
        bodies = [FLOOR, ball("a", [0, 1, 0]), ball("b", [0.8, 1.6, 0])]
        for run in self.runs(bodies, {"duration": 10}, solver={"restitution_threshold": 0.01},
                             joints=[{"type": "distance", "bodies": ["a", "b"]}]):
            self.assert_near(run.energies()[-1] / run.energies()[0], 1, 0.02)

    def test_a_tumbling_box_gains_no_energy(self):
        die = box("die", [0, 1, 0], [0.3, 0.1, 0.2], angular_velocity=[3, 5, 9],
                  material={"restitution": 0.9, "friction": 0.6})
        for run in self.runs([FLOOR, die], {"duration": 6}):
            energies = run.energies()
            rise = max(after - before for before, after in zip(energies, energies[1:]))
            self.assertLess(rise, 2e-3 * energies[0])

    def test_a_bounce_is_reported_as_a_force(self):
        bodies = [FLOOR, ball("ball", [0, 3, 0], [0, -200, 0], bounce=0.5)]
        for run in self.runs(bodies, output={"include": ["contacts"]}):
            forces = [contact["force"][1] for frame in run.frames
                      for contact in frame.get("contacts", [])]
            self.assert_near(sum(forces) / 60, 300, 1e-6)
            self.assertEqual(len(run.events("contact_begin")), 1)
            self.assertEqual(len(run.events("contact_end")), 1)

    def test_a_fast_ball_stays_between_thin_walls(self):
        walls = [box(f"wall{side}", [0.15 * side, 0, 0], [0.002, 9, 9], type="static")
                 for side in (-1, 1)]
        for run in self.runs(walls + [ball("ball", [0, 0, 0], [500, 1, 0], radius=0.01)]):
            self.assertLess(max(abs(p[0]) for p in run.track("ball")), 0.14)
            self.assert_near(abs(run.body("ball")["velocity"][0]), 500, 1e-6)

    def test_a_struck_pellet_does_not_pass_the_wall_behind_it(self):
        for bounce in (0, 1):
            bodies = [box("wall", [2.3, 0, 0], [0.002, 9, 9], type="static"),
                      ball("shot", [0, 0, 0], [300, 0, 0], radius=0.01, bounce=bounce),
                      ball("pellet", [2, 0, 0], radius=0.01, bounce=bounce)]
            for run in self.runs(bodies):
                for name in ("shot", "pellet"):
                    self.assertLess(max(p[0] for p in run.track(name)), 2.3)

    def test_deflected_and_spinning_bodies_stay_in_a_mesh(self):
        corners = [[x, y, z] for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)]
        quads = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
        room = {"type": "static", "shape": {
            "type": "mesh", "vertices": corners,
            "triangles": [part for a, b, c, d in quads for part in ([a, c, b], [a, d, c])]}}
        for shape in ({"type": "capsule", "radius": 0.01, "length": 0.04},
                      {"type": "box", "size": [0.2, 0.1, 0.15]}):
            for bounce in (0, 0.9):
                shot = {"name": "shot", "position": [-0.7, 0.4, 0], "shape": shape,
                        "velocity": [-160, -20, 145], "angular_velocity": [5, 3, 7],
                        "material": {"restitution": bounce, "friction": 0}}
                for run in self.runs([room, shot]):
                    self.assertLess(max(abs(x) for p in run.track("shot") for x in p), 1)

    def test_a_plate_that_is_impaled_on_a_mesh_comes_out_on_its_own_side(self):
        quads = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
        room = {"type": "static", "shape": {
            "type": "mesh",
            "vertices": [[x, y, z] for x in (-2, 2) for y in (0, 4) for z in (-2, 2)],
            "triangles": [part for a, b, c, d in quads for part in ([a, b, c], [a, c, d])]}}
        # This throw leaves it stuck in the floor and a wall, with its centre just inside.
        plate = box("plate", [-0.516, 2.8, -0.505], [0.5, 0.002, 0.3],
                    material={"density": 200, "friction": 0.2},
                    orientation=[0.47698996843830255, 0.4139853948238934, -0.021813804937612202,
                                 -0.9374604373602902],
                    velocity=[448.50163256386816, -371.0514804794638, -388.56519461335694],
                    angular_velocity=[-26.965392308126752, 86.17915685573985, -115.58192659818747])
        for run in self.runs([room, plate], {"duration": 0.5}):
            x, y, z = run.body("plate")["position"]
            self.assertLess(max(abs(x), abs(y - 2), abs(z)), 2)

    def check_a_crowd_of_fast_bodies_stays_in_a_room(self, seeds, **keys):
        walls = [box(f"wall{axis}{side}", [side * (k == axis) for k in range(3)],
                     [0.004 if k == axis else 2.004 for k in range(3)], **keys)
                 for axis in range(3) for side in (-1, 1)]
        shapes = [{"type": "box", "size": [0.2, 0.1, 0.15]}, {"type": "sphere", "radius": 0.1},
                  {"type": "capsule", "radius": 0.01, "length": 0.04},
                  {"type": "cylinder", "radius": 0.02, "length": 0.02},
                  {"type": "box", "size": [0.04, 0.02, 0.03]}]
        for seed in range(seeds):
            chance = random.Random(seed)
            crowd = [{"name": f"b{i}", "position": [0.35 * i - 0.7, 0, 0], "shape": shape,
                      "velocity": [chance.uniform(-270, 270) for _ in range(3)],
                      "material": {"restitution": 1, "friction": 0}}
                     for i, shape in enumerate(shapes)]
            for run in self.runs(walls + crowd, {"duration": 0.2}):
                self.assertLess(max(abs(x - speed * frame["time"]) for frame in run.frames
                                    for body in crowd for x, speed in
                                    zip(frame["bodies"][body["name"]]["position"],
                                        keys.get("velocity", (0, 0, 0)))), 1, f"seed {seed}")

    def test_a_crowd_of_fast_bodies_stays_in_a_room(self):
        self.check_a_crowd_of_fast_bodies_stays_in_a_room(12, type="static")

    def test_a_crowd_of_fast_bodies_stays_in_a_moving_room(self):
        self.check_a_crowd_of_fast_bodies_stays_in_a_room(4, type="kinematic", velocity=[50, 5, 0])

    def test_a_fast_bounce_goes_under_a_hanging_wall(self):
        bodies = [FLOOR, box("wall", [0, 1.2, 0], [0.002, 2, 9], type="static"),
                  ball("ball", [-0.5, 0.51, 0], [240, -240, 0], radius=0.01)]
        for run in self.runs(bodies):
            self.assert_near(run.body("ball")["position"], [119.5, 119.51, 0], 1e-3)

    def test_a_fast_roller_runs_straight(self):
        for kind in ("capsule", "cylinder"):
            roller = {"name": "roller", "position": [0, 0.1, 0], "velocity": [25, 0, 0],
                      "angular_velocity": [0.001, 0, -250],
                      "shape": {"type": kind, "radius": 0.1, "length": 0.2,
                                "orientation": {"euler": [math.pi / 2, 0, 0]}}}
            for run in self.runs([FLOOR, roller], {"duration": 3}):
                self.assert_near(run.body("roller")["position"], [75, 0.1, 0], 0.01)

    def test_a_redundant_joint_does_not_change_a_bounce(self):
        floor = {**FLOOR, "material": {"friction": 0}}
        weld = {"type": "fixed", "bodies": ["a", "b"], "anchor": [0, 1.5, 0]}
        rod = {"type": "distance", "bodies": ["a", "b"],
               "anchors": [[0.4, 2, -0.6], [-0.6, 1, 0.6]]}
        for drop in (0, 5, 7, 9):
            bodies = [floor, ball("a", [0.5, 2, -0.5], [-1, -drop, 2]),
                      ball("b", [-0.5, 1, 0.5], [0, -drop, 0])]
            plain = self.runs(bodies, {"duration": 1}, joints=[weld])
            for once, twice in zip(plain, self.runs(bodies, {"duration": 1}, joints=[weld, rod])):
                self.assert_near(twice.energies()[-1] / twice.energies()[1], 1, 0.002)
                self.assert_near(twice.body("a")["position"], once.body("a")["position"], 0.05)

    def test_a_whirling_pair_gains_nothing_by_a_bounce(self):
        weld = {"type": "fixed", "bodies": ["a", "b"], "anchor": [0, 1.4, 0]}
        bodies = [FLOOR] + [ball(name, [0.4 * side, 1.4, 0], [0, 12 * side - 5, 0], radius=0.3,
                                 angular_velocity=[0, 0, 30])
                            for name, side in (("a", -1), ("b", 1))]
        for run in self.runs(bodies, joints=[weld]):
            self.assertGreater(run.body("a")["velocity"][1] + run.body("b")["velocity"][1], 0)
            self.assertLess(run.energies()[-1], 1.005 * run.energies()[0])

    def test_a_wedged_ball_ends(self):
        walls = [box(f"wall{side}", [0.6 * side, 0, 0], [1, 9, 9], type="static")
                 for side in (-1, 1)]
        for run in self.runs(walls + [ball("ball", [0, 0, 0], [5, 0, 0])]):
            self.assert_near(run.body("ball")["position"], [0, 0, 0], 1e-3)

    def test_a_near_miss_is_not_felt(self):
        for speed in (3, 30, 300):
            bodies = [box("post", [1, -0.6005, 0], [0.1, 1, 1], type="static"),
                      ball("ball", [0, 0, 0], [speed, 0, 0], bounce=0)]
            for run in self.runs(bodies):
                self.assert_near(run.body("ball")["velocity"], [speed, 0, 0], 1e-9)

    def test_thousands_of_bodies_in_one_place_are_refused_with_the_cause(self):
        path = self.write("heap.yaml",
                          "bodies: [{repeat: {i: 2000}, shape: {type: sphere, radius: 1}}]")
        done = self.physsim("run", path, status=2)
        self.assertIn("check that repeated bodies have different positions", done.stderr)


class Landings(ProgramTest):
    def test_a_crate_that_lands_on_loose_crates_stays_down(self):
        for size, count, mass, drop in ((0.5, 1, 1, 1), (0.5, 3, 1, 1.03), (0.5, 1, 3, 0.3),
                                        (0.05, 1, 1, 0.04), (4, 4, 1, 2)):
            top = size * (count + 0.5)
            run = self.simulate({"world": {"duration": 1.5}, "bodies": [
                FLOOR, *(box(f"crate{k}", [0, size * (k + 0.5), 0], [size] * 3, mass=1)
                         for k in range(count)),
                box("top", [0.1 * size, top + drop, 0], [size] * 3, mass=mass)]})
            rebound = max(velocity[1] for velocity in run.track("top", "velocity"))
            self.assert_near(rebound / math.sqrt(2 * GRAVITY * drop), 0, 0.02)
            self.assert_near(run.body("top")["position"], [0.1 * size, top, 0], 0.02 * size)

    def test_a_landing_too_hard_for_one_impact_warns(self):
        run = self.simulate({"world": {"duration": 1.2}, "bodies": [
            FLOOR, *(box(f"crate{k}", [0, 0.25 + k / 2, 0], [0.5] * 3, mass=1) for k in range(4)),
            box("top", [0, 3.25, 0], [0.5] * 3, mass=64)]})
        self.assertIn("set solver.type: auto", run.stderr)

    def test_a_crate_stays_down_on_one_that_a_belt_carries(self):
        run = self.simulate({"world": {"duration": 1}, "bodies": [
            {**FLOOR, "surface_velocity": [1, 0, 0]},
            box("crate", [0, 0.25, 0], [0.5] * 3, velocity=[1, 0, 0]),
            box("top", [0, 1.75, 0], [0.5] * 3, velocity=[1, 0, 0])]})
        self.assert_near(max(velocity[1] for velocity in run.track("top", "velocity")), 0, 0.05)
