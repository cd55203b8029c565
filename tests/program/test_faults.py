"""Each command under a failed allocation, a full disk, SIGKILL and a closed pipe.

Whatever fails, the command either gives the right result or says that it did not, an earlier
result survives, and a second try succeeds. PHYSSIM_FAULTS sets how many calls are sampled.
"""
import os
import resource
import shutil
import signal
import struct
import subprocess
import tempfile
import unittest
from pathlib import Path

from harness import PROGRAM, ROOT, SCENES, ProgramTest

SAMPLES = int(os.environ.get("PHYSSIM_FAULTS", 10))
OLD = b"an earlier result"
RUN = ["run", "scene.yaml", "-q", "--threads", "1"]
# Each command, and the files that it writes.
COMMANDS = {
    "run": ([*RUN, "-o", "out.jsonl", "--summary", "/dev/null", "--checkpoint", "out.state",
             "--checkpoint-every", "40"], ["out.jsonl"]),
    "compressed run": ([*RUN, "-o", "out.json.zst"], ["out.json.zst"]),
    "ropes and cloth": (["run", ROOT / "tests/fixtures/version1/scene.yaml", "--threads", "1"], []),
    "network": (["run", "shared.yaml", "--threads", "1"], []),
    "resume": ([*RUN, "--resume", "half.state"], []),
    "sweep": (["sweep", "fall.yaml", "-q", "-j", "1", "--vary", "height=1:2:3", "-o", "study",
               "--trajectories"], []),
    "view": (["view", "a.jsonl.gz", "--compare", "b.jsonl", "-o", "out.html"], ["out.html"]),
    "view of a scene": (["view", "fall.yaml", "-o", "out.html"], ["out.html"]),
    "csv": (["export", "a.jsonl.gz", "-o", "out.csv"], ["out.csv"]),
    "gltf": (["export", "a.jsonl.gz", "-o", "out.glb"], ["out.glb"]),
    "diff": (["diff", "a.jsonl.gz", "b.jsonl"], []),
}
FALL = """
params: {height: 1}
world: {frames: 5}
bodies: [{name: ball, position: [0, height, 0], shape: {type: sphere, radius: 0.1}}]
metrics: {low: ball.position.y}
"""
SHARED = """
world: {frames: 30}
network: {clients: [a, b], loss: 0.1}
bodies: [{name: ball, shape: {type: sphere, radius: 0.1}, owner: a}]
nodes: [{name: mark, parent: ball, owner: a}]
timeline: [{at: 0.1, client: b, request_ownership: ball},
           {at: 0.2, client: a, add: {bodies: [{mass: 1}]}}]
"""
STEADY = """
output: {every: 0}
bodies:
  - {type: static, shape: {type: plane}}
  - {repeat: {i: 8, j: 3}, position: [2 * i, j + 0.5, 0], shape: {type: box, size: [1, 1, 1]}}
ropes: [{from: [0, 5, 3], to: [0, 4, 3], segments: 10, mass: 1, solver_type: direct,
         pins: [{particle: 0}]}]
cloths: [{corner: [0, 0.1, 5], u: [1, 0, 0], v: [0, 0, 1], resolution: [8, 8], mass: 1}]
"""


def is_sanitized():
    return b"libasan" in subprocess.run(["ldd", PROGRAM], capture_output=True, check=True).stdout


class Faults(ProgramTest):
    @classmethod
    def setUpClass(cls):
        if is_sanitized():
            raise unittest.SkipTest("the sanitizer replaces the same functions as saboteur.c")
        cls.saboteur = Path(cls.enterClassContext(tempfile.TemporaryDirectory())) / "saboteur.so"
        subprocess.run(["cc", "-shared", "-fPIC", "-o", cls.saboteur,
                        ROOT / "tests/program/saboteur.c"], check=True)

    def setUp(self):
        super().setUp()
        shutil.copy(ROOT / "tests/run/eventful.yaml", self.folder / "scene.yaml")
        self.write("fall.yaml", FALL)
        self.write("shared.yaml", SHARED)
        self.physsim(*RUN, "-o", "a.jsonl.gz", "--frames", 40, "--checkpoint", "half.state",
                     status=None)
        self.physsim(*RUN, "-o", "b.jsonl", "--frames", 40, "--set", "solver.substeps=3",
                     status=None)
        self.inputs = set(self.folder.iterdir())

    def attempt(self, command, fault, call):
        """Runs a command in a tidied folder. Also gives how many calls could have gone wrong."""
        for path in set(self.folder.iterdir()) - self.inputs:
            (shutil.rmtree if path.is_dir() else os.unlink)(path)
        for name in command[1]:
            self.write(name, OLD)
        counter = self.write("count", bytes(8))
        done = self.physsim(*command[0], status=None, start_new_session=True, env={
            "LD_PRELOAD": str(self.saboteur), "FAULT": fault, "FAULT_AT": str(call),
            "FAULT_COUNT": str(counter)})
        return done, struct.unpack("q", counter.read_bytes())[0]

    def files(self, command):
        return [(self.folder / name).read_bytes() for name in command[1]]

    def outcome(self, command, done):
        return done.returncode, done.stdout, self.files(command)

    def check(self, fault, status, message):
        for name, command in COMMANDS.items():
            sound, calls = self.attempt(command, fault, 10 ** 9)
            right = self.outcome(command, sound)
            self.assertEqual(sound.returncode, name == "diff", sound.stderr)
            self.assertTrue(calls or (fault != "memory" and not command[1]), name)
            for call in range(calls, 0, -max(1, calls // SAMPLES)):
                with self.subTest(name, call=call):
                    done, _ = self.attempt(command, fault, call)
                    if self.outcome(command, done) == right:
                        continue
                    lost_a_case = name == "sweep" and fault == "memory" and ",error," in done.stdout
                    self.assertEqual(done.returncode, 1 if lost_a_case else status, done.stderr)
                    self.assertRegex(done.stderr, message)
                    self.assertTrue(self.files(command) in (right[2], [OLD] * len(right[2])))
                    again = self.physsim(*command[0], status=right[0])
                    self.assertTrue(self.outcome(command, again) == right)

    def test_a_failed_allocation(self):
        self.check("memory", 2, "memory|worker process ended early")

    def test_a_steady_step_allocates_nothing(self):
        self.write("steady.yaml", STEADY)
        self.inputs.add(self.folder / "steady.yaml")
        short, long = (self.attempt((["run", "steady.yaml", "--threads", "1", "--frames", frames],
                                     []), "memory", 10 ** 9) for frames in (300, 900))
        self.assertEqual((short[0].returncode, long[0].returncode), (0, 0))
        self.assertGreater(short[1], 0)
        self.assertEqual(long[1], short[1])

    def test_no_room_for_the_buffer_of_openblas(self):
        done = self.physsim("run", SCENES / "heavy_chain.yaml", "--frames", 1, "--threads", 1,
                            "--set", "solver.direct.backend=lapack", status=2, preexec_fn=lambda:
                            resource.setrlimit(resource.RLIMIT_AS, (120 << 20,) * 2))
        self.assertIn("out of memory", done.stderr)

    def test_a_full_disk(self):
        self.check("disk", 2, "No space left")

    def test_a_kill(self):
        self.check("kill", -signal.SIGKILL, "^(?!.*error)")

    def test_standard_output_that_is_full_or_closed(self):
        for words in (RUN, COMMANDS["diff"][0], ["sweep", "fall.yaml", "--vary", "height=1,2"],
                      ["view", "b.jsonl", "-o", "-"], ["export", "b.jsonl", "-o", "-"],
                      ["explain", "scene.yaml"], ["schema", "scene"], ["example", "pendulum"]):
            with self.subTest(words[0]):
                with open("/dev/full", "wb") as full:
                    status, errors = self.run_into(full, words)
                self.assertEqual((status, errors.count("No space left")), (2, 1), errors)
                reader, writer = os.pipe()
                os.close(reader)
                with open(writer, "wb") as closed:
                    status, errors = self.run_into(closed, words)
                self.assertIn(status, (-signal.SIGPIPE, 128 + signal.SIGPIPE))
                self.assertNotIn("error", errors)

    def run_into(self, output, words):
        done = subprocess.run([PROGRAM, *words], cwd=self.folder, stdout=output, timeout=300,
                              stderr=subprocess.PIPE, text=True, check=False)
        return done.returncode, done.stderr
