"""Force models and force substepping, against closed forms."""
import math

from harness import GRAVITY, ProgramTest

SPACE = "world: {gravity: [0, 0, 0], duration: 1}\n"


class Models(ProgramTest):
    def assert_second_order(self, scene, read, exact):
        errors = [abs(read(self.simulate(scene, {"solver.substeps": count})) - exact)
                  for count in (1, 2)]
        self.assert_near(errors[0] / errors[1], 4, 0.4)

    def test_a_damped_spring_is_second_order(self):
        scene = SPACE + """
bodies: [{name: a, mass: 1, position: [1, 0, 0], velocity: [-1, 0, 0]}]
forces: [{type: force, force: -26 * self.position - 2 * self.velocity}]
"""
        self.assert_second_order(scene, lambda run: run.body("a")["position"][0],
                                 math.cos(5) / math.e)

    def test_state_is_second_order(self):
        scene = SPACE + """
bodies: [{name: a, mass: 1}]
forces: [{name: f, type: force, state: {s: {initial: 1, rate: -3 * f.s}}}]
"""
        self.assert_second_order(scene, lambda run: run.frame()["forces"]["f"]["state"]["s"],
                                 math.exp(-3))

    def test_a_switched_force_gives_exactly_its_impulse(self):
        run = self.simulate(SPACE + """
bodies: [{name: a, mass: 2}]
forces: [{type: force, force: ["if(t > 0.25 and t < 0.75, 8, 0)", 0, 0]}]
""")
        self.assert_near(run.body("a")["velocity"], [2, 0, 0], 1e-12)

    def test_point_and_frame(self):
        run = self.simulate("""
world: {gravity: [0, 0, 0], timestep: 1e-4, frames: 1}
bodies:
  - {name: a, mass: 1, inertia: [1, 1, 1], center_of_mass: [1, 0, 0],
     orientation: {axis: [0, 0, 1], angle: 90 deg}}
forces: [{name: f, type: force, body: a, frame: body, force: [0, 3, 0], point: [3, 0, 0]}]
""")
        self.assert_near(run.frame()["forces"]["f"]["force"], [-3, 0, 0], 1e-6)
        self.assert_near(run.frame()["forces"]["f"]["torque"], [0, 0, 6], 1e-6)

    def test_patterns_reach_bodies_that_come_later(self):
        run = self.simulate(SPACE + """
bodies: [{name: leaf0, mass: 1}, {name: rock, mass: 1}]
forces: [{type: drag, bodies: [leaf*, leaf0], linear: 2, wind: [1, 0, 0]}]
timeline: [{at: 0.5, add: {bodies: [{name: leaf1, mass: 1}]}}]
""")
        speeds = [run.body(name)["velocity"][0] for name in ("leaf0", "leaf1", "rock")]
        self.assert_near(speeds, [1 - math.exp(-2), 1 - math.exp(-1), 0], 1e-5)

    def test_an_orbit_keeps_its_radius(self):
        run = self.simulate("""
world: {gravity: [0, 0, 0], duration: 30}
bodies: [{name: a, mass: 7, position: [3, 0, 0], velocity: [0, 3, 0]}]
forces: [{type: attractor, center: [2, 0, 0], strength: 9}]
""")
        for position in run.track("a"):
            self.assert_near(math.dist(position, [2, 0, 0]), 1, 1e-4)

    def test_buoyancy_acts_at_the_centroid(self):
        run = self.simulate("""
world: {frames: 1}
bodies:
  - name: a
    lock: [x, y, z, rx, ry, rz]
    shapes:
      - {type: box, size: [1, 1, 1], position: [2, 0, 0]}
      - {type: box, size: [1, 1, 1], position: [-2, 0, 0], material: {density: 3000}}
forces: [{name: water, type: buoyancy, level: -0.25}]
""")
        water = run.frame()["forces"]["water"]
        self.assert_near(water["force"], [0, 500 * GRAVITY, 0], 1e-6)
        self.assert_near(water["torque"], [0, 0, 500 * GRAVITY], 1e-6)

    def test_a_force_that_is_not_finite_names_its_line_and_time(self):
        self.write("scene.yaml", "bodies: [{name: a, mass: 1}]\nforces:\n"
                   "  - {type: force, force: [sqrt(0.5 - t), 0, 0]}\n")
        message = self.physsim("run", "scene.yaml", "-o", "out.jsonl", status=3).stderr
        self.assertRegex(message, r"scene.yaml:3: .*frame 31.*'a'.*t = 0.5")
        self.assertEqual((self.folder / "out.jsonl.partial").read_text().count('"frame":'), 31)

    def test_a_changing_force_wakes_its_body_and_a_steady_one_does_not(self):
        scene = """
world: {duration: 3, sleep: true}
bodies:
  - {type: static, shape: {type: plane}}
  - {name: a, mass: 1, position: [0, 0.5, 0], shape: {type: box, size: [1, 1, 1]}}
forces: [{type: force, force: [0, "if(t < 2, 5, 10.81)", 0]}]
"""
        run = self.simulate(scene)
        self.assertEqual(len(run.events("sleep")), 1)
        self.assertTrue(run.body("a", 2).get("asleep"))
        self.assert_near(run.body("a")["velocity"][1], 1, 1e-3)


class Substepping(ProgramTest):
    def test_forces_on_one_body_advance_together(self):
        """Each alone would take the speed down by a factor of e^2."""
        run = self.simulate("""
world: {gravity: [0, 0, 0], timestep: 0.1, frames: 1}
solver: {substeps: 1}
bodies: [{name: a, mass: 1, velocity: [1, 0, 0]}]
forces:
  - {name: f, type: drag, linear: 20, substep: 1/30000}
  - {name: g, type: drag, linear: 20, substep: 1/7000}
""")
        self.assert_near(run.body("a")["velocity"][0], math.exp(-4), 2e-4)
        self.assert_near(run.frame()["forces"]["f"]["force"][0], -5 * (1 - math.exp(-4)), 0.01)

    def test_the_estimate_has_gravity_and_the_plain_forces(self):
        run = self.simulate("""
solver: {substeps: 1}
world: {duration: 0.5}
bodies: [{name: a, mass: 2}]
forces: [{type: drag, linear: 1000, substep: 1e-4}, {type: force, force: [5, 0, 0]}]
""")
        self.assert_near(run.body("a")["velocity"], [0.005, -2 * GRAVITY / 1000, 0], 1e-9)

    def test_two_bodies_see_each_other(self):
        run = self.simulate(SPACE + """
solver: {substeps: 1}
bodies: [{name: a, mass: 1, velocity: [4, 0, 0]}, {name: b, mass: 3}]
forces:
  - {type: force, body: a, force: 900 * (b.velocity - a.velocity), substep: 1e-4}
  - {type: force, body: b, force: 900 * (a.velocity - b.velocity), substep: 1e-4}
""")
        self.assert_near([run.body(name)["velocity"][0] for name in "ab"], [1, 1], 1e-9)

    def test_a_joint_is_read_at_the_estimate(self):
        scene = SPACE + """
bodies: [{name: a, mass: 1, velocity: [1, 0, 0]}]
joints: [{name: rail, type: slider, bodies: [world, a], axis: [1, 0, 0]}]
forces: [{type: force, body: a, force: [%s, 0, 0], substep: 1e-3}]
"""
        runs = [self.simulate(scene % law) for law in
                ("-90 * rail.position - rail.speed", "-90 * a.position.x - a.velocity.x")]
        self.assert_near(runs[0].body("a")["position"], runs[1].body("a")["position"], 1e-9)

    def test_a_substep_above_the_timestep_warns(self):
        run = self.simulate(SPACE + "bodies: [{mass: 1}]\nforces: [{type: drag, substep: 4}]")
        self.assertRegex(run.stderr, "warning.*substep")
