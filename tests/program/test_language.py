"""Includes, the timeline's paths, files as people save them, and `explain`."""
import json

import yaml

from harness import ProgramTest

PLAIN = """\
name: plain 🎲
world: {frames: 3}
solver:
  position_correction: post_stabilization
bodies:
  - name: würfel
    position: [0, 2000, 0]
    mass: 0.25
    shape: {type: box, size: [1, 1, 1]}
"""

ARM = """\
params: {length: 1, holder: world, speed: 0}
materials: {light: {density: 10}}
bodies:
  - {name: arm, position: [length, 0, 0], velocity: [0, 0.5, 0], material: light,
     shape: {type: box, size: [1, 1, 1]}}
  - {mass: 1, position: [0, -2, 0], velocity: [1, 0, 0]}
joints:
  - {name: pivot, type: hinge, bodies: [$(holder), arm], anchor: [0, 0, 0], axis: [0, 0, 1],
     motor: {speed: speed + 0.1 * arm.mass}}
  - {type: distance, bodies: [world, body1]}
"""


class Include(ProgramTest):
    def setUp(self):
        super().setUp()
        self.write("parts/arm.yaml", ARM)

    def test_a_placed_copy_moves_as_the_original_does(self):
        last = self.simulate("""
world: {duration: 1}
solver: {type: direct}
include:
  - {file: parts/arm.yaml, prefix: a_}
  - {file: parts/arm.yaml, prefix: b_, position: [10, 3, 0],
     orientation: {axis: [0, 1, 0], angle: 90 deg}}
""").frame()
        for name in ("arm", "body1"):
            x, y, z = last["bodies"]["a_" + name]["position"]
            self.assert_near(last["bodies"]["b_" + name]["position"], [10 + z, 3 + y, -x], 1e-6)
        self.assert_near(last["joints"]["b_pivot"]["speed"], 1, 1e-6)

    def test_nested_includes_parameters_and_outer_names(self):
        self.write("parts/pair.yaml", """
include:
  - {repeat: {i: 2}, file: arm.yaml, prefix: n$(i)_, position: [0, 0, 5 * i],
     params: {length: 2 + i, holder: post}}
""")
        run = self.simulate("""
world: {frames: 0}
bodies: [{name: post, type: static}, {name: own, material: p_n0_light, position: [0, 9, 0],
         shape: {type: box, size: [1, 2, 1]}}]
include: [{file: 'parts\\pair.yaml', prefix: p_}]
""", {"p_n0_length": 7, "materials.p_n1_light.density": 30})
        scene = run.header["scene"]
        self.assertEqual(scene["joints"]["p_n1_pivot"]["bodies"], ["post", "p_n1_arm"])
        self.assertEqual([run.body(f"p_n{i}_arm")["position"] for i in (0, 1)],
                         [[7, 0, 0], [3, 0, 5]])
        self.assertEqual([scene["bodies"][name]["mass"] for name in ("own", "p_n1_arm")], [20, 30])

    def test_unnamed_items_of_two_files_do_not_clash(self):
        run = self.simulate("world: {frames: 0}\ninclude: parts/arm.yaml\n"
                            "bodies: [{repeat: {i: 3}, mass: 1}]")
        self.assertEqual(list(run.frame()["bodies"]), ["body0", "body1", "body2", "arm", "body4"])
        self.assertEqual(run.header["scene"]["joints"]["joint1"]["bodies"], ["world", "body4"])

    def test_a_parameter_handed_on_follows_the_timeline(self):
        run = self.simulate("""
params: {pace: 0}
world: {duration: 1}
solver: {type: direct}
include: [{file: parts/arm.yaml, params: {speed: pace}}]
timeline: [{at: 0.5, set: {pace: 2}}]
""")
        self.assert_near(run.joint("pivot")["speed"], 3, 1e-6)

    def test_an_error_names_the_included_file(self):
        self.write("scene.yaml", "include: [{file: parts/arm.yaml, params: {holder: nobody}}]")
        self.assertIn("parts/arm.yaml:8:", self.physsim("check", "scene.yaml", status=2).stderr)


class TimelinePaths(ProgramTest):
    def test_values_are_taken_from_the_state_as_the_entry_fires(self):
        run = self.simulate("""
world: {gravity: [0, 0, 0], duration: 2}
bodies: [{repeat: {i: 2}, name: b$(i), mass: 1, inertia: [1, 1, 1], velocity: [1, 2, 0]}]
timeline:
  - {at: 1, set: {bodies.b*.velocity.y: -2 * t, bodies.b0.velocity.x: 3 * b0.velocity.x,
                  bodies.b1.orientation: {axis: [0, 0, 1], angle: pi * b1.position.x}}}
  - {at: 1, add: {bodies: [{mass: 1, position: b1.position + b1.velocity}]}}
""")
        self.assert_near(run.body("b0")["position"], [4, 0, 0], 1e-9)
        self.assert_near(run.body("b1")["orientation"], [0, 0, 1, 0], 1e-9)
        self.assert_near(run.body("body2")["position"], [2, 0, 0], 1e-9)

    def test_a_named_material_changes_in_the_shapes_that_have_it(self):
        for path in ("materials.floor.friction", "bodies.ground.material.friction"):
            run = self.simulate("""
world: {duration: 2}
materials: {floor: {friction: 0, friction_combine: min}}
bodies:
  - {name: ground, type: static, material: floor, shape: {type: plane}}
  - {name: box, position: [0, 0.1, 0], velocity: [5, 0, 0], shape: {type: box, size: [1, 0.2, 1]}}
timeline: [{at: 1, set: {%s: 0.2}}]
""" % path)
            self.assert_near(run.body("box")["velocity"][0], 5 - 0.2 * 9.81, 0.02)

    def test_a_key_of_a_shape_changes_in_every_match_that_has_it(self):
        scene = """
world: {duration: 1.5}
bodies:
  - {name: ground, type: static, shape: {type: plane}}
  - {name: speck, mass: 1, position: [9, 0, 0]}
  - {name: box, position: [3, 1, 0], shape: {type: box, size: [1, 1, 1]}}
  - {name: ball, position: [0, 1, 0], shape: {type: sphere, radius: 0.5}}
  - {name: cog, type: static, position: [0, 9, 0],
     shape: {type: gear, teeth: 8, radius: 1, thickness: 1}}
timeline: [{at: 0, set: {%s}}]
"""
        for paths in ("bodies.*.shape.radius: 0.8, bodies.*.shape.size.y: 1.4",
                      "bodies.*.shapes.0.radius: 0.8, bodies.*.shapes.0.size: [1, 1.4, 1]"):
            run = self.simulate(scene % paths)
            self.assert_near(run.body("ball")["position"][1], 0.8, 0.01)
            self.assert_near(run.body("box")["position"][1], 0.7, 0.01)
        for path, words in (("*.shape.length", "has this key"), ("cog.shape.radius", "cannot"),
                            ("speck.shape.radius", "'speck' has no such shape")):
            self.write("scene.yaml", scene % f"bodies.{path}: 1")
            self.assertIn(words, self.physsim("check", "scene.yaml", status=2).stderr)

    def test_brackets_tell_a_name_with_dots_from_a_shorter_one(self):
        run = self.simulate("""
world: {gravity: [0, 0, 0], duration: 1}
bodies: [{name: Cube, mass: 1}, {name: Cube.001, mass: 1}]
timeline: [{at: 0, set: {"bodies[Cube.001].velocity.y": 3, "bodies[Cu*].velocity.z": 1}}]
""", {"bodies[Cube.001].velocity.x": 2})
        self.assert_near(run.body("Cube")["position"], [0, 0, 1], 1e-9)
        self.assert_near(run.body("Cube.001")["position"], [2, 3, 1], 1e-9)

    def test_a_position_target_replaces_a_speed_and_null_removes_the_motor(self):
        run = self.simulate("""
world: {duration: 3}
solver: {type: direct}
bodies: [{name: lift, mass: 1, inertia: [1, 1, 1]}]
joints: [{name: j, type: slider, bodies: [world, lift], axis: [0, 1, 0], motor: {speed: 1}}]
timeline:
  - {at: 1, set: {joints.j.motor.position: j.position}}
  - {at: 2, set: {joints.j.motor: null}}
""")
        self.assert_near(run.joint("j", 2)["position"], 1, 0.01)
        self.assert_near(run.joint("j")["speed"], -9.81, 1e-6)


class SavedFiles(ProgramTest):
    def test_ordinary_variations_give_the_same_bytes(self):
        want = self.simulate(PLAIN).text
        document = yaml.safe_load(PLAIN)
        for label, content in {
            "CRLF with a mark": "\ufeff" + PLAIN.replace("\n", "\r\n"),
            "CR": PLAIN.replace("\n", "\r"),
            "UTF-16 LE": ("\ufeff" + PLAIN).encode("utf-16-le"),
            "UTF-16 BE": ("\ufeff" + PLAIN).encode("utf-16-be"),
            "a DOS end mark": PLAIN + "\x1a",
            "document marks": "%YAML 1.1\n---\n" + PLAIN + "---\n",
            "capitals": PLAIN.replace("mass", "MASS").replace("box", "Box")
                             .replace("solver", "PhysicsSolverConfig").replace("_", "-"),
            "numbers": PLAIN.replace("2000", "'2_000'").replace("0.25", "25e-2"),
            "an empty item and section": PLAIN + "  -\njoints:\nmaterials: []\n",
            "JSON with tabs and escapes": json.dumps(document, indent="\t"),
            "compact JSON": json.dumps(document, separators=(",", ":")),
        }.items():
            with self.subTest(label):
                self.assertEqual(self.simulate(content).text, want)


class Explain(ProgramTest):
    SCENE = """
solver:
  position_correction: baumgarte
  blocks: {distance: {slop: 0.5, solver_type: direct}, contact: {max_linear_correction: inf}}
bodies: [{repeat: {i: 9}, mass: 1, position: [1 + i, 0, 0]}]
joints:
  - {repeat: {i: 8}, name: rod$(i), type: distance, bodies: [body$(i), body$(i + 1)]}
  - {name: pin, type: ball, bodies: [world, body0], config: {angular_baumgarte: 7}}
"""

    def test_json_gives_each_value_and_its_source(self):
        done = self.physsim("explain", self.write("s.yaml", self.SCENE), "--format", "json")
        told = json.loads(done.stdout)
        rod, pin = told["joints"]["rod7"], told["joints"]["pin"]
        self.assertEqual(rod["slop"], {"value": 0.5, "source": "block"})
        self.assertEqual(rod["solver_type"], {"value": "direct", "source": "block"})
        self.assertEqual(pin["solver_type"], {"value": "iterative", "source": "default"})
        self.assertEqual(pin["angular_baumgarte"], {"value": 7, "source": "joint"})
        self.assertEqual(pin["linear_baumgarte"]["source"], "default")
        self.assertEqual(pin["position_correction"], {"value": "baumgarte", "source": "solver"})
        self.assertEqual(told["contact"]["max_linear_correction"]["value"], "inf")

    def test_text_groups_like_joints(self):
        text = self.physsim("explain", self.write("s.yaml", self.SCENE),
                            "--set", "joints.rod0.config.slop=1").stdout
        self.assertIn("1 distance joint: rod0\n", text)
        self.assertIn("7 distance joints: rod1, rod2, rod3, rod4, ..., rod7\n", text)
        self.assertRegex(text, r"slop +0.5 m +block \(solver.blocks.distance\)")
