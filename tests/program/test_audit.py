"""A wrong run warns, its advice mends it, and a right run is left alone."""
import re

from harness import GRAVITY, SCENES, SOLVERS, ProgramTest

# `size` scales every length and gravity, which leaves the motion the same.
WORLD = """
params: {size: 1, ratio: 1}
world: {duration: 1.5, gravity: [0, -9.81 * size, 0]}
solver: {max_depenetration_speed: 3 * size, restitution_threshold: size}
"""
FLOOR = "\n  - {name: floor, type: static, shape: {type: plane}}"
CUBE = "shape: {type: box, size: [0.2 * size, 0.2 * size, 0.2 * size]}"
STACK = WORLD + f"""bodies:{FLOOR}
  - {{name: light, position: [0, 0.1 * size, 0], mass: 1, {CUBE}}}
  - {{name: heavy, position: [0, 0.3 * size, 0], mass: ratio, {CUBE}}}
"""
HANGING = WORLD + f"""bodies:
  - {{name: light, position: [0, -0.2 * size, 0], mass: 1, {CUBE}}}
  - {{name: heavy, position: [0, -0.6 * size, 0], mass: ratio, {CUBE}}}
joints:
  - {{name: top, type: ball, bodies: [world, light], anchor: [0, 0, 0]}}
  - {{name: low, type: ball, bodies: [light, heavy], anchor: [0, -0.4 * size, 0]}}
"""
DRIVE = """
world: {duration: 1, gravity: [0, 0, 0]}
bodies:
  - {name: shaft, mass: 1, inertia: [1e-3, 1e-3, 1e-3]}
  - {name: wheel, mass: 1, inertia: [9, 9, 9]}
joints:
  - {name: drive, type: hinge, bodies: [world, shaft], axis: [0, 0, 1], motor: {speed: 5 * t}}
  - {type: fixed, bodies: [shaft, wheel]}
"""
STIFF = """
world: {duration: 0.5, gravity: [0, 0, 0]}
bodies: [{name: bob, mass: 1, velocity: [1, 0, 0]}]
joints: [{type: slider, bodies: [world, bob], axis: [1, 0, 0], spring: {stiffness: 1e7}}]
"""
SIZES = (1e-3, 1, 500)


def faults(run):
    return {w["code"]: w for w in run.end.get("warnings", []) if w["time"] is not None}


def lifted(speed):
    """A blow on a body at rest is solved as an impact, so this leaves it to the sweeps."""
    return {"bodies.floor.type": "kinematic", "bodies.floor.velocity": [0, speed, 0],
            "bodies.light.velocity": [0, speed, 0]}


class Faults(ProgramTest):
    def mend(self, scene, settings, code):
        """Checks that the run has the fault, and gives the run that follows the advice."""
        found = faults(self.simulate(scene, settings))
        self.assertIn(code, found)
        solver = re.search(r"solver\.type: (\w+)", found[code]["message"])
        if not solver:
            self.assertIn("solver.substeps", found[code]["message"])
        advice = {"solver.type": solver[1]} if solver else {"solver.substeps": 256}
        run = self.simulate(scene, {**settings, **advice})
        self.assertEqual(faults(run), {})
        return run

    def test_a_crushed_box_overlaps_at_every_size(self):
        for size in SIZES:
            run = self.mend(STACK, {"ratio": 3000, "size": size}, "overlap")
            self.assert_near(run.body("heavy")["position"][1] / size, 0.3, 0.003)

    def test_an_overloaded_joint_opens_at_every_size(self):
        for size in SIZES:
            run = self.mend(HANGING, {"ratio": 1e4, "size": size}, "open_joint")
            self.assert_near(run.body("heavy")["position"][1] / size, -0.6, 1e-3)

    def test_a_load_that_rings_is_unconverged_at_every_size(self):
        for size in SIZES:
            run = self.mend(HANGING, {"ratio": 200, "size": size}, "unconverged")
            peak = max(frame["joints"]["low"]["force"][1] for frame in run.frames)
            self.assert_near(peak / (200 * GRAVITY * size), 1, 0.05)

    def test_a_load_that_is_thrown_back_without_restitution(self):
        for size in SIZES:
            settings = {"ratio": 25, "size": size, "world.duration": 0.25,
                        "bodies.heavy.position": [0, 0.45 * size, 0], **lifted(0.04 * size)}
            found = faults(self.simulate(STACK, settings))
            self.assertIn("spring", found["unconverged"]["message"])
            run = self.mend(STACK, settings, "unconverged")
            self.assert_near(run.body("heavy")["position"][1] / size, 0.31, 0.003)

    def test_a_small_stack_that_rattles_at_rest(self):
        scene = f"""world: {{duration: 0.3, gravity: [0.5, -9.8, 0]}}
bodies:{FLOOR}
  - {{position: [0, 0.001, 0], mass: 1, shape: {{type: cylinder, radius: 0.001, length: 0.002}}}}
  - {{name: load, position: [0, 0.003, 0], mass: 1.5,
     shape: {{type: box, size: [0.002, 0.002, 0.002]}}}}
"""
        self.assert_near(self.mend(scene, {}, "unconverged").body("load")["position"],
                         [0, 0.003, 0], 2e-5)

    def test_what_auto_leaves_to_the_sweeps_is_sent_to_the_direct_solver(self):
        settings = {"solver.type": "auto", "ratio": 3.9, "world.gravity": [0, 0, 0],
                    "bodies.heavy.position": [0, 0.4, 0], "bodies.heavy.velocity": [0, -1, 0],
                    **lifted(0.04)}
        run = self.mend(STACK, settings, "energy")
        self.assertEqual(run.header["scene"]["solver"]["type"], "direct")
        self.assert_near(run.body("heavy")["velocity"], [0, 0.04, 0], 1e-6)

    def test_a_motor_that_loses_its_work(self):
        run = self.mend(DRIVE, {}, "unconverged")
        self.assert_near(run.joint("drive")["motor_force"], 45, 1)

    def test_a_spring_too_stiff_for_the_step_loses_energy(self):
        self.assert_near(self.mend(STIFF, {}, "energy").energies()[-1], 0.5, 0.05)

    def test_a_large_sound_island_hides_no_small_one(self):
        scene = STIFF.replace("}]\njoints", "}, {mass: 1e9, velocity: [0, 9, 0]}]\njoints")
        self.assertEqual(faults(self.simulate(scene))["energy"]["names"], ["bob"])

    def test_the_last_frames_are_audited_too(self):
        self.assertIn("energy", faults(self.simulate(STIFF, None, "--frames", 3)))

    def test_a_body_that_passes_through_another_between_audits(self):
        scene = WORLD + f"""bodies:{FLOOR}
  - {{name: plate, position: [0, 0.01, 0], mass: 0.01, shape: {{type: box, size: [1, 0.02, 1]}}}}
  - {{name: ram, position: [0, 0.15, 0], mass: 1e4, velocity: [0, -2, 0], {CUBE}}}
"""
        found = faults(self.simulate(scene, None, "--frames", 6))
        self.assertIn("plate", found["overlap"]["names"])

    def test_a_blade_that_cuts_into_a_mesh_in_the_direct_solver(self):
        run = self.simulate("""
world: {duration: 0.1}
solver: {type: direct}
bodies:
  - {name: floor, type: static, shape: {type: mesh, triangles: [[0, 1, 2], [0, 2, 3]],
     vertices: [[-2, 0, -2], [2, 0, -2], [2, 0, 2], [-2, 0, 2]]}}
  - {name: blade, position: [0, 0.5, 0], velocity: [0, -100, 0],
     angular_velocity: [87, 133, -38], shape: {type: box, size: [0.5, 0.002, 0.3]}}
""")
        self.assertEqual(faults(run)["overlap"]["names"], ["blade", "floor"])

    def test_a_resumed_run_finds_the_same_faults(self):
        settings = {"ratio": 1000}
        whole = self.simulate(HANGING, settings)
        for frames in (5, 13, 21):
            self.simulate(HANGING, settings, "--frames", frames, "--checkpoint", "state")
            self.assertEqual(self.simulate(HANGING, settings, "--resume", "state").end, whole.end)


class SoundRuns(ProgramTest):
    def assert_sound(self, scene, settings=None):
        for solver in SOLVERS:
            run = self.simulate(scene, {**(settings or {}), "solver.type": solver})
            self.assertEqual(faults(run), {})

    def test_like_masses_at_every_size(self):
        for size in SIZES:
            self.assert_sound(STACK, {"size": size})
            self.assert_sound(HANGING, {"size": size, "bodies.heavy.velocity": [size, 0, 0]})

    def test_a_starting_overlap_that_closes(self):
        deep = {"bodies.light.position": [0, 0.02, 0], "bodies.heavy.position": [1, 0.1, 0]}
        for more in ({}, {"solver.max_depenetration_speed": 0.02},
                     {"solver.position_correction": "baumgarte"},
                     {"solver.position_iterations": 0}):
            self.assert_sound(STACK, {**deep, **more})

    def test_a_starting_overlap_that_cannot_close_is_a_fault(self):
        wedged = {"bodies.heavy.type": "static", "bodies.heavy.position": [0, 0.25, 0]}
        self.assertIn("overlap", faults(self.simulate(STACK, wedged)))

    def test_a_teleport_that_opens_a_joint(self):
        self.assert_sound(
            HANGING + "timeline: [{at: 0.5, set: {bodies.heavy.position: [0, -1, 0]}}]")

    def test_a_length_that_jumps(self):
        self.assert_sound(WORLD + """bodies: [{name: bob, position: [0, -1, 0], mass: 1}]
joints: [{type: distance, bodies: [world, bob], length: "if(t < 0.51, 1, 0.5)"}]""")

    def test_joints_that_start_open(self):
        self.assertEqual(faults(self.simulate(SCENES / "correction_methods.yaml")), {})
