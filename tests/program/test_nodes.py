"""Nodes without a network: spaces, shapes, parents of bodies."""
from harness import ProgramTest

HAMMER = """
world: {duration: 1, gravity: [0, 0, 0]}
bodies:
  - {name: hammer, material: {density: 2}, velocity: [1, 0, 0]}
nodes:
  - {name: head, parent: handle, position: [1, 0, 0], shape: {type: box, size: [1, 1, 1]}}
  - {name: handle, parent: hammer, scale: [2, 1, 1], shape: {type: box, size: [0.5, 1, 1]}}
timeline:
  - {at: 0.25, set: {nodes.head.scale: [1, 3, 1]}}
  - {at: 0.5, remove: head}
  - {at: 0.75, add: {nodes: [{name: cap, parent: hammer, shape: {type: box, size: [2, 1, 1]}}]}}
metrics:
  first: {value: hammer.mass, to: 0}
  scaled: {value: hammer.mass, to: 0.4}
  headless: {value: hammer.mass, to: 0.6}
  capped: hammer.mass
  reach: {value: head.world_position.x, to: 0.2}
"""

SHELF = """
world: {duration: 0.2, gravity: [0, 0, 0]}
nodes:
  - {name: wall, position: [1, 0, 0], orientation: {axis: [0, 0, 1], angle: 90 deg}}
  - {name: shelf, parent: wall, scale: [2, 2, 2]}
bodies:
  - {name: cup, parent: shelf, position: [1, 0, 0], mass: 1}
"""


class NodeTest(ProgramTest):
    def test_shapes_join_the_body_above(self):
        run = self.simulate(HAMMER)
        for name, want in dict(first=6, scaled=14, headless=2, capped=6, reach=2.2).items():
            self.assert_near(run.end["metrics"][name], want, 1e-9)
        self.assertEqual(run.header["scene"]["nodes"]["head"], {"parent": "handle"})
        self.assertEqual(sorted(run.frame()["nodes"]), ["cap", "handle"])

    def test_a_body_takes_its_nodes_with_it(self):
        run = self.simulate(HAMMER.replace("metrics:", "  - {at: 0.9, remove: hammer}\nmetrics:"))
        self.assertEqual(run.frame()["nodes"], {})

    def test_resume(self):
        whole = self.simulate(HAMMER).text
        for frames in (20, 40):
            self.physsim("run", "scene.yaml", "--frames", frames, "--checkpoint", "c", "-o", "out")
            self.physsim("run", "scene.yaml", "--resume", "c", "-o", "out")
            self.assertEqual((self.folder / "out").read_text(), whole)

    def test_a_body_is_placed_in_its_parents_space(self):
        run = self.simulate(SHELF + "timeline: [{at: 0.1, set: {bodies.cup.position.x: 2}}]")
        self.assert_near(run.body("cup", 0)["position"], [1, 2, 0], 1e-12)
        self.assert_near(run.body("cup")["position"], [1, 4, 0], 1e-12)

    def test_refusals(self):
        cases = {
            SHELF + "timeline: [{at: 1, set: {nodes.wall.position.x: 2}}]": "never moves",
            SHELF + "  - {name: saucer, parent: cup, mass: 1}": "a body that moves",
            "nodes: [{name: a, parent: b}, {name: b, parent: a}]": "cycle",
            "nodes: [{name: a, shape: {type: sphere, radius: 1}}]": "no body",
            "nodes: [{name: a}]\nbodies: [{name: b}]": "mass",
            HAMMER.replace("box, size: [0.5, 1, 1]", "sphere, radius: 1"): "same scale",
        }
        for scene, words in cases.items():
            with self.subTest(words):
                self.assertIn(words, self.physsim("check", self.write("s.yaml", scene),
                                                  status=2).stderr)
