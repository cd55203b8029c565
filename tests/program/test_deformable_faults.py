"""What users are told about ropes and cloths that are wrong, or beyond their solver."""
import re

from harness import ProgramTest
from test_deformables import cloth, rope, scene


def edit(action, link, **trigger):
    return {**(trigger or {"at": 0.5}), action: {"of": "it", "link": link}}


class Refusals(ProgramTest):
    def test_bad_input_is_refused_by_name(self):
        points = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nv 0 -1 1\n"
        self.write("fin.obj", points + "f 1 2 3\nf 1 2 4\nf 1 2 5\n")
        self.write("bow.obj", points + "f 1 2 3\nf 1 4 5\n")
        self.write("loose.obj", points + "f 1 2 3\n")

        def action(key, **keys):
            return {"ropes": [rope()], "timeline": [{"at": 0, key: {"of": "it", **keys}}]}

        for sections, wanted in (
                ({"ropes": [rope(pins=[{"particle": 5}])]}, "rope 'it': it has no particle 5"),
                ({"ropes": [rope(to=[0, 0, 0])]}, "rope 'it': the link between particles 0 and 1"),
                ({"cloths": [cloth(resolution=[1, 5])]}, "at least 2"),
                ({"cloths": [cloth(resolution=[5000, 5000])]}, "over the limit"),
                ({"cloths": [cloth(resolution=[40, 40], radius=1, self_collision=True)]}, "radius"),
                ({"cloths": [{"file": "fin.obj"}]}, "'cloth0': its mesh is not a manifold"),
                ({"cloths": [{"file": "bow.obj"}]}, "joins triangles that share no edge"),
                ({"cloths": [{"file": "loose.obj"}]}, "particle 3 (counted from 0) is in no"),
                ({"ropes": [rope()], "stitches": [{"name": "seam", "between": ["it", "it"],
                                                   "pairs": [[0, 7]]}]}, "stitch 'seam': rope"),
                (action("tear", link=4), "rope 'it': it has no link 4"),
                (action("remove_link", link=[0, 2]), "no link between particles 0 and 2"),
                (action("add_link", link=[1, 0]), "linked already")):
            done = self.physsim("check", self.write("bad.yaml", scene(0.1, **sections)), status=2)
            self.assertIn(wanted, done.stderr)
            self.assertIn("bad.yaml:1:", done.stderr)

    def check(self, timeline, status=0, **sections):
        path = self.write("scene.yaml", scene(1, timeline=timeline,
                                              **(sections or {"ropes": [rope()]})))
        return self.physsim("check", path, status=status).stderr

    def test_entries_that_cannot_work_are_refused_before_the_run(self):
        seam = {"between": ["it", "it"], "pairs": [[0, 5]]}
        for timeline, wanted in (
                ([edit("remove_link", 1), edit("tear", 1)], "its link 1 was removed"),
                ([edit("tear", [1, 2], at=0.7), edit("remove_link", 1)], "no link between"),
                ([edit("add_link", [0, 2]), edit("add_link", [2, 0])], "linked already"),
                ([edit("add_link", [0, 2]), edit("tear", 5)], "its links are 0 to 4"),
                ([edit("tear", 1), edit("tear", [6, 3])], "no particle 6"),
                ([{"at": 0.5, "add": {"pins": [{"of": "it", "particle": 5}]}}], "no particle 5"),
                ([{"at": 0.5, "add": {"stitches": [seam]}}], "no particle 5"),
                ([{"at": 0.5, "add": {"cloths": [cloth(name="late", v=[2, 0, 0])]}}], "no area")):
            self.assertRegex(self.check(timeline, 2), f"scene.yaml:1:.* error: .*{wanted}")
        late = [{"at": 0.7, "add": {"ropes": [rope()]}}, edit("tear", 1)]
        self.assertIn("not added until after", self.check(late, 2, ropes=[]))
        for link in (4, [0, 2], [0, 50]):
            self.check([edit("tear", link)], 2, ropes=[rope(tear_force=1)])
        self.check([edit("tear", 200)], 2, cloths=[cloth(tear_force=1)])

    def test_those_that_may_never_fire_draw_a_warning(self):
        for timeline in ([edit("tear", 9, when="t > 2")], [edit("tear", 9, at=2)],
                         [edit("tear", 9), {"when": "t > 0.1", "stop": True}]):
            self.assertIn("warning: the run will fail if this entry fires: rope 'it': it has no "
                          "link 9", self.check(timeline))
            self.physsim("run", "scene.yaml")

    def test_what_earlier_changes_make_is_not_refused(self):
        weaken = {"at": 0, "set": {"ropes.it.tear_force": 3.5}}
        again = {"every": 0.4, "add": {"ropes": [rope()]}}
        for timeline, sections in (
                ([edit("tear", 1), edit("tear", [5, 3])], {}),
                ([edit("tear", 1), edit("add_link", [2, 3])], {}),
                ([edit("tear", 4, at=0.7), edit("add_link", [0, 2], when="t > 0.1")], {}),
                ([edit("add_link", [1, 2]), edit("remove_link", 1, when="t > 0.1")], {}),
                ([edit("tear", 1, when="t > 0.1"), edit("remove_link", 1)], {}),
                ([weaken, edit("remove_link", [5, 2])], {}),
                ([edit("tear", [14, 15]), edit("remove_link", 85)], {"cloths": [cloth()]}),
                ([again, edit("remove_link", 1), {"at": 0.6, "remove": "it"},
                  edit("remove_link", 1, at=0.9)], {"ropes": []})):
            self.assertNotIn("warning", self.check(timeline, **sections))
            self.physsim("run", "scene.yaml")

    def test_a_winch_or_a_wind_that_goes_wrong_is_shown_in_its_file(self):
        line = "ropes:\n- {name: it, from: [0, 0, 0], to: [0, -1, 0], segments: 4,\n   %s}\n"
        for text, wanted in (
                (line % "length: 1 - 21 * t", "3:12: error: rope 'it': at t = 0.04"),
                (line % "mass: 1" + "timeline: [{at: 0, add: {ropes: [{length: 1 - 21 * t,\n"
                 "  points: [[1, 0, 0], [2, 0, 0]]}]}}]", "4:43: error: rope 'rope1': at t = 0.04"),
                ("cloths:\n- {u: [1, 0, 0], v: [0, 1, 0], resolution: [2, 2], aerodynamics:\n"
                 "   {wind: [0, 'if(t > 0.1, inf, 0)', 0]}}", "3:.*its wind is not finite")):
            done = self.physsim("run", self.write("bad.yaml", text), status=2)
            self.assertRegex(done.stderr, f"bad.yaml:{wanted}")


class Warnings(ProgramTest):
    def test_a_load_beyond_the_small_steps_is_told_of_and_more_substeps_hold_it(self):
        sling = scene(0.3, bodies=[{"name": "load", "position": [0.5, -1, 0], "mass": 1000}],
                      cloths=[cloth(v=[0, -1, 0], resolution=[3, 3], mass=1e-4,
                                    self_collision=True,
                                    pins=[{"particle": 1}, {"particle": 7, "body": "load"}])])
        self.assertRegex(self.simulate(sling).stderr,
                         r"links of cloth 'it' are \d+% longer"
                         r".*substeps \(try 16\).*\[open_joint\]")
        self.assertNotIn("open_joint", self.simulate(sling, {"solver.substeps": 16}).stderr)

    def test_a_cloth_that_is_too_stiff_for_its_steps_says_how_many_it_needs(self):
        plate = scene(0.02, cloths=[cloth(resolution=[4, 4], bend_stiffness=1e8)])
        advice = re.search(r"'it' is too stiff for its mass.* (\d+) solver.substeps.*\[softened\]",
                           self.simulate(plate).stderr)
        advised = self.simulate(plate, {"solver.substeps": int(advice[1])})
        self.assertNotIn("warning", advised.stderr)

    def test_a_rope_that_is_too_short_for_its_pins_says_so(self):
        line = rope(length=0.5, pins=[{"particle": 0}, {"particle": -1}])
        self.assertIn("pins are too far apart", self.simulate(scene(0.5, ropes=[line])).stderr)

    def test_stretch_that_was_asked_for_draws_none(self):
        for sections in (
                {"ropes": [rope(stretch_stiffness=2)]},
                {"ropes": [rope(length=0.5)]},
                {"bodies": [{"name": "hook", "type": "static"}],
                 "ropes": [rope(segments=10, pins=[{"particle": 0, "body": "hook"}])],
                 "timeline": [{"at": 0.2, "set": {"bodies.hook.position": [0, 1, 0]}}]},
                {"ropes": [rope(length="if(t < 0.5, 1, 0.3)")]},
                {"ropes": [rope()], "timeline": [{"at": 0.5, "set": {"ropes.it.length": 0.3}}]},
                {"ropes": [rope(stretch_stiffness=2, damping=5)],
                 "timeline": [{"at": 0.5, "set": {"ropes.it.stretch_stiffness": "inf"}}]}):
            self.assertNotIn("warning", self.simulate(scene(1, **sections)).stderr)

    def test_a_light_sail_gets_the_whole_push_of_a_gale(self):
        sail = cloth(u=[0, 1, 0], resolution=[3, 3], mass=0.02, aerodynamics={"wind": [30, 0, 0]},
                     pins=[{"name": f"clip{k}", "particle": k} for k in range(9)])
        run = self.simulate(scene(0.1, cloths=[sail]))
        self.assertNotIn("warning", run.stderr)
        self.assert_near(-sum(pin["force"][0] for pin in run.frame()["joints"].values()),
                         1.225 * 30 ** 2 / 2, 0.01)
