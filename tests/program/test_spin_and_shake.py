"""Ellipsoids that roll, gyroscopes, inputs that shake, and a grip that is shaken."""
import math

from harness import GRAVITY, SOLVERS, ProgramTest

EGG = """
params: {spin: [0, 0, 1]}
world: {duration: 2}
bodies:
  - {name: floor, type: static, shape: {type: plane}}
  - {name: egg, mass: 1, position: [0, 0.02, 0], shape: {type: ellipsoid, size: [0.1, 0.04, 0.08]},
     angular_velocity: spin, velocity: "cross(spin, [0, 0.02, 0])"}
"""
# A disc at the end of a level axle, in steady precession.
GYROSCOPE = """
params: {spin: 1000, rate: 9.81 * 0.1 / (0.05^2 / 2 * spin)}
world: {duration: 1}
bodies:
  - {name: rotor, position: [0.1, 0, 0], orientation: {euler: [0, 0, 90 deg]},
     shape: {type: cylinder, radius: 0.05, length: 0.01},
     angular_velocity: [spin, rate, 0], velocity: [0, 0, -0.1 * rate]}
joints: [{type: ball, bodies: [world, rotor], anchor: [0, 0, 0]}]
"""
TOP = """
world: {duration: 1}
bodies:
  - {type: static, shape: {type: plane}, material: {friction: 0}}
  - {name: top, position: [0, 0.03 * cos(0.3) + 0.001, 0], orientation: {euler: [0, 0, 0.3]},
     angular_velocity: [-150 * sin(0.3), 150 * cos(0.3), 0],
     shapes: [{type: cylinder, radius: 0.03, length: 0.005},
              {type: sphere, radius: 0.001, position: [0, -0.03, 0]}]}
"""
PROPELLER = """
world: {duration: 1, gravity: [0, 0, 0]}
bodies:
  - {name: hull, mass: 1, shape: {type: box, size: [0.2, 0.05, 0.2]}}
  - {name: blade, mass: 0.02, position: [0, 0.05, 0], shape: {type: box, size: [0.2, 0.004, 0.02]}}
joints: [{type: hinge, bodies: [hull, blade], axis: [0, 1, 0], motor: {speed: 300}}]
"""
ROLLER = """
params: {spin: 1}
world: {duration: 0.5}
bodies:
  - {type: kinematic, position: [0, -0.05, 0],
     shape: {type: cylinder, radius: 0.05, length: 0.3, orientation: {euler: [90 deg, 0, 0]}},
     path: {orientation: {axis: [0, 0, 1], angle: -spin * t}}}
  - {name: plank, position: [0, 0.01, 0], shape: {type: box, size: [9, 0.02, 0.1]},
     lock: [rx, ry, rz]}
"""
GRIP = """
world: {duration: 6}
solver: {type: direct}
bodies:
  - name: hand
    type: kinematic
    position: [0, 0.1, 0]
    path: {position: [0.05 * (1 - cos(4 * t)), 0.1 + 0.05 * (1 - cos(5 * t)), 0],
           orientation: {axis: [0, 1, 0], angle: 1 - cos(2 * t)}}
  - {repeat: {i: 2}, name: jaw$(i), mass: 0.1, position: [0.05 * i - 0.025, 0, 0],
     shape: {type: box, size: [0.01, 0.06, 0.03]}}
  - {name: part, mass: 0.2, shape: {type: box, size: [0.04, 0.04, 0.04]}}
joints:
  - {name: left, type: slider, bodies: [hand, jaw0], axis: [1, 0, 0], force: 10}
  - {name: right, type: slider, bodies: [hand, jaw1], axis: [1, 0, 0]}
  - {type: gear, joints: [left, right], ratio: -1}
"""


def shaken(kind, signal):
    body = {"name": "table", "shape": {"type": "sphere", "radius": 0.1}}
    slide = {"name": "slide", "type": "slider", "bodies": ["world", "table"], "axis": [1, 0, 0]}
    return {"world": {"duration": 0.2, "gravity": [0, 0, 0]}, "bodies": [body], **{
        "path": {"bodies": [{**body, "type": "kinematic", "path": {"position": [signal, 0, 0]}}]},
        "drive": {"joints": [{**slide, "motor": {"position": signal}}]},
        "control": {"joints": [slide], "actuators": [{"joint": "slide", "control": signal}]},
        "load": {"forces": [{"body": "table", "force": [signal, 0, 0]}]}}[kind]}


class Ellipsoids(ProgramTest):
    def test_one_rocks_with_the_period_of_its_curvature(self):
        radius, inertia = 0.05 ** 2 / 0.02, (0.05 ** 2 + 0.02 ** 2) / 5 + 0.02 ** 2
        rate = math.sqrt(GRAVITY * (radius - 0.02) / inertia)
        for solver in SOLVERS:
            run = self.simulate(EGG, {"solver.type": solver, "spin": [0, 0, 0.5],
                                      "world.duration": 0.5})
            for frame in run.frames:
                self.assert_near(frame["bodies"]["egg"]["angular_velocity"][2],
                                 0.5 * math.cos(rate * frame["time"]), 0.025)

    def test_one_keeps_its_energy_on_a_plane_a_ball_or_another(self):
        for shape, depth in (({"type": "plane"}, 0), ({"type": "sphere", "radius": 2}, 2),
                             ({"type": "ellipsoid", "size": [2, 0.2, 1]}, 0.1)):
            with self.subTest(shape=shape["type"]):
                run = self.simulate(EGG, {"spin": [1, 0, 2], "bodies.floor.shape": shape,
                                          "bodies.floor.position.y": -depth})
                start = run.frames[0]["energy"]
                for total in run.energies():
                    self.assert_near(total, start["total"], 0.05 * start["kinetic"])


class Gyroscopes(ProgramTest):
    def test_one_that_sweeps_let_fall_warns_and_precesses_once_it_is_direct(self):
        self.assertIn("as a gyroscope; set solver.type: direct", self.simulate(GYROSCOPE).stderr)
        run = self.simulate(GYROSCOPE, {"solver.type": "direct"}, "--strict")
        angle = GRAVITY * 0.1 / (0.05 ** 2 / 2 * 1000)
        self.assert_near(run.body("rotor")["position"],
                         [0.1 * math.cos(angle), 0, -0.1 * math.sin(angle)], 0.005)

    def test_a_top_that_leans_over_warns_and_stands_with_the_substeps_advised(self):
        self.assertIn("raise solver.substeps to 13", self.simulate(TOP).stderr)
        run = self.simulate(TOP, {"solver.substeps": 13}, "--strict")
        self.assert_near(run.body("top")["position"][1], 0.0296, 0.0002)

    def test_a_rotor_whose_axis_stays_put_draws_no_warning(self):
        self.assertNotIn("warning", self.simulate(PROPELLER).stderr)


class Shaking(ProgramTest):
    def test_an_input_that_is_aliased_warns_until_a_period_has_enough_substeps(self):
        for kind in ("path", "drive", "control", "load"):
            for hertz in (60, 120, 240, 1000):
                with self.subTest(kind=kind, hertz=hertz):
                    scene = shaken(kind, f"0.001 * sin(2 * pi * {hertz} * t)")
                    self.assertIn(f"the {kind} of", self.simulate(scene).stderr)
                    fine = self.simulate(scene, {"solver.substeps": math.ceil(hertz / 3)})
                    self.assertNotIn("shakes", fine.stderr)

    def test_ramps_stairs_and_noise_do_not_shake(self):
        for signal in ("1e6 + 3 * t", "t^3", "floor(170 * t)", "normal(floor(1e9 * t))",
                       "sin(150 * t)"):
            with self.subTest(signal=signal):
                self.assertNotIn("shakes", self.simulate(shaken("load", signal)).stderr)

    def test_a_slow_input_does_not_shake_where_it_turns_from_convex_to_concave(self):
        scene = shaken("load", 0)
        scene["forces"] = [{"body": "table", "force": [f"(t - {k} / 960)^{n}", 0, 0]}
                           for k in range(-48, 192) for n in (3, 5)]
        self.assertNotIn("shakes", self.simulate(scene).stderr)

    def test_a_shaken_grip_in_the_reduced_form_does_not_let_its_part_creep(self):
        run = self.simulate(GRIP, {}, "--strict")
        jaws = zip(run.body("jaw0")["position"], run.body("jaw1")["position"])
        self.assert_near(run.body("part")["position"], [(a + b) / 2 for a, b in jaws], 1e-4)

    def test_a_jointed_body_whose_path_starts_elsewhere_is_noted(self):
        self.assertNotIn("warning", self.simulate(GRIP, {}, "--frames", 1).stderr)
        run = self.simulate(GRIP, {"bodies.hand.position.y": 0}, "--frames", 1)
        self.assertIn("the path of 'hand' starts 0.1 m and 0 rad from", run.stderr)

    def test_a_roller_whose_path_turns_far_in_a_substep_drives_the_right_way(self):
        for spin in (1000, 480 * math.pi, 3000):
            for solver in SOLVERS:
                run = self.simulate(ROLLER, {"spin": spin, "solver.type": solver}, "--strict")
                self.assert_near(run.body("plank")["velocity"][0], 0.5 * GRAVITY * 0.5, 0.03)
