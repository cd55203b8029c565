"""What `view` does that needs no browser; tests/viewer drives the page itself."""
import base64
import gzip
import json
import re
import unittest

from harness import ProgramTest

SCENE = {"world": {"duration": 0.5}, "params": {"speed": 1},
         "bodies": [{"name": "</script>", "mass": 1, "velocity": ["speed", 0, 0]}]}


def block(page, name):
    return json.loads(gzip.decompress(base64.b64decode(re.search(f'id="{name}">(.*)<', page)[1])))


class View(ProgramTest):
    def setUp(self):
        super().setUp()
        self.write("scene.yaml", SCENE)
        self.physsim("run", "scene.yaml", "-o", "run.jsonl")
        self.text = (self.folder / "run.jsonl").read_text()

    def test_a_page_cannot_replace_the_files_of_its_sweep(self):
        self.write("a.yaml", "bodies: [{name: a, mass: 1}]")
        self.physsim("sweep", "a.yaml", "--vary", "bodies.a.mass=1,2", "-o", "study")
        for name in ("sweep.json", "journal/shard-1-of-1.log"):
            done = self.physsim("view", "study", "-o", f"study/{name}", status=2)
            self.assertIn("would overwrite", done.stderr)
        self.physsim("view", "study", "-o", "study/page.html")

    def test_a_file_and_a_pipe_give_the_same_page(self):
        page = self.physsim("view", "run.jsonl").stdout
        self.assertTrue(page == self.physsim("view", "-", input=self.text).stdout)
        self.assertIn("three.js authors", page)
        self.assertEqual(block(page, "run-outline")["frames"], list(range(31)))

    def test_a_scene_is_run_first_from_a_file_or_a_pipe(self):
        for source in ("scene.yaml", "-"):
            done = self.physsim("view", source, "--set", "world.duration=1",
                                input=json.dumps(SCENE))
            self.assertEqual(block(done.stdout, "run-outline")["end"]["frames"], 60)

    def test_the_gap_and_the_first_difference(self):
        page = self.physsim("view", "scene.yaml", "--set", "speed=3", "--compare", "run.jsonl",
                            "--only", "*.position", "--atol", "0.49").stdout
        comparison = block(page, "comparison-outline")
        self.assert_near(comparison["gaps"][-1], [0.5, 1], 1e-6)
        self.assert_near(comparison["first"]["time"], 0.25, 1e-12)

    def test_a_file_that_stops_early_shows_its_finished_frames(self):
        self.write("cut.jsonl", "".join(self.text.splitlines(True)[:6])[:-20])
        done = self.physsim("view", "cut.jsonl")
        self.assertIn("no end line", done.stderr)
        self.assertEqual(block(done.stdout, "run-outline")["frames"], [0, 1, 2, 3])

    def test_refusals(self):
        for words in (["absent.jsonl"], ["run.jsonl", "--set", "speed=2"], ["."],
                      ["run.jsonl", "--atol", "1"], ["run.jsonl", "-o", "run.jsonl"],
                      ["scene.yaml", "--compare", "run.jsonl", "-o", "run.jsonl"]):
            self.assertEqual(self.physsim("view", *words, status=2).stdout, "")
        self.assertEqual((self.folder / "run.jsonl").read_text(), self.text)


if __name__ == "__main__":
    unittest.main()
