"""Ropes, cloth, pins, stitches and tearing, against mechanics and through every command."""
import math

from harness import GRAVITY, SCENES, SOLVERS, ProgramTest


def rope(**keys):
    return {"name": "it", "from": [0, 0, 0], "to": [0, -1, 0], "segments": 4, "mass": 0.5,
            "pins": [{"name": "top", "particle": 0}], **keys}


def cloth(**keys):
    return {"name": "it", "u": [1, 0, 0], "v": [0, 0, 1], "resolution": [6, 6], **keys}


def scene(seconds, solver="iterative", **sections):
    return {"world": {"duration": seconds, **sections.pop("world", {})},
            "solver": {"type": solver, **sections.pop("settings", {})}, **sections}


def state(run, time=None, name="it"):
    return run.frame(time)["deformables"][name]


def topology(run):
    return [frame["deformables"]["it"] for frame in run.frames
            if "links" in frame["deformables"]["it"]][-1]


class Mechanics(ProgramTest):
    def test_a_hanging_rope_loads_its_pin_and_its_top_link(self):
        for solver in SOLVERS:
            for method, sag in (("post_stabilization", 1e-4), ("baumgarte", 1e-3)):
                run = self.simulate(scene(1, solver, ropes=[rope()],
                                          settings={"position_correction": method}))
                self.assert_near(run.joint("top")["force"], [0, 0.5 * GRAVITY, 0], 1e-3)
                self.assert_near(state(run)["max_tension"], 0.4 * GRAVITY, 1e-3)
                self.assert_near(state(run)["positions"][4], [0, -1, 0], sag)

    def test_links_too_stiff_for_the_sweeps_still_stretch_by_hookes_law(self):
        line = rope(segments=20, mass=0.21, stretch_stiffness=2000, damping=5)
        run = self.simulate(scene(6, ropes=[line], timeline=[
            {"at": 3, "set": {"ropes.it.stretch_stiffness": 500}}]))
        mean_tension = 0.105 * GRAVITY
        self.assert_near(-1 - state(run, 3)["positions"][20][1], mean_tension / 2000, 2.1e-4)
        self.assert_near(-1 - state(run)["positions"][20][1], mean_tension / 500, 2.1e-4)

    def test_a_string_that_is_made_short_has_its_tension(self):
        pins = [{"particle": 0}, {"particle": -1}]
        for solver in SOLVERS:
            for stiffness in (10, 1e4):
                line = rope(length=0.99, stretch_stiffness=stiffness, pins=pins, segments=10)
                run = self.simulate(scene(1, solver, ropes=[line], world={"gravity": [0, 0, 0]}))
                self.assert_near(state(run)["max_tension"], stiffness / 99, stiffness * 1e-4)

    def test_a_soft_rope_keeps_its_energy_and_stretch_damping_takes_it(self):
        for solver in SOLVERS:
            line = rope(stretch_stiffness=20, bend_stiffness=0.01, to=[0.5, -0.8, 0])
            energies = self.simulate(scene(3, solver, ropes=[line])).energies()
            self.assert_near(max(energies), min(energies), 0.005)
            run = self.simulate(scene(3, solver, ropes=[rope(stretch_stiffness=20,
                                                             stretch_damping=3)]))
            self.assert_near(state(run)["positions"][4][1], -1 - 0.25 * GRAVITY / 20, 1e-4)

    def test_a_winch_lifts_without_lag(self):
        for solver, tolerance in (("direct", 1e-6), ("iterative", 2e-3)):
            run = self.simulate(scene(2, solver, ropes=[rope(length="1 - 0.1 * t^2")]))
            self.assert_near(state(run)["positions"][4], [0, -0.6, 0], tolerance)
            self.assert_near(state(run)["velocities"][4], [0, 0.4, 0], 10 * tolerance)
            self.assert_near(state(run)["max_tension"], 0.4 * GRAVITY + 0.05, 0.01)

    def test_a_direct_rope_holds_on_a_post_as_the_capstan_equation_says(self):
        arc = [[-0.21 * math.cos(k * math.pi / 60), 0.21 * math.sin(k * math.pi / 60), 0]
               for k in range(61)]
        limit = math.exp(0.3 * math.pi)
        for share in (0.98, 1.05):
            run = self.simulate(scene(1, "direct", bodies=[
                {"type": "static", "material": {"friction": 0.3},
                 "shape": {"type": "cylinder", "radius": 0.2, "length": 1},
                 "orientation": {"axis": [1, 0, 0], "angle": math.pi / 2}},
                {"name": "light", "position": [-0.21, -0.5, 0], "mass": 10},
                {"name": "heavy", "position": [0.21, -0.5, 0], "mass": 10 * limit * share}],
                ropes=[{"points": [[-0.21, -0.5, 0], *arc, [0.21, -0.5, 0]], "segments": 50,
                        "mass": 0.05, "material": {"friction": 0.3},
                        "pins": [{"particle": 0, "body": "light"},
                                 {"particle": -1, "body": "heavy"}]}]))
            rate = 2 * (-0.5 - run.body("heavy")["position"][1]) / GRAVITY  # of fall, in g
            ratio_of_tensions = limit * share * (1 - rate) / (1 + rate)
            self.assert_near(ratio_of_tensions / limit, min(share, 1), 0.02 if share > 1 else 1e-3)

    def test_a_strip_of_cloth_sags_like_a_plate(self):
        """As a beam of rigidity D x width, whichever way the grid lies."""
        sag = sum(0.002 * GRAVITY * (k - j) * (20 - j) * 1e-3
                  for j in range(1, 20) for k in range(j, 21)) / 10
        along_v = {"u": [0, 0, 0.1], "v": [2, 0, 0], "resolution": [2, 21],
                   "pins": [{"particle": k} for k in range(4)]}
        along_u = {"u": [2, 0, 0], "v": [0, 0, 0.1], "resolution": [21, 2],
                   "pins": [{"particle": k} for k in (0, 1, 21, 22)]}
        for layout in (along_u, along_v):
            strip = cloth(mass=0.042, damping=20, bend_stiffness=100, stretch_stiffness=1, **layout)
            run = self.simulate(scene(2, "direct", cloths=[strip]))
            self.assert_near(-state(run)["positions"][41][1], sag, 0.01 * sag)

    def test_a_square_of_cloth_that_rests_on_its_edges_sags_like_a_plate(self):
        """By Navier's series, its middle sinks 0.004062 x pressure x side^4 / D."""
        self.write("quads.obj", "".join(f"v {k % 13 / 12:.6f} 0 {k // 13 / 12:.6f}\n"
                                        for k in range(169))
                   + "".join(f"f {k} {k + 1} {k + 14} {k + 13}\n" for k in range(156) if k % 13))
        for columns, rows, layout in ((13, 13, cloth(resolution=[13, 13])),
                                      (9, 17, cloth(resolution=[9, 17])),
                                      (13, 13, {"name": "it", "file": "quads.obj"})):
            count = columns * rows
            edges = [{"particle": k} for k in range(count)
                     if k % columns in (0, columns - 1) or k // columns in (0, rows - 1)]
            sheet = {**layout, "bend_stiffness": 0.1, "stretch_stiffness": 1e-3, "damping": 12,
                     "pins": edges}
            run = self.simulate(scene(1.5, cloths=[sheet], settings={"substeps": 8},
                                      world={"gravity": [0, -0.1, 0]}, output={"every": 0}))
            sag = 0.004062 * (columns - 1) * (rows - 1) / count
            self.assert_near(-state(run)["positions"][count // 2][1], sag, 0.005 * sag)

    def test_a_cloth_does_not_bend_across_a_tear(self):
        """The far half of a stiff strip is torn off, and falls freely and flat."""
        strip = cloth(u=[0.4, 0, 0], v=[0, 0, 0.1], resolution=[5, 2], bend_stiffness=0.5,
                      stretch_stiffness=100, pins=[{"particle": k} for k in (0, 1, 5, 6)])
        run = self.simulate(scene(0.5, cloths=[strip], timeline=[
            {"at": 0, "tear": {"of": "it", "link": link}} for link in ([1, 2], [6, 7])]))
        for particle in (3, 4, 8, 9, 10, 11):
            self.assert_near(state(run)["positions"][particle][1], -GRAVITY / 8, 1e-6)

    def test_a_rope_bends_alike_in_both_solvers_at_any_stiffness(self):
        rod = rope(to=[1, 0, 0], segments=5, bend_stiffness=1, damping=8,
                   pins=[{"particle": 0}, {"particle": 1}])
        runs = [self.simulate(scene(3, solver, ropes=[rod])) for solver in SOLVERS]
        self.assert_near(state(runs[0])["positions"][5], state(runs[1])["positions"][5], 2e-3)
        self.assertNotIn("too stiff", runs[0].stderr)
        stiff = self.simulate(scene(1, ropes=[{**rod, "bend_stiffness": 1e4}]))
        sag = sum(0.5 / 6 * GRAVITY * (k - j) * (5 - j) * 0.2 ** 3
                  for j in range(1, 5) for k in range(j, 6)) / 1e4
        self.assert_near(-state(stiff)["positions"][5][1], sag, 0.01 * sag)

    def test_a_curved_mesh_keeps_its_fold(self):
        self.write("roof.obj", "v 0 0 0\nv 0 0 1\nv -1 -1 0.5\nv 1 -1 0.5\nf 1 2 3\nf 2 1 4\n")
        roof = {"name": "it", "file": "roof.obj", "bend_stiffness": 2000, "damping": 10,
                "position": [0, 2, 0], "pins": [{"particle": 0}, {"particle": 1}]}
        for solver in SOLVERS:
            run = self.simulate(scene(1, solver, cloths=[roof]))
            self.assert_near(state(run)["positions"][3], [1, 1, 0.5], 5e-3)

    def test_a_flat_cloth_falls_at_its_terminal_speed(self):
        """Every particle of this mesh has the same share of its area."""
        self.write("one.obj", "v 0 0 0\nv 2 0 0\nv 0 0 1\nf 1 2 3\n")
        sheet = {"name": "it", "file": "one.obj", "mass": 0.2,
                 "aerodynamics": {"drag": 1.3, "lift": 0.4, "wind": [0, 1, 0]}}
        run = self.simulate(scene(2, cloths=[sheet]))
        speed = math.sqrt(2 * 0.2 * GRAVITY / (1.225 * 1.3))
        self.assert_near(state(run)["velocities"][0], [0, 1 - speed, 0], 1e-4)

    def test_a_crumpled_cloth_comes_to_rest(self):
        sheet = cloth(corner=[-0.4, 0.2, -0.4], u=[0.8, 0, 0], v=[0, 0, 0.8], resolution=[40, 40],
                      damping=1)
        run = self.simulate(scene(4, cloths=[sheet], output={"every": 60}, bodies=[
            {"type": "static", "shape": {"type": "sphere", "radius": 0.15}}]))
        self.assertLess(run.frame()["energy"]["kinetic"], 0.01)
        self.assertLess(max(run.energies()[1:]), run.energies()[0])

    def test_springs_at_the_limit_of_the_sweeps_gain_no_energy(self):
        for stretch, bend in ((17, 0), (28, 0), (3, 1e3)):
            sheet = cloth(v=[0, -0.7, 0.7], resolution=[11, 11], mass=1.21, bend_stiffness=bend,
                          stretch_stiffness=stretch, pins=[{"particle": 0}, {"particle": 10}])
            energies = self.simulate(scene(16, cloths=[sheet], output={"every": 120})).energies()
            self.assertLess(max(energies), energies[0] + 0.03)

    def test_a_rope_pinned_inside_a_body_passes_through_it(self):
        for solver in SOLVERS:
            run = self.simulate(scene(2, solver, bodies=[
                {"name": "ball", "position": [0, -1, 0], "mass": 1,
                 "shape": {"type": "sphere", "radius": 0.3}}],
                ropes=[rope(segments=10,
                            pins=[{"particle": 0}, {"particle": -1, "body": "ball"}])]))
            self.assert_near(run.body("ball")["position"], [0, -1, 0], 5e-3)

    def test_an_iterative_rope_hangs_from_a_direct_arm(self):
        run = self.simulate(scene(
            2, bodies=[{"name": "arm", "mass": 1, "shape": {"type": "box", "size": [1, 0.1, 0.1]}}],
            joints=[{"name": "weld", "type": "fixed", "bodies": ["world", "arm"],
                     "solver_type": "direct"}],
            ropes=[rope(damping=5, pins=[{"particle": 0, "body": "arm"}])]))
        self.assert_near(run.joint("weld")["force"], [0, 1.5 * GRAVITY, 0], 0.02)
        self.assert_near(state(run)["positions"][4], [0, -1, 0], 2e-3)

    def test_seams_do_not_fight_their_own_contacts(self):
        """Four panels meet in a point, and two ropes' particles are closer than they are wide."""
        panels = [cloth(name=name, corner=[x, 0, z], resolution=[3, 3], stretch_stiffness=500)
                  for name, x, z in (("it", 0, 0), ("b", 1, 0), ("c", 0, 1), ("d", 1, 1))]
        across, along = [[2, 0], [5, 3], [8, 6]], [[6, 0], [7, 1], [8, 2]]
        seams = [{"between": between, "pairs": pairs} for between, pairs in (
            (["it", "b"], across), (["c", "d"], across), (["it", "c"], along), (["b", "d"], along))]
        ropes = [rope(segments=20, radius=0.08, pins=[]),
                 rope(name="b", segments=20, to=[0, 1, 0], radius=0.08, pins=[])]
        knot = [{"between": ["it", "b"], "pairs": [[0, 0]]}]
        for sections in ({"cloths": panels, "stitches": seams}, {"ropes": ropes, "stitches": knot}):
            run = self.simulate(scene(0.2, "direct", world={"gravity": [0, 0, 0]}, **sections))
            self.assertNotIn("warning", run.stderr)
            for now, before in zip(state(run)["positions"], state(run, 0)["positions"]):
                self.assert_near(now, before, 1e-9)

    def test_a_rope_that_collides_with_itself_can_be_wound_in(self):
        line = rope(segments=40, self_collision=True, length="0.6 + 0.4 * cos(pi * t)")
        run = self.simulate(scene(1, "direct", ropes=[line]))
        self.assertNotIn("warning", run.stderr)
        self.assert_near(state(run)["positions"][40], [0, -0.2, 0], 1e-6)

    def test_a_tear_inside_the_body_that_holds_the_rope_pushes_nothing(self):
        run = self.simulate(scene(0.3, world={"gravity": [0, 0, 0]}, bodies=[
            {"name": "ball", "position": [0, -1, 0], "mass": 1,
             "shape": {"type": "sphere", "radius": 0.35}}],
            ropes=[rope(segments=10, pins=[{"particle": -1, "body": "ball"}])],
            timeline=[{"at": 0.1, "tear": {"of": "it", "link": 7}}]))
        self.assert_near(state(run)["positions"][11], [0, -0.8, 0], 1e-6)
        self.assert_near(run.body("ball")["position"], [0, -1, 0], 1e-6)


class Changes(ProgramTest):
    def test_an_overloaded_pin_breaks_and_spares_the_rope(self):
        pins = [{"name": "top", "particle": 0, "break_force": 3}]
        run = self.simulate(scene(0.5, "direct", ropes=[rope(pins=pins, tear_force=3)]))
        self.assertEqual([event["name"] for event in run.events("joint_broken")], ["top"])
        self.assertEqual((run.events("tear"), run.frame()["joints"]), ([], {}))

    def test_the_timeline_weakens_a_pin_that_its_rope_declares(self):
        for name in ("top", "t*"):
            run = self.simulate(scene(
                0.5, "direct", ropes=[rope(pins=[{"name": "top", "particle": 0}])],
                timeline=[{"at": 0.25, "set": {f"pins.{name}.break_force": 3}}]))
            self.assertEqual([event["name"] for event in run.events("joint_broken")], ["top"])
            self.assertIn("top", run.frame(0.2)["joints"])
            self.assertNotIn("top", run.frame(0.3)["joints"])

    def test_a_rope_that_is_overloaded_all_along_tears_once(self):
        for solver in SOLVERS:
            run = self.simulate(scene(
                1, solver, bodies=[{"name": "load", "position": [0, -1, 0], "mass": 5}],
                ropes=[rope(tear_force=20,
                            pins=[{"particle": 0}, {"particle": 4, "body": "load"}])]))
            self.assertEqual(len(run.events("tear")), 1, solver)

    def test_which_particle_splits(self):
        tears = [{"at": 0, "tear": {"of": "it", "link": link}} for link in (3, 3, [0, 1])]
        run = self.simulate(scene(0.1, ropes=[rope()], timeline=tears))
        self.assertEqual(topology(run)["masses"], [0.1, 0.05, 0.1, 0.05, 0.1, 0.05, 0.05])
        self.assertEqual(topology(run)["links"], [[0, 1], [6, 2], [2, 5]])
        self.assertEqual(topology(run)["removed_links"], [3])

    def test_topology_is_written_once_after_a_change(self):
        run = self.simulate(scene(1, ropes=[rope()], output={"every": 10},
                                  timeline=[{"at": 0.5, "tear": {"of": "it", "link": 1}}]))
        self.assertEqual([frame["frame"] for frame in run.frames
                          if "links" in frame["deformables"]["it"]], [0, 40])

    def test_a_removed_body_takes_its_pins(self):
        run = self.simulate(scene(
            1, bodies=[{"name": "beam", "type": "static"}],
            ropes=[rope(pins=[{"name": "top", "particle": 0, "body": "beam"}])],
            timeline=[{"at": 0.5, "remove": "beam"}]))
        self.assertEqual([event["name"] for event in run.events("removed")], ["top", "beam"])
        self.assert_near(state(run)["velocities"][2], [0, -GRAVITY / 2, 0], 1e-3)

    def test_a_sleeping_cloth_wakes_with_the_wind(self):
        run = self.simulate(scene(2, world={"sleep": True}, cloths=[cloth(
            v=[0, -1, 0], damping=5, pins=[{"repeat": {"i": 6}, "particle": "i"}],
            aerodynamics={"wind": [0, 0, "if(t > 1.5, 5, 0)"]})]))
        self.assertEqual(state(run, 1.4)["velocities"], [[0, 0, 0]] * 36)
        self.assertGreater(state(run)["positions"][35][2], 0.2)

    def test_materials_and_filters_reach_the_particles(self):
        floor = {"name": "floor", "type": "static", "shape": {"type": "plane"}}
        sheet = cloth(corner=[0, 0.01, 0], velocity=[1, 0, 0], material="felt")
        sections = {"materials": {"felt": {"friction": 0}}, "cloths": [sheet],
                    "timeline": [{"at": 0.5, "set": {"materials.felt.friction": 0.5}}]}
        run = self.simulate(scene(1, bodies=[floor], **sections))
        self.assert_near(state(run)["positions"][0][0], 0.5 + 1 / GRAVITY, 5e-3)
        floor["collision"] = {"ignore": ["i*"]}
        run = self.simulate(scene(1, bodies=[floor], **sections))
        self.assert_near(state(run)["velocities"][0], [1, -GRAVITY, 0], 1e-3)


TEARING = scene(
    1, output={"every": 4}, params={"n": 12},
    bodies=[{"name": "ball", "position": [0.5, 0.4, 0.45], "mass": 4,
             "shape": {"type": "sphere", "radius": 0.2}}],
    cloths=[cloth(resolution=["n", "n"], tear_force=15, stretch_stiffness=300, bend_stiffness=1e-3,
                  self_collision=True, aerodynamics={"wind": ["t", 0, 0]},
                  pins=[{"particle": k} for k in (0, "n - 1", "-n", -1)])],
    ropes=[rope(name="line", **{"from": [1, 0, 0.5], "to": [2, 0, 0.5]}, solver_type="direct",
                length="1 - t / 4", bend_stiffness=0.01, self_collision=True, radius=0.05,
                pins=[{"name": "top", "particle": -1}])],
    stitches=[{"name": "knot", "between": ["it", "line"], "pairs": [["n * n / 2 - 1", 0]],
               "stiffness": 100}],
    timeline=[{"at": 0.2, "add_link": {"of": "line", "link": [1, 3]}},
              {"at": 0.3, "remove_link": {"of": "line", "link": 1}},
              {"at": 0.5, "set": {"cloths.it.mass": 2, "ropes.line.solver_type": "iterative"}},
              {"at": 0.7, "remove": "line"},
              {"at": 0.8, "add": {"ropes": [rope(name="late", pins=[])]}}])


class Commands(ProgramTest):
    def test_resuming_across_tears(self):
        path = self.write("scene.yaml", TEARING)
        self.physsim("run", path, "-o", "whole.jsonl")
        self.assertGreater((self.folder / "whole.jsonl").read_text().count('"tear"'), 5)
        for frames in range(3, 61, 3):
            self.physsim("run", path, "-o", "staged.jsonl", "--frames", frames, "--checkpoint",
                         "state", *(["--resume", "state"] if frames > 3 else []))
        self.assertTrue((self.folder / "staged.jsonl").read_bytes()
                        == (self.folder / "whole.jsonl").read_bytes())

    def test_a_cloth_that_is_resumed_while_it_closes_gaps_keeps_its_energy_account(self):
        run = ["run", SCENES / "tablecloth.yaml", "--set", "n=7", "--set", "output.include=[work]",
               "--set", "metrics=null", "--frames"]
        whole = self.physsim(*run, 24).stdout.splitlines()
        self.physsim(*run, 21, "--checkpoint", "state")
        resumed = self.physsim(*run, 24, "--resume", "state").stdout.splitlines()
        self.assertTrue(resumed[-2] == whole[-2])

    def test_a_cloth_that_has_shed_its_adjacency_changes_like_one_just_loaded(self):
        def add(**items):
            return {"add": {section: [keys] for section, keys in items.items()}}

        post = {"name": "post", "type": "static", "shape": {"type": "sphere", "radius": 0.3},
                "position": [1, 0, 1]}
        for change in ({"tear": {"of": "it", "link": [14, 15]}},
                       {"remove_link": {"of": "it", "link": [14, 15]}},
                       {"add_link": {"of": "it", "link": [0, 2]}},
                       add(pins={"of": "it", "particle": 5}),
                       add(pins={"of": "it", "particle": -1, "body": "post"}),
                       add(stitches={"between": ["it", "it"], "pairs": [[2, 4]]}),
                       {"set": {"cloths.it.bend_stiffness": 0.01}},
                       {"set": {"solver.type": "direct"}}):
            path = self.write("scene.yaml", scene(
                0.1, bodies=[post], timeline=[{"at": 0.05, **change}],
                cloths=[cloth(self_collision=True, pins=[{"particle": 0}])]))
            whole = self.physsim("run", path).stdout.splitlines()
            self.physsim("run", path, "--frames", 3, "--checkpoint", "state")
            resumed = self.physsim("run", path, "--resume", "state").stdout.splitlines()
            self.assertTrue(resumed[-3:] == whole[-3:], change)

    def test_a_pipe_gets_a_large_cloth_in_whole_lines(self):
        path = self.write("scene.yaml", scene(
            0.03, params={"push": 0}, cloths=[cloth(resolution=[70, 70], u=[3, 1, 0], v=[0, 1, 3])],
            bodies=[{"name": "last", "mass": 1e250}],
            timeline=[{"at": 0.01, "set": {"bodies.last.velocity": ["push", 0, 0]}}]))
        self.physsim("run", path, "-o", "whole.jsonl")
        lines = self.physsim("run", path).stdout.splitlines(True)
        self.assertGreater(len(lines[-2]), 1 << 18)
        self.assertTrue("".join(lines) == (self.folder / "whole.jsonl").read_text())
        done = self.physsim("run", path, "--set", "push=1e40", status=3)
        self.assertIn("a value of 'last' is not finite", done.stderr)
        *kept, end = done.stdout.splitlines(True)
        self.assertTrue(kept[1:] == lines[1:3])
        self.assertRegex(end, '^{"end":{"status":"diverged"')

    def test_threads_and_vector_width_change_no_bit(self):
        settings = {"n": 16, "world.duration": 0.3, "output.every": 0,
                    "cloths.it.stretch_stiffness": "inf"}
        one = self.simulate(TEARING, settings, "--threads", 1)
        self.assertTrue(self.simulate(TEARING, settings, "--threads", 3).text == one.text)
        self.assertTrue(self.simulate(TEARING, settings, env={"PHYSSIM_SIMD": "baseline"}).text
                        == one.text)

    def test_diff_finds_a_changed_topology_at_any_tolerance(self):
        for name, link in (("a", 1), ("b", 2)):
            self.write(f"{name}.jsonl", self.simulate(scene(0.2, ropes=[rope()], timeline=[
                {"at": 0.1, "tear": {"of": "it", "link": link}}])).text)
        self.physsim("diff", "a.jsonl", "a.jsonl")
        self.assertIn("it.links", self.physsim("diff", "a.jsonl", "b.jsonl", "--atol", 100,
                                               status=1).stdout)
