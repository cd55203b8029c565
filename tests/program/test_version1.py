"""Files that the first release wrote must open, and mean the same, in every later one."""
from harness import ROOT, ProgramTest, Trajectory

FIXTURES = ROOT / "tests/fixtures/version1"
SCENE, STORED = FIXTURES / "scene.yaml", FIXTURES / "trajectory.jsonl"
# m and rad: room for a corrected solver, and far less than any lost state would move a body.
TOLERANCE = 0.01


class Version1(ProgramTest):
    def assert_ends_as_stored(self, run):
        stored = Trajectory(STORED.read_text())
        got, want = run.frame(), stored.frame()
        self.assertEqual(got["frame"], want["frame"])
        self.assertEqual(got["bodies"].keys(), want["bodies"].keys())
        for name, body in want["bodies"].items():
            self.assert_near(run.body(name)["position"], body["position"], TOLERANCE)
        for name in ("pivot", "axle1", "leash"):
            self.assert_near(run.joint(name)["position"], stored.joint(name)["position"], TOLERANCE)
        for name, item in want["deformables"].items():
            for pair in zip(got["deformables"][name]["positions"], item["positions"], strict=True):
                self.assert_near(*pair, TOLERANCE)
        for name, value in stored.end["metrics"].items():
            self.assert_near(run.end["metrics"][name], value, TOLERANCE)

    def test_the_scene_runs_as_it_did(self):
        self.assert_ends_as_stored(self.simulate(SCENE))

    def test_the_checkpoint_resumes(self):
        run = self.simulate(SCENE, None, "--resume", FIXTURES / "checkpoint.state")
        self.assertEqual([frame["frame"] for frame in run.frames], [45, 60])
        self.assert_ends_as_stored(run)

    def test_diff_reads_the_trajectory(self):
        for angle, status in (("20 deg", 0), ("25 deg", 1)):
            self.physsim("run", SCENE, "--set", f"angle={angle}", "-o", "now.jsonl")
            self.physsim("diff", STORED, "now.jsonl", "--only", "*.position", "--atol", TOLERANCE,
                         status=status)

    def test_view_and_export_read_the_trajectory(self):
        page = self.physsim("view", STORED, "-o", "-").stdout
        self.assertEqual(page.count('id="run-columns"'), 1)
        rows = self.physsim("export", STORED, "--only", "paddle.position", "-o", "-").stdout.split()
        self.assert_near(float(rows[-1].split(",")[2]), 6.841471, 1e-6)  # 6 + sin(1)
