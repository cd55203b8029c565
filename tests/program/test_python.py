"""The Python package, laid out as its wheel is, over the library that was just built."""
import os
import re
import shutil
import subprocess
import sys
import textwrap

from harness import PROGRAM, ROOT, ProgramTest

LIBRARY = PROGRAM.parent / "libphyssim.so"
PAGE = (ROOT / "docs/python.md").read_text()


def block(language):
    return re.search(f"```{language}\n(.*?)```", PAGE, re.S)[1]


class Python(ProgramTest):
    def setUp(self):
        super().setUp()
        shutil.copytree(ROOT / "python/physsim", self.folder / "physsim")
        (self.folder / "physsim/libphyssim.so").symlink_to(LIBRARY)
        self.write("cart_pole.yaml", block("yaml"))

    def python(self, code):
        loaded = subprocess.run(["ldd", LIBRARY], capture_output=True, text=True).stdout
        sanitizer = re.findall(r"=> (\S*libasan\S*)", loaded)  # it must be loaded first
        environment = {**os.environ, "LD_PRELOAD": " ".join(sanitizer),
                       "ASAN_OPTIONS": "detect_leaks=0:exitcode=99"}
        done = subprocess.run([sys.executable, "-c", textwrap.dedent(code)], cwd=self.folder,
                              env=environment, capture_output=True, text=True)
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        return done.stdout

    def test_the_manual_balances_its_pole(self):
        self.assertEqual(self.python(block("python")), block("console").split("\n", 1)[1])

    def test_a_world_gives_the_numbers_of_the_program(self):
        settings = ["--set", "push=2", "--set", "world.gravity=[0, -3, 0]"]
        self.physsim("run", "cart_pole.yaml", "--frames", 20, *settings, "-o", "run.jsonl.zst")
        self.python("""
            import numpy, physsim
            world = physsim.World("cart_pole.yaml",
                                  {"push": 2, "world.gravity": numpy.array([0, -3, 0])})
            world.step(20)
            state, last = world.state(), physsim.read("run.jsonl.zst").loc[20]
            assert state.bodies == ["cart", "pole"] and state.axes == ["rail", "pivot"]
            assert list(state.position[1]) == [last["pole.position." + k] for k in "xyz"]
            assert list(world.read("pole.position")) == list(state.position[1])
            assert state.axis_speed[1] == last["pivot.speed"] > 0
            assert state.force[0, 1] == last["rail.force.y"]
            assert set(physsim.read("run.jsonl.zst").dtypes) == {numpy.dtype(float)}
            assert list(physsim.read("run.jsonl.zst", "rail.speed")) == ["time", "rail.speed"]
        """)

    def test_settings_and_values_are_those_of_python(self):
        self.python("""
            import math, numpy, pathlib, physsim
            world = physsim.World("cart_pole.yaml", {"joints.rail.limits": (-math.inf, 1),
                                                     "name": pathlib.Path("run")},
                                  variables=["push"])
            world.apply({"set": {"joints.pivot.break_force": numpy.inf}})
            world.apply({"remove": "pole"})
            world.set("push", numpy.int64(3))
            world.set("bodies.cart.inertia", [0.5, 0.5, 0.5])
            world.step(10)
            assert abs(world.read("cart.velocity.x") - 0.3) < 1e-6
        """)

    def test_a_rope_gives_its_particles(self):
        self.write("rope.yaml", "ropes: [{name: line, from: [0, 0, 0], to: [3, 0, 0], "
                                "segments: 3}]")
        self.python("""
            import numpy, physsim
            world = physsim.World("rope.yaml")
            world.step(60)
            line = world.particles("line")
            assert numpy.allclose(line.position, [[x, -9.81 / 2, 0] for x in range(4)], atol=1e-3)
            assert numpy.allclose(line.velocity, [0, -9.81, 0]) and list(line.mass) == [0.25] * 4
            try:
                world.read("line.positions[4]")
            except physsim.BadInput as error:
                complaint = str(error)
            assert "index 4 is out of range" in complaint
        """)

    def test_a_forked_child_steps_and_destroys_a_world_that_has_threads(self):
        self.write("many.yaml", "bodies: [{repeat: {i: 600}, position: [i, 0, 0], "
                                "shape: {type: sphere, radius: 0.1}}]")
        self.python("""
            import os, physsim, signal, time, warnings
            warnings.simplefilter("ignore", DeprecationWarning)  # of forking with threads
            world = physsim.World("many.yaml", threads=2)
            world.step()
            time.sleep(0.1)  # its worker falls asleep
            for frames in (0, 2):
                if os.fork() == 0:
                    signal.alarm(60)
                    world.step(frames)
                    del world
                    os._exit(0)
                assert os.wait()[1] == 0
        """)

    def test_a_sweep_keeps_its_words_and_digits(self):
        self.write("named.yaml", "params: {label: a}\nworld: {frames: 1}\n"
                                 "metrics: {third: {value: 1 / 3 + t}}")
        self.physsim("sweep", "named.yaml", "--vary", "label=NA,None", "-o", "study")
        self.python("""
            import physsim
            table = physsim.read_sweep("study")
            assert list(table.label) == ["NA", "None"] and list(table.status) == ["ok"] * 2
            assert table.third[1] == 1 / 3 + 1 / 60
        """)

    def test_failures_raise_the_message(self):
        said = self.python("""
            import physsim
            world = physsim.World("cart_pole.yaml")
            world.apply({"remove": "pole"})
            for call in (lambda: physsim.World("cart_pole.yaml", {"world.timestp": 1}),
                         lambda: world.read("pole.position"), lambda: world.read("cart.positon"),
                         lambda: world.set("bodies.cart.mass", -1.0),
                         lambda: physsim.read_sweep("."), lambda: world.step(-1)):
                try:
                    call()
                except physsim.Error as error:
                    print(type(error).__name__, str(error).replace("\\n", " "))
        """)
        self.assertRegex(said, "BadInput .*timestep.*\nRemoved .*pole.*\nBadInput .*'position'.*\n"
                               "BadInput .*mass.*\nFileError .*not the folder of a sweep\n"
                               "BadInput .*step back")
