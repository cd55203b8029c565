"""Runs the built program as a user does. PHYSSIM names it; the default is build/physsim."""
import json
import math
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("PHYSSIM", ROOT / "build/physsim")).resolve()
SCENES = ROOT / "scenes"
GRAVITY = 9.81
SOLVERS = ("iterative", "direct")


class Trajectory:
    def __init__(self, text, stderr=""):
        self.text, self.stderr = text, stderr
        self.header, *self.frames, last = map(json.loads, text.splitlines())
        self.end = last["end"]

    def frame(self, time=None):
        """The frame nearest to a time, or the last."""
        if time is None:
            return self.frames[-1]
        return min(self.frames, key=lambda frame: abs(frame["time"] - time))

    def body(self, name, time=None):
        return self.frame(time)["bodies"][name]

    def joint(self, name, time=None):
        return self.frame(time)["joints"][name]

    def track(self, name, field="position"):
        return [frame["bodies"][name][field] for frame in self.frames]

    def energies(self):
        return [frame["energy"]["total"] for frame in self.frames]

    def events(self, kind):
        return [event for frame in self.frames for event in frame.get("events", [])
                if event["type"] == kind]


class ProgramTest(unittest.TestCase):
    """Each test has a folder of its own, `self.folder`, in which the program runs."""

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def write(self, name, content):
        """Saves text, bytes or, as JSON, a dictionary."""
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, dict):
            content = json.dumps(content)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def physsim(self, *arguments, status=0, env=None, **options):
        """Runs one command, which must exit with `status` unless that is None."""
        if "input" not in options:
            options.setdefault("stdin", subprocess.DEVNULL)
        done = subprocess.run([PROGRAM, *map(str, arguments)], cwd=self.folder, timeout=300,
                              capture_output=True, encoding="utf-8", errors="replace",
                              env={**os.environ, **(env or {})}, check=False, **options)
        if status is not None:
            self.assertEqual(done.returncode, status, done.stderr)
        return done

    def simulate(self, scene, settings=None, *arguments, **options):
        """Runs a scene given as a Path, text or a dictionary, with `settings` as --set."""
        path = scene if isinstance(scene, Path) else self.write("scene.yaml", scene)
        overrides = [word for key, value in (settings or {}).items() for word in
                     ("--set", f"{key}={value if isinstance(value, str) else json.dumps(value)}")]
        done = self.physsim("run", path, *overrides, *arguments, **options)
        return Trajectory(done.stdout, done.stderr)

    def assert_near(self, got, want, tolerance):
        """For numbers or vectors; NaN fails."""
        gap = math.dist(got, want) if isinstance(want, (list, tuple)) else abs(got - want)
        self.assertTrue(gap <= tolerance, f"got {got}, want {want} within {tolerance}")
