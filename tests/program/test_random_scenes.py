"""Laws that hold in any scene, tried on random ones. PHYSSIM_SEEDS sets how many."""
import math
import os

import numpy
from harness import ProgramTest
from random_scenes import PITCH, in_space, mechanism, on_the_ground

SEEDS = range(int(os.environ.get("PHYSSIM_SEEDS", 6)))
# Each of these once broke a law.
GROUND_SEEDS = [3, 21, 179, 251, 259, 383]
SPACE_SEEDS = [76, 98, 109, 221, 541, 572]
MECHANISM_SEEDS = [9, 27, 61, 68, 75, 103, 210, 378]
WHIPPED_SEEDS = [251]
WHIPS = "faster than the substep can follow"


def rotation(quaternion):
    x, y, z, w = quaternion
    cross = numpy.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    return numpy.eye(3) + 2 * w * cross + 2 * cross @ cross


def momenta(run, frame):
    """Of each body: its momentum, its angular momentum about the middle, and that one's scale."""
    for name, state in frame["bodies"].items():
        body, turn = run.header["scene"]["bodies"][name], rotation(state["orientation"])
        arm = state["position"] + turn @ body["center_of_mass"] - (0, 2 * PITCH, 0)
        linear = body["mass"] * numpy.array(state["velocity"])
        spin = turn @ body["inertia"] @ turn.T @ state["angular_velocity"]
        yield linear, numpy.cross(arm, linear) + spin, numpy.linalg.norm(spin) + \
            numpy.linalg.norm(arm) * numpy.linalg.norm(linear)


def faults(run):
    return [warning for warning in run.end.get("warnings", []) if warning["time"] is not None]


def faults_but_ringing(run):
    return [warning for warning in faults(run) if "off or ring" not in warning["message"]]


class RandomScenes(ProgramTest):
    def run_scene(self, scene, settings=None):
        run = self.simulate(scene, settings, "--threads", 1)
        for frame in run.text.splitlines()[1:-1]:
            self.assertNotRegex(frame, r"(?i)[:,\[]-?(null|nan|inf)")
        self.assertNotRegex(run.stderr, r"scene\.yaml.*no_effect")
        return run

    def each(self, seeds, solvers, check):
        for seed in sorted({*SEEDS, *seeds}):
            for solver in solvers:
                with self.subTest(solver, seed=seed):
                    check(seed, solver)

    def assert_no_energy_from_nowhere(self, run, excuses=faults):
        energies = numpy.array(run.energies())
        scale = max(frame["energy"]["kinetic"] for frame in run.frames)
        self.assertLessEqual(max(energies - energies[0]) / scale, 0.005)
        # Joints that have stretched, and added inertia, may give energy back, but not unannounced.
        if not excuses(run):
            self.assertLessEqual(max(energies - numpy.minimum.accumulate(energies)) / scale, 0.05)

    def test_a_fall_makes_no_energy(self):
        def check(seed, solver):
            self.assert_no_energy_from_nowhere(self.run_scene(on_the_ground(seed, solver)))
        self.each(GROUND_SEEDS, ("iterative", "direct", "mixed"), check)

    def test_a_whipped_body_draws_a_warning_whose_remedy_works(self):
        for seed in WHIPPED_SEEDS:
            with self.subTest(seed=seed):
                scene = on_the_ground(seed, "direct")
                self.assertRegex(self.run_scene(scene).stderr, WHIPS + ".*solver.substeps")
                run = self.run_scene(scene, {"solver.substeps": 16})
                self.assertNotIn("warning", run.stderr)
                self.assert_no_energy_from_nowhere(run)

    def test_a_redundant_loop_carries_no_stress_that_cancels(self):
        # The hardest blow could stop some 100 kg at 4 m/s in a substep of 1/240 s.
        for solver in ("direct", "mixed"):
            run = self.run_scene(in_space(541, solver))
            self.assertLess(max(joint["peak_force"] for frame in run.frames
                                for joint in frame["joints"].values()), 1e5)

    def test_a_joint_that_opens_ever_wider_draws_a_warning(self):
        self.assertRegex(self.run_scene(in_space(76, "iterative")).stderr,
                         "stays open .* solver.type: ")
        self.assertNotIn("warning", self.run_scene(in_space(76, "direct")).stderr)

    def test_both_solvers_reach_a_limit_in_the_same_substep(self):
        # Stopping one substep early, at some m/s, would part them by millimetres.
        for seed in (357, 593):
            with self.subTest(seed=seed):
                exact = self.run_scene(mechanism(seed, "direct"))
                run = self.run_scene(mechanism(seed, "iterative"), {
                    "solver.velocity_iterations": 500, "solver.position_iterations": 50})
                for name, body in exact.frame()["bodies"].items():
                    self.assert_near(run.body(name)["position"], body["position"], 5e-5)

    def test_bodies_in_space_keep_their_momentum_and_make_no_energy(self):
        def check(seed, solver):
            run = self.run_scene(in_space(seed, solver))
            self.assert_no_energy_from_nowhere(run)
            (linear, angular, sizes), (last_linear, last_angular, _) = (
                zip(*momenta(run, run.frames[at])) for at in (0, -1))
            # The iterative solver works in single precision.
            self.assert_near(list(sum(last_linear)), list(sum(linear)),
                             (1e-10 if solver == "direct" else 2e-5) *
                             sum(map(numpy.linalg.norm, linear)))
            # Moving bodies apart, or back onto a joint, changes their moment a little.
            self.assert_near(list(sum(last_angular)), list(sum(angular)), 0.03 * sum(sizes))
        self.each(SPACE_SEEDS, ("iterative", "direct", "mixed"), check)

    def test_springs_on_long_levers_make_no_energy_in_a_long_run(self):
        # Their bodies slide metres apart along free axes, and lagging sweeps once fed the ringing.
        for seed in (106, 109, 549, 567, 654, 905, 996):
            with self.subTest(seed=seed):
                run = self.run_scene(in_space(seed, "iterative"),
                                     {"world.duration": 20, "output.every": 20})
                self.assert_no_energy_from_nowhere(run, faults_but_ringing)

    def test_more_corrections_wind_up_no_spring(self):
        for seed in (109, 567, 905):
            with self.subTest(seed=seed):
                run = self.run_scene(in_space(seed, "iterative"), {
                    "world.duration": 20, "output.every": 20, "solver.position_iterations": 2})
                # Their loads do ring: in 3 s they are over 100% from the direct solver's.
                self.assertEqual(faults_but_ringing(run), [])
                self.assert_no_energy_from_nowhere(run, faults_but_ringing)

    def test_more_iterations_approach_the_direct_solver(self):
        def gap(run, exact):
            return max(math.dist(run.body(name)["position"], body["position"])
                       for name, body in exact.frame()["bodies"].items())

        def check(seed, solver):
            def swept(iterations):
                return self.run_scene(mechanism(seed, solver), {
                    "solver.velocity_iterations": iterations,
                    "solver.position_iterations": math.ceil(iterations / 10)})
            exact = self.run_scene(mechanism(seed, "direct"))
            # Where two joints with levers L turn one body of inertia I, a sweep takes out only
            # about I / (m L^2) of the error. That can be a thousandth, too little for 500.
            if gap(swept(500), exact) <= 0.002:
                return
            run = swept(5000)
            # Each solver steadies a taut body by its own estimate of the force. If that parts
            # them, the sweeps must be the nearer to the true motion.
            if not gap(run, exact) <= 0.002:
                true = self.run_scene(mechanism(seed, "direct"), {"solver.substeps": 64})
                self.assertLessEqual(gap(run, true), min(0.002, gap(exact, true)))
        self.each(MECHANISM_SEEDS, ("iterative", "mixed"), check)
