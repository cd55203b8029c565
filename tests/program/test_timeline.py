"""Triggers and actions."""
import json
import re

from harness import GRAVITY, ROOT, SOLVERS, ProgramTest

PUCK = """
params: {push: 0}
world: {gravity: [0, 0, 0], timestep: 0.1, duration: 2}
bodies: [{name: puck, mass: 2, inertia: [1, 1, 1]}]
forces: [{name: motor, type: force, body: puck, force: [push, 0, 0]}]
timeline:
"""

HANGING = """
world: {duration: 1}
bodies: [{repeat: {i: 2}, name: weight$(i), mass: 1 + i, position: [i, -1, 0]}]
joints:
  - {repeat: {i: 2}, name: wire$(i), type: distance, bodies: [world, weight$(i)],
     anchors: [[i, 0, 0], [i, -1, 0]]}
timeline:
"""


class Triggers(ProgramTest):
    def speeds(self, entries):
        return [round(v[0], 9) for v in self.simulate(PUCK + entries).track("puck", "velocity")]

    def test_at_fires_after_the_frame_at_its_time(self):
        speeds = self.speeds("""
  - {at: 0.41, set: {bodies.puck.velocity.x: 3}}
  - {at: 0.3, set: {bodies.puck.velocity.x: 2}}
  - {at: 0, set: {bodies.puck.velocity.x: 1}}
""")
        self.assertEqual(speeds[:8], [0, 1, 1, 1, 2, 2, 3, 3])

    def test_every_keeps_count_whatever_the_timestep(self):
        kick = "  - {every: %s, impulse: {body: puck, linear: [2, 0, 0]}}"
        self.assertEqual(self.speeds(kick % 0.25)[:9], [0, 0, 0, 0, 1, 1, 2, 2, 2])
        self.assertEqual(self.speeds(kick % 0.025)[:4], [0, 0, 4, 8])

    def test_when_fires_once_or_on_each_rise(self):
        kick = ("  - {when: sin(2 * pi * t) > 0.5, once: %s,"
                " impulse: {body: puck, linear: [2, 0, 0]}}")
        self.assertEqual(self.speeds(kick % "true")[-1], 1)
        self.assertEqual(self.speeds(kick % "false")[-1], 2)

    def test_entries_of_one_frame_apply_in_file_order(self):
        self.assertEqual(self.speeds("""
  - {when: t > 0.95, set: {bodies.puck.velocity.x: puck.velocity.x + 1}}
  - {at: 1, set: {bodies.puck.velocity.x: puck.velocity.x * 5}}
  - {at: 0.95, set: {bodies.puck.velocity.x: puck.velocity.x + 2}}
""")[-1], 7)

    def test_stop_ends_on_the_finished_frame(self):
        run = self.simulate(PUCK + """
  - {at: 0.7, remove: puck}
  - {at: 0.7, stop: true}
""", {"output.every": 5})
        self.assertEqual([frame["frame"] for frame in run.frames], [0, 5, 7])
        self.assertEqual((run.end["status"], list(run.frame()["bodies"])), ("ok", ["puck"]))


class Actions(ProgramTest):
    def test_parameters_settings_and_forces_change(self):
        run = self.simulate(PUCK + """
  - {at: 0.5, set: {push: 4}}
  - {at: 1, set: {world.gravity: [0, -3, 0], solver.substeps: 2}}
  - {at: 1.5, set: {forces.motor.force: [0, 0, 8]}}
""")
        self.assert_near(run.body("puck")["velocity"], [2, -3, 2], 1e-9)

    def test_a_pattern_sets_every_match(self):
        for solver in SOLVERS:
            run = self.simulate(HANGING + "  - {at: 0.5, set: {bodies.weight*.mass: 5}}",
                                {"solver.type": solver})
            for wire in ("wire0", "wire1"):
                self.assert_near(run.joint(wire)["tension"], 5 * GRAVITY, 1e-3)

    def test_a_list_may_name_a_joint_that_goes_with_its_body(self):
        run = self.simulate(HANGING + "  - {at: 0.5, remove: [weight0, wire0, 'wire*']}")
        self.assertEqual(sorted(event["name"] for event in run.events("removed")),
                         ["weight0", "wire0", "wire1"])
        self.assert_near(run.body("weight1")["position"][1], -1 - GRAVITY / 8, 1e-3)

    def test_additions_read_the_state_and_are_described(self):
        run = self.simulate(PUCK + """
  - {at: 0, set: {bodies.puck.velocity: [1, 0, 0]}}
  - at: 1
    add: {bodies: [{name: post, type: static, position: [puck.position.x, 5, 0],
                    shape: {type: sphere, radius: 0.5}}]}
  - {at: 1.5, set: {bodies.post.position.y: 7}}
""", {"output.every": 0})
        added, = run.events("added")
        changed, = run.events("changed")
        self.assertEqual(added["body"]["shapes"], [{"type": "sphere", "radius": 0.5}])
        self.assert_near([added["time"], *added["body"]["position"]], [1, 1, 5, 0], 1e-9)
        self.assert_near(changed["body"]["position"], [1, 7, 0], 1e-9)

    def test_a_new_surface_is_described(self):
        def hull(size):
            return {"type": "convex", "points": [[0, 0, 0], [size, 0, 0], [0, 1, 0], [0, 0, 1]]}

        run = self.simulate({"world": {"frames": 9}, "bodies": [{"name": "rock", "shape": hull(1)}],
                             "timeline": [{"at": 0, "set": {"bodies.rock.mass": 3}},
                                          {"at": 0.1, "set": {"bodies.rock.shape": hull(2)}}]})
        self.assertEqual([max(event["meshes"][0]["vertices"]) for event in run.events("changed")],
                         [[2, 0, 0]])

    def test_a_periodic_entry_adds_copies_that_patterns_reach(self):
        run = self.simulate(PUCK + """
  - {every: 0.5, add: {bodies: [{mass: 1, position: [t, 1, 0]}]}}
  - {at: 1.7, set: {bodies.body*.velocity.z: 2}}
""")
        copies = [run.body(name) for name in ("body1", "body1_2", "body1_3")]
        self.assert_near([body["position"][0] for body in copies], [0.5, 1, 1.5], 1e-12)
        self.assertEqual([body["velocity"][2] for body in copies], [2, 2, 2])

    def test_a_material_changes_on_the_bodies_that_are_left(self):
        run = self.simulate("""
world: {duration: 1}
materials: {ice: {friction: 0}}
bodies:
  - {type: static, shape: {type: plane}, material: ice}
  - {repeat: {i: 2}, name: stone$(i), position: [0, 0.1, 3 * i], velocity: [5, 0, 0],
     shape: {type: box, size: [1, 0.2, 1]}, material: ice}
timeline:
  - {at: 0.25, remove: stone0}
  - {at: 0.5, set: {materials.ice.friction: 0.4}}
""")
        self.assert_near(run.body("stone1")["velocity"][0], 5 - 0.2 * GRAVITY, 0.02)

    def test_the_manual_s_example_runs_to_its_stop(self):
        example = re.search(r"```yaml\n(.*?)```", (ROOT / "docs/timeline.md").read_text(), re.S)
        self.assertLess(self.simulate(example[1]).frame()["time"], 10)


class Errors(ProgramTest):
    def test_an_action_on_what_is_gone_names_the_entry_and_the_time(self):
        for action in ("remove: wire0", "set: {joints.wire0.break_force: 1}",
                       "impulse: {body: weight0, linear: [1, 0, 0]}",
                       "add: {joints: [{type: ball, bodies: [weight1, weight0]}]}"):
            self.write("scene.yaml", HANGING + "  - {at: 0.25, remove: weight0}\n"
                       f"  - {{at: 0.5, {action}}}\n")
            done = self.physsim("run", "scene.yaml", "-o", "out.jsonl", status=2)
            self.assertRegex(done.stderr,
                             r"scene.yaml:9:\d+: error: at t = 0.5 s: .*(wire0|weight0)")
            self.assertEqual("warning" in done.stderr, "weight0" in action and "add" not in action)
            kept = (self.folder / "out.jsonl.partial").read_text().splitlines()
            self.assertEqual(json.loads(kept[-2])["frame"], 30)

    def test_what_can_be_checked_is_checked_before_the_run(self):
        for entry, wanted in (
                ("{remove: wire0}", "no trigger"),
                ("{at: 1}", "no action"),
                ("{at: 1, every: 1, stop: true}", "every"),
                ("{at: 1, remove: wire0, stop: true}", "two entries"),
                ("{at: 1, once: false, stop: true}", "'when'"),
                ("{at: -1, stop: true}", "at"),
                ("{every: 1e-9, stop: true}", "limit"),
                ("{at: 1, remove: wier0}", "wire0"),
                ("{at: 1, impulse: {body: wire0, linear: [1, 0, 0]}}", "wire0"),
                ("{at: 1, impulse: {body: weight0}}", "linear"),
                ("{at: 1, set: {bodies.weight0.mas: 1}}", "mass"),
                ("{at: 1, set: {bodies.weight0.mass: -1}}", "mass"),
                ("{at: 1, add: {bodies: [{name: weight0, mass: 1}]}}", "in use"),
                ("{at: 1, remove: new}\n  - {at: 2, add: {bodies: [{name: new, mass: 1}]}}",
                 "not added"),
                ("{at: 1, set: {world.timestep: 1}}", "timestep")):
            with self.subTest(entry):
                done = self.physsim("run", self.write("scene.yaml", f"{HANGING}  - {entry}\n"),
                                    status=2)
                self.assertRegex(done.stderr, rf"scene.yaml:8:\d+: error: .*{wanted}")
                self.assertEqual(done.stdout, "")
