"""Errors that no single look finds large: they are brief, or they add up. Each warns, and no longer
does once its advice is followed."""
import math

from harness import GRAVITY, ProgramTest
from test_audit import faults

PENDULUM = """
params: {size: 1, damping: 0}
world: {duration: 1, gravity: [9.81 * sin(0.5), -9.81 * cos(0.5), 0]}
bodies:
  - {name: link, mass: 1, position: [0, -size / 2, 0], collision: false,
     shape: {type: box, size: [0.15 * size, size, 0.15 * size]}}
  - {name: bob, mass: 15, position: [0, -size, 0], linear_damping: damping,
     shape: {type: sphere, radius: 0.3 * size}}
joints:
  - {name: pivot, type: hinge, bodies: [world, link], anchor: [0, 0, 0], axis: [0, 0, 1]}
  - {type: fixed, bodies: [link, bob]}
"""
SPRING = """
params: {rate: 1, drive: 0}
world: {duration: 1, gravity: [0, 0, 0]}
bodies: [{name: bob, mass: 1, velocity: [rate, 0, 0], inertia: [0.01, 0.01, 0.01]}]
joints: [{type: slider, bodies: [world, bob], axis: [1, 0, 0],
          spring: {stiffness: rate * rate, rest: drive * sin(rate * t / 2)}}]
"""
# The jaw stalls on the wall, which then draws back faster than the jaw is driven.
JAW = """
params: {force: 1}
world: {duration: 0.5}
bodies:
  - {name: jaw, mass: 1, shape: {type: box, size: [0.1, 0.1, 0.1]}}
  - {name: wall, type: kinematic, position: [0.1, 0, 0], shape: {type: box, size: [0.1, 1, 1]}}
joints:
  - {name: grip, type: slider, bodies: [world, jaw], axis: [1, 0, 0],
     motor: {speed: 0.01, max_force: force}}
timeline: [{at: 0.25, set: {bodies.wall.velocity: [0.013, 0, 0]}}]
"""
ARM = """
params: {load: 1}
world: {duration: 1}
bodies:
  - {repeat: {i: 2}, name: link$(i), mass: 1, position: [0.15 + 0.3 * i, 0, 0], collision: false,
     shape: {type: box, size: [0.3, 0.045, 0.045]}}
  - {name: tool, mass: load, position: [0.6, 0, 0], shape: {type: sphere, radius: 0.09}}
joints:
  - {type: hinge, bodies: [world, link0], anchor: [0, 0, 0], axis: [0, 0, 1],
     motor: {position: 0, stiffness: 1e4, damping: 450}}
  - {type: hinge, bodies: [link0, link1], anchor: [0.3, 0, 0], axis: [0, 0, 1],
     motor: {position: 0, stiffness: 1e4, damping: 450}}
  - {name: wrist, type: fixed, bodies: [link1, tool]}
"""
PILE_DRIVER = """
params: {weights: 1}
world: {duration: 0.6}
bodies:
  - {name: pile, mass: 100, position: [0, -1, 0], shape: {type: box, size: [0.3, 2, 0.3]}}
  - {name: hammer, mass: 1000, position: [0, 0.45, 0], shape: {type: box, size: [0.5, 0.5, 0.5]}}
joints:
  - {name: soil, type: slider, bodies: [world, pile], axis: [0, -1, 0],
     friction: weights * 1100 * 9.81}
  - {type: slider, bodies: [world, hammer], axis: [0, 1, 0]}
"""
AUTO = {"solver.type": "auto"}


class SlowErrors(ProgramTest):
    def mend(self, scene, settings, code, words, advice):
        """Gives the run that warns, and the one that follows its advice."""
        wrong = self.simulate(scene, settings)
        self.assertIn(code, faults(wrong))
        for word in (words, *advice):
            self.assertIn(word, faults(wrong)[code]["message"])
        right = self.simulate(scene, {**settings, **advice})
        self.assertEqual(faults(right), {})
        return wrong, right

    def test_joints_that_gape_only_under_the_first_weight(self):
        wrong, right = self.mend(PENDULUM, {"size": 0.005, "damping": 20}, "open_joint", "open",
                                 AUTO)
        self.assertLess(faults(wrong)["open_joint"]["time"], 0.07)
        self.assertGreater(math.dist(*(run.frames[1]["bodies"]["bob"]["position"]
                                       for run in (wrong, right))), 0.05 * 0.005)

    def test_a_stalled_motor_that_lets_go_late(self):
        wrong, right = self.mend(JAW, {"force": 100}, "open_joint", "lets go too late", AUTO)
        self.assertGreater(wrong.frames[17]["joints"]["grip"]["motor_force"], 30)
        self.assert_near(right.frames[17]["joints"]["grip"]["motor_force"], 0, 0.1)

    def test_a_weak_motor_lets_go_in_time(self):
        run = self.simulate(JAW, {"force": 10})
        self.assertNotIn("open_joint", faults(run))
        self.assert_near(run.frames[17]["joints"]["grip"]["motor_force"], 0, 0.1)

    def test_servos_that_ring_under_a_modest_load(self):
        wrong, right = self.mend(ARM, {"load": 8}, "unconverged", "ring", AUTO)
        loads = [[abs(frame["joints"]["wrist"]["force"][1]) / (8 * GRAVITY)
                  for frame in run.frames[40:]] for run in (wrong, right)]
        self.assertGreater(max(loads[0]), 1.25)
        self.assert_near(max(loads[1]), 1, 0.01)

    def test_a_small_pendulum_that_added_inertia_slows(self):
        settings = {"size": 0.004, **AUTO}
        wrong, right = self.mend(PENDULUM, settings, "softened", "out of step",
                                 {"solver.substeps": 32})
        self.assertGreater(max(abs(a["joints"]["pivot"]["position"] -
                                   b["joints"]["pivot"]["position"])
                               for a, b in zip(wrong.frames, right.frames)), 0.1)

    def test_a_spring_that_keeps_its_energy_but_not_its_time(self):
        wrong, right = self.mend(SPRING, {"rate": 100}, "unconverged", "out of step",
                                 {"solver.substeps": 64})
        self.assertGreater(abs(wrong.body("bob")["position"][0] - math.sin(100)), 0.1)
        self.assert_near(right.body("bob")["position"][0], math.sin(100), 0.01)

    def test_a_pile_that_stops_within_a_few_substeps_of_the_blow(self):
        def share_of_true_set(run, weights):
            return run.joint("soil")["position"] / (0.2 * (1000 / 1100) ** 2 / (weights - 1))
        for solver in ("auto", "direct"):
            wrong, right = self.mend(PILE_DRIVER, {"weights": 10, "solver.type": solver},
                                     "unconverged", "slip", {"solver.substeps": 64})
            self.assertLess(share_of_true_set(wrong, 10), 0.85)
            self.assert_near(share_of_true_set(right, 10), 1, 0.03)
        gentle = self.simulate(PILE_DRIVER, {"weights": 2, **AUTO}, "--strict")
        self.assert_near(share_of_true_set(gentle, 2), 1, 0.05)

    def test_swings_that_are_slow_or_driven_are_sound(self):
        self.simulate(PENDULUM, {"size": 0.3, "world.duration": 20, **AUTO}, "--strict")
        self.simulate(SPRING, {"rate": 20, "world.duration": 5}, "--strict")
        self.simulate(SPRING.replace("stiffness", "damping: rate, stiffness"),
                      {"rate": 100, "drive": 1, "world.duration": 5}, "--strict")

    def test_a_resumed_run_finds_them_at_the_same_time(self):
        for scene, settings, frames in ((SPRING, {"rate": 80}, 20), (JAW, {"force": 100}, 16),
                                        (PILE_DRIVER, {"weights": 10, **AUTO}, 20)):
            whole = self.simulate(scene, settings)
            self.assertGreater(min(w["time"] for w in faults(whole).values()), frames / 60)
            self.simulate(scene, settings, "--frames", frames, "--checkpoint", "state")
            self.assertEqual(self.simulate(scene, settings, "--resume", "state").end, whole.end)
