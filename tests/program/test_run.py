"""The run command: its options, its files, and what is left when it fails."""
import fcntl
import gzip
import json
import os
import pty
import resource
import signal
import subprocess
import threading

from harness import GRAVITY, PROGRAM, SCENES, ProgramTest

FALL = """
name: fall
world: {frames: 30}
bodies:
  - {name: floor, type: static, position: [0, -100, 0], shape: {type: plane}}
  - {name: 'a "stone"', position: [1/3, 0, 0], shape: {type: sphere, radius: 0.5}, mass: 3}
  - {name: pebble, position: [5, 0, 0], mass: 1}
metrics:
  depth: pebble.position.y
"""

RUNAWAY = """
bodies: [{name: rocket, mass: 1, velocity: [2, 0, 0]}]
forces: [{type: force, body: rocket, force: [50 * self.velocity.x^4, 0, 0]}]
"""


class RunTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.write("fall.yaml", FALL)

    def files(self):
        return sorted(path.name for path in self.folder.iterdir())

    def lines(self, name):
        return [json.loads(line) for line in (self.folder / name).read_text().splitlines()]


class Arguments(RunTest):
    def test_mistakes_are_named(self):
        for words, wanted in (
                (["rnu", "fall.yaml"], "did you mean `run`"),
                (["fall.yaml"], "physsim run fall.yaml"),
                (["run"], "SCENE"),
                (["run", "fall.yaml", "other.yaml"], "other.yaml"),
                (["run", "fall.yaml", "--frmaes", "3"], "did you mean --frames"),
                (["run", "fall.yaml", "-output", "x"], "did you mean --output"),
                (["run", "fall.yaml", "--frames", "1.5"], "whole number"),
                (["run", "fall.yaml", "--frames", "-1"], "whole number"),
                (["run", "fall.yaml", "--threads", "0"], "from 1"),
                (["run", "fall.yaml", "--duration", "nan"], "--duration"),
                (["run", "fall.yaml", "--duration", "1e300"], "limit"),
                (["run", "fall.yaml", "-o"], "needs a value"),
                (["run", "fall.yaml", "-o", "a", "-o", "b"], "twice"),
                (["run", "fall.yaml", "--frames", "1", "--duration", "1"], "not both"),
                (["run", "fall.yaml", "--checkpoint-every", "5"], "--checkpoint FILE"),
                (["run", "fall.yaml", "--summary", "-"], "standard output")):
            with self.subTest(words):
                done = self.physsim(*words, status=2)
                self.assertIn(wanted, done.stderr)
                self.assertEqual((done.stdout, self.files()), ("", ["fall.yaml"]))

    def test_every_command_has_help_with_examples(self):
        listing = self.physsim("--help").stdout.split("Commands:\n")[1].split("\n\n")[0]
        for line in listing.splitlines():
            self.assertIn("Examples:", self.physsim(line.split()[0], "--help").stdout)
        self.assertRegex(self.physsim("--version").stdout, r"^physsim \d+\.\d+\.\d+\n$")

    def test_length_and_quiet(self):
        self.assertEqual(self.simulate(FALL, None, "--duration=0.1").end["frames"], 6)
        run = self.simulate(FALL, None, "--frames", 0, "--quiet")
        self.assertEqual((len(run.frames), run.stderr), (1, ""))

    def test_examples_are_the_shipped_scenes(self):
        names = [line.split()[0] for line in self.physsim("example").stdout.splitlines()]
        self.assertEqual(sorted(names), sorted(path.stem for path in SCENES.glob("[!_]*.yaml")))
        for name in names:
            self.assertEqual(self.physsim("example", name).stdout,
                             (SCENES / f"{name}.yaml").read_text())
        self.assertIn(names[0], self.physsim("example", names[0] + "x", status=2).stderr)


class Content(RunTest):
    def test_frames_header_and_summary(self):
        run = self.simulate(FALL, None, "--summary", "summary.json")
        self.assertEqual(list(run.frame()["bodies"]), ['a "stone"', "pebble"])
        self.assertEqual(run.body('a "stone"', 0)["position"][0], 1 / 3)
        self.assert_near(run.end["metrics"]["depth"], -GRAVITY / 8, 1e-9)
        bodies = run.header["scene"]["bodies"]
        self.assertEqual(bodies["floor"]["position"], [0, -100, 0])
        self.assert_near(bodies['a "stone"']["inertia"][1], [0, 0.3, 0], 1e-12)
        summary, = self.lines("summary.json")
        self.assertEqual({key: summary[key] for key in run.end}, run.end)
        self.assertEqual(summary["counters"]["collision_passes"], 30)

    def test_output_settings(self):
        run = self.simulate(FALL, {"output": {"every": 7, "bodies": ["a *"], "digits": 3,
                                              "include": ["contacts", "islands", "stats"]}})
        self.assertEqual([frame["frame"] for frame in run.frames], [0, 7, 14, 21, 28, 30])
        self.assertEqual(run.frame()["bodies"]['a "stone"']["position"], [0.333, -1.23, 0])
        self.assertNotIn("pebble", run.frame()["bodies"])
        self.assertEqual(run.frames[1]["time"], 7 * (1 / 60))
        for frame in run.frames:
            self.assertEqual((frame["contacts"], frame["islands"]), ([], []))
            self.assertEqual(sorted(frame["stats"]), ["direct", "iterative"])

    def test_contact_forces_carry_the_weight(self):
        run = self.simulate(FALL, {"bodies.floor.position.y": -0.5, "output.include": ["contacts"]})
        contact, = run.frame()["contacts"]
        upward = 1 if contact["bodies"][0] == "floor" else -1
        self.assert_near(contact["force"], [0, upward * 3 * GRAVITY, 0], 1e-3)
        self.assert_near(contact["normal"], [0, upward, 0], 1e-9)
        self.assert_near(contact["point"], [1 / 3, -0.5, 0], 2e-3)

    def test_a_shared_surface_is_described_once(self):
        scene = self.simulate("""
world: {frames: 0}
bodies:
  - repeat: {i: 3}
    position: [3 * i, 0, 0]
    shape: {type: convex, points: [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]]}
""").header["scene"]
        self.assertEqual([body["shapes"][0]["mesh"] for body in scene["bodies"].values()], [0] * 3)
        mesh, = scene["meshes"]
        self.assertEqual((len(mesh["vertices"]), len(mesh["triangles"])), (4, 4))

    def test_threads_write_the_same_bytes(self):
        crowd = "world: {frames: 2}\nbodies: [{repeat: {i: 700}, mass: 1, position: [i / 7, 0, 0]}]"
        self.assertEqual(self.simulate(crowd, None, "--threads", 3).text,
                         self.simulate(crowd, None, "--threads", 1).text)


class Files(RunTest):
    def test_every_form_holds_the_same(self):
        run = self.simulate(FALL)
        for name in ("a.jsonl", "a.json", "a.jsonl.gz", "a.JSON.gz", "a.jsonl.zst"):
            self.physsim("run", "fall.yaml", "-o", name)
        document = (self.folder / "a.json").read_bytes()
        self.assertEqual((self.folder / "a.jsonl").read_text(), run.text)
        self.assertEqual(json.loads(document), {**run.header, "frames": run.frames, "end": run.end})
        self.assertEqual(gzip.decompress((self.folder / "a.jsonl.gz").read_bytes()).decode(),
                         run.text)
        self.assertEqual(gzip.decompress((self.folder / "a.JSON.gz").read_bytes()), document)
        self.physsim("diff", "a.jsonl", "a.jsonl.zst", "--atol", 0)
        self.assertEqual([name for name in self.files() if name.endswith(("partial", "tmp"))], [])

    def test_a_terminal_gets_a_file(self):
        leader, follower = pty.openpty()
        subprocess.run([PROGRAM, "run", "fall.yaml", "-q"], cwd=self.folder, stdout=follower,
                       check=True)
        os.close(follower)
        os.close(leader)
        self.assertEqual(self.lines("fall.jsonl")[-1]["end"]["frames"], 30)

    def test_links_permissions_and_fifos_survive(self):
        self.write("real.jsonl", "old").chmod(0o640)
        (self.folder / "link.jsonl").symlink_to("real.jsonl")
        self.physsim("run", "fall.yaml", "-o", "link.jsonl")
        self.assertTrue((self.folder / "link.jsonl").is_symlink())
        self.assertEqual((self.folder / "real.jsonl").stat().st_mode & 0o777, 0o640)

        fifo, heard = self.folder / "fifo", []
        os.mkfifo(fifo)
        reader = threading.Thread(target=lambda: heard.append(fifo.read_text()), daemon=True)
        reader.start()
        self.physsim("run", "fall.yaml", "-o", "fifo")
        reader.join(10)
        self.assertEqual(heard, [(self.folder / "real.jsonl").read_text()])
        self.assertTrue(fifo.is_fifo())

    def test_no_output_may_be_an_input(self):
        self.write("outer.yaml", "include: [fall.yaml]")
        (self.folder / "alias").symlink_to("fall.yaml")
        for option in ("-o", "--summary", "--checkpoint"):
            for name in ("outer.yaml", "./fall.yaml", "alias"):
                done = self.physsim("run", "outer.yaml", option, name, status=2)
                self.assertIn("overwrite", done.stderr)
        self.assertEqual((self.folder / "fall.yaml").read_text(), FALL)

    def test_unwritable_outputs_are_refused_before_the_run(self):
        for option in ("-o", "--summary", "--checkpoint"):
            for name in ("absent/file", "."):
                done = self.physsim("run", "fall.yaml", option, name, status=2)
                self.assertEqual(done.stdout, "")
        self.assertEqual(self.files(), ["fall.yaml"])

    def test_two_runs_do_not_share_an_output(self):
        with open(self.write("a.jsonl.partial", "busy"), encoding="utf-8") as held:
            fcntl.flock(held, fcntl.LOCK_EX)
            done = self.physsim("run", "fall.yaml", "-o", "a.jsonl", status=2)
            self.assertIn("another run", done.stderr)
            self.assertEqual(held.read(), "busy")


class Faults(RunTest):
    def test_divergence_keeps_the_old_result_and_the_new_frames(self):
        self.write("a.json.gz", "old")
        done = self.physsim("run", self.write("runaway.yaml", RUNAWAY), "-o", "a.json.gz",
                            "--summary", "summary.json", status=3)
        self.assertIn("rocket", done.stderr)
        self.assertEqual((self.folder / "a.json.gz").read_text(), "old")
        *_, frame, last = self.lines("a.json.gz.partial")
        self.assertEqual((last["end"]["status"], last["end"]["frames"]),
                         ("diverged", frame["frame"]))
        self.assertEqual(self.lines("summary.json")[0]["status"], "diverged")

    def test_a_full_disk_leaves_whole_lines(self):
        self.write("a.jsonl", "old")
        self.physsim("run", "fall.yaml", "-o", "a.jsonl", status=2,
                     preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (6000, 6000)))
        self.assertEqual((self.folder / "a.jsonl").read_text(), "old")
        self.assertGreater(self.lines("a.jsonl.partial")[-1]["frame"], 3)

    def endless(self):
        process = self.enterContext(subprocess.Popen(
            [PROGRAM, "run", "fall.yaml", "--frames", "1e9"], cwd=self.folder, text=True,
            stdout=subprocess.PIPE, stderr=subprocess.PIPE))
        self.addCleanup(process.kill)
        process.stdout.readline()
        return process

    def test_a_closed_pipe_ends_the_run_quietly(self):
        process = self.endless()
        process.stdout.close()
        self.assertEqual((process.stderr.read(), process.wait()), ("", 128 + signal.SIGPIPE))

    def test_an_interruption_ends_on_a_whole_frame(self):
        process = self.endless()
        process.send_signal(signal.SIGINT)
        *_, frame, last = map(json.loads, process.stdout.read().splitlines())
        self.assertEqual(process.wait(), 128 + signal.SIGINT)
        self.assertEqual((last["end"]["status"], last["end"]["frames"]),
                         ("interrupted", frame["frame"]))
