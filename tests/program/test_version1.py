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

    def resume(self, name, *settings):
        """Gives the resumed run, and the one that the first release never interrupted."""
        scene = FIXTURES / ("torn.yaml" if name == "torn" else "network.yaml")
        run = self.simulate(scene, None, *settings, "--resume", FIXTURES / f"{name}.state")
        stored = Trajectory((FIXTURES / f"{name}.jsonl").read_text())
        self.assertEqual([frame["frame"] for frame in run.frames], [60])
        self.assertEqual(run.frame()["events"], stored.frame()["events"])
        for metric, value in stored.end["metrics"].items():
            self.assert_near(run.end["metrics"][metric], value, TOLERANCE)
        return run.frame(), stored.frame()

    def test_the_checkpoints_of_a_network_resume(self):
        for mode in ("ownership", "lockstep"):
            got, want = self.resume(mode, "--set", f"network.mode={mode}")
            for own, stored in [(got, want), *((got["clients"][c], want["clients"][c])
                                               for c in ("ann", "bob", "cy"))]:
                self.assertEqual(own["owners"], stored["owners"])
                for group in ("bodies", "nodes"):
                    self.assertEqual(own[group].keys(), stored[group].keys())
                    for name, item in stored[group].items():
                        self.assert_near(own[group][name]["position"], item["position"], TOLERANCE)

    def test_the_checkpoint_of_torn_cloth_resumes(self):
        got, want = self.resume("torn")
        for name, stored in want["deformables"].items():
            own = got["deformables"][name]
            for key in ("masses", "links", "removed_links", "triangles"):
                self.assertEqual(own.get(key), stored.get(key), f"{name}.{key}")
            for pair in zip(own["positions"], stored["positions"], strict=True):
                self.assert_near(*pair, TOLERANCE)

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
