"""Ropes and cloth with the bodies that load them, against mechanics."""
import math
import re

import numpy

from harness import GRAVITY, SCENES, ProgramTest

ALONG_Z = {"axis": [1, 0, 0], "angle": math.pi / 2}
FLOOR = {"name": "floor", "type": "static", "shape": {"type": "plane"}}


def wheel(radius, mass):
    """`radius` is that of the rope's path."""
    return {"name": "wheel", "mass": mass, "material": {"friction": 1}, "shape": {
        "type": "cylinder", "radius": radius - 0.01, "length": 0.4, "orientation": ALONG_Z}}


def axle(**more):
    return {"name": "axle", "type": "hinge", "bodies": ["world", "wheel"], "axis": [0, 0, 1],
            **more}


def hanging(duration, height, rope=None, **load):
    """A rope from 1 m above a load."""
    return {"world": {"duration": duration},
            "bodies": [{"name": "load", "position": [0, height, 0], "mass": 10, **load}],
            "ropes": [{"name": "it", "from": [0, height + 1, 0], "to": [0, height, 0],
                       "segments": 20, "mass": 0.02,
                       "pins": [{"particle": 0}, {"particle": -1, "body": "load"}],
                       **(rope or {})}]}


def hammock(mass, **more):
    return {"world": {"duration": 1},
            "bodies": [{"name": "box", "position": [0, 0.3, 0], "mass": mass,
                        "shape": {"type": "box", "size": [0.3, 0.3, 0.3]}}],
            "cloths": [{"name": "it", "corner": [-0.5, 0, -0.5], "u": [1, 0, 0], "v": [0, 0, 1],
                        "resolution": [11, 11], "mass": 0.2,
                        "pins": [{"name": f"pin{k}", "particle": k} for k in (0, 10, 110, 120)],
                        **more}]}


def under_a_cloth(scene):
    """Stitches the rope's top to a cloth that keeps the island in small steps."""
    top = scene["ropes"][0]["from"]
    return {**scene, "stitches": [{"between": ["it", "patch"], "pairs": [[0, 0]]}],
            "cloths": [{"name": "patch", "corner": top, "u": [0.1, 0, 0], "v": [0, 0, 0.1],
                        "resolution": [2, 2], "mass": 0.1, "tear_force": 1e9,
                        "pins": [{"particle": k} for k in range(4)]}]}


class Loads(ProgramTest):
    def sound(self, scene, settings=None):
        run = self.simulate(scene, settings)
        self.assertNotIn("warning", run.stderr)
        return run


class Mechanisms(Loads):
    def test_atwoods_machine_with_a_massive_pulley(self):
        arc = [[-0.2 * math.cos(a), 0.2 * math.sin(a), 0] for a in numpy.linspace(0, math.pi, 25)]
        ends = [[-0.2, -1.5, 0], [0.2, -2, 0]]
        scene = {"world": {"duration": 0.6}, "joints": [axle()],
                 "bodies": [wheel(0.2, 50), {"name": "heavy", "position": ends[0], "mass": 100},
                            {"name": "light", "position": ends[1], "mass": 20}],
                 "ropes": [{"points": [ends[0], *arc, ends[1]], "segments": 100, "mass": 0.05,
                            "material": {"friction": 1},
                            "pins": [{"particle": 0, "body": "heavy"},
                                     {"particle": -1, "body": "light"}]}]}
        rate = 80 * GRAVITY / (120.05 + 25 * 0.95 ** 2)
        for solver in ("iterative", "direct", "auto"):
            run = self.sound(scene, {"solver.type": solver})
            self.assert_near(run.body("heavy")["velocity"][1], -0.6 * rate, 0.02)
            load = numpy.mean([frame["joints"]["axle"]["force"][1] for frame in run.frames[10:]])
            self.assert_near(load, 170.05 * GRAVITY - 80 * rate, 3)

    def test_a_drum_that_winds_rope_on_rope_does_little_more_than_the_work_of_lifting(self):
        scene = hanging(2.5, -3, {"from": [0.1, 0, 0], "to": [0.1, -3, 0], "segments": 90,
                                  "self_collision": True,
                                  "pins": [{"particle": 0, "body": "wheel"},
                                           {"particle": -1, "body": "load"}]},
                        position=[0.1, -3, 0])
        scene["bodies"].append(wheel(0.1, 2))
        scene["joints"] = [axle(motor={"speed": "min(10 * t, 6)"})]
        run = self.sound(scene, {"output.include": ["work"]})
        rise = run.body("load")["position"][1] + 3
        self.assertGreater(rise, 0.1 * 6 * 2.2)
        self.assert_near(run.frame()["energy"]["supplied"] / (10 * GRAVITY * rise), 1.05, 0.05)

    def test_a_load_at_rest_on_a_jointed_arm_draws_no_warning(self):
        scene = hanging(1.5, -1, {"pins": [{"particle": 0, "body": "arm"},
                                           {"particle": -1, "body": "load"}]}, mass=50)
        scene["bodies"].append({"name": "arm", "position": [-0.5, 0, 0], "mass": 2,
                                "shape": {"type": "box", "size": [1, 0.05, 0.05]}})
        scene["joints"] = [{"name": "shoulder", "type": "hinge", "bodies": ["world", "arm"],
                            "anchor": [-1, 0, 0], "axis": [0, 0, 1], "motor": {"speed": 0}}]
        run = self.sound(scene, {"solver.type": "direct", "output.include": ["work"]})
        self.assert_near(run.joint("shoulder")["torque"][2], 51.02 * GRAVITY, 0.1)
        self.assert_near(run.frame()["energy"]["numerical"], 0, 0.02)

    def test_an_overhand_knot_tightens_and_stays(self):
        turns = numpy.linspace(math.pi + 0.45, 3 * math.pi - 0.45, 60)
        knot = 0.04 * numpy.stack([numpy.cos(turns) - 2 * numpy.cos(2 * turns),
                                   numpy.sin(turns) + 2 * numpy.sin(2 * turns),
                                   -numpy.sin(3 * turns)], 1)
        knot = knot if knot[0, 1] > 0 else knot[::-1]
        top, end = ([knot[k, 0] - 0.05, y, knot[k, 2]] for k, y in ((0, 0.4), (-1, -0.4)))
        scene = {"world": {"duration": 1},
                 "bodies": [{"name": "load", "position": end, "mass": 50, "linear_damping": 3}],
                 "ropes": [{"name": "it", "points": [top, *knot.tolist(), end], "segments": 110,
                            "mass": 0.1, "self_collision": True,
                            "pins": [{"particle": 0}, {"particle": -1, "body": "load"}]}]}
        points = numpy.array(self.sound(scene).frame()["deformables"]["it"]["positions"])
        length = numpy.linalg.norm(numpy.diff(points, axis=0), axis=1).sum()
        # A tight overhand knot takes up a little over ten diameters.
        self.assert_near((length - math.dist(points[0], points[-1])) / 0.02, 11, 1.5)


class Shapes(Loads):
    def test_links_and_triangles_rest_on_a_shape_that_fits_between_their_particles(self):
        line = {"from": [-0.9, 0.1, 0], "to": [0.9, 0.1, 0], "segments": 5}
        sheet = {"corner": [-0.9, 0.1, -0.8], "u": [1.8, 0, 0], "v": [0, 0, 1.8],
                 "resolution": [4, 4], "stretch_stiffness": 1000}
        for shape in ("ellipsoid", "box"):
            for kind, item, depth in (("ropes", line, 0.6), ("cloths", sheet, 0.1)):
                run = self.sound({
                    "world": {"duration": 0.5}, kind: [{"name": "it", "damping": 5, **item}],
                    "bodies": [{"type": "static",
                                "shape": {"type": shape, "size": [0.1, 0.1, depth]}}]})
                top = max(y for _, y, _ in run.frame()["deformables"]["it"]["positions"])
                self.assertGreater(top, 0.04, (shape, kind))


class Friction(Loads):
    def test_a_rope_on_a_slope_holds_or_starts_to_slide_as_coulomb_says(self):
        for slope in (0.49, 0.51, 0.7):
            run = self.sound({
                "world": {"duration": 1, "gravity": [slope * GRAVITY, -GRAVITY, 0]},
                "bodies": [FLOOR], "ropes": [{"name": "it", "from": [0, 0.05, 0],
                                              "to": [1, 0.05, 0], "segments": 5, "radius": 0.05}]})
            self.assert_near(run.frame()["deformables"]["it"]["velocities"][0][0],
                             GRAVITY * max(slope - 0.5, 0), 1e-3)

    def test_a_coarse_strip_holds_on_a_post_just_below_the_capstan_load(self):
        side = [(0.2, -k / 10) for k in range(1, 9)]
        arc = [(-0.2 * math.cos(a), 0.2 * math.sin(a)) for a in numpy.linspace(0, math.pi, 13)]
        path = [(-x, y) for x, y in side[::-1]] + arc + side
        self.write("strip.obj", "".join(
            [f"v {x} {y} {z}\n" for x, y in path for z in (-0.1, 0, 0.1)] +
            [f"f {a} {a + 1} {a + 4}\nf {a} {a + 4} {a + 3}\n"
             for a in range(1, 3 * len(path) - 3) if a % 3]))
        rough, bar = {"friction": 0.3}, {"type": "box", "size": [0.05, 0.05, 0.2]}
        for more in ({"membrane_stiffness": 1e5}, {"self_collision": True}):
            run = self.sound({
                "world": {"duration": 0.8},
                "bodies": [{"shape": wheel(0.2, 1)["shape"], "type": "static", "material": rough},
                           {"name": "light", "position": [-0.2, -0.8, 0], "mass": 2, "shape": bar},
                           {"name": "heavy", "position": [0.2, -0.8, 0], "shape": bar,
                            "mass": 0.97 * 2 * math.exp(0.3 * math.pi)}],
                "cloths": [{"file": "strip.obj", "mass": 0.03, "material": rough, **more,
                            "pins": [{"particle": k, "body": "light" if k >= 0 else "heavy"}
                                     for k in range(-3, 3)]}]})
            self.assert_near(numpy.mean(run.track("heavy", "velocity")[-12:], axis=0)[1], 0, 0.1)


class Water(Loads):
    def ball(self, duration, height, water, **more):
        run = self.sound({
            "world": {"duration": duration},
            "forces": [{"name": "water", "type": "buoyancy", "body": "it", **water}],
            "cloths": [{"name": "it", "sphere": 4, "scale": 0.2, "position": [0, height, 0],
                        "radius": 1e-5, "membrane_stiffness": 2e4, "pressure": 1e4, **more}]})
        return run, [frame["deformables"]["it"] for frame in run.frames]

    def test_a_floating_ball_keeps_the_height_of_its_bobbing(self):
        _, states = self.ball(3, 0.2, {}, mass=0.4)
        heights = [numpy.mean(state["positions"], axis=0)[1] for state in states]
        self.assert_near(numpy.ptp(heights[-60:]) / numpy.ptp(heights[:60]), 0.97, 0.04)

    def test_a_rope_floats_as_deep_as_its_round_section_says(self):
        for depth in (-0.7, 0.5):
            section = math.acos(-depth) + depth * math.sqrt(1 - depth ** 2)
            run = self.sound({
                "world": {"duration": 3},
                "forces": [{"type": "buoyancy", "body": "it", "drag": 10}],
                "ropes": [{"name": "it", "from": [0, 0, 0], "to": [1, 0, 0], "segments": 5,
                           "radius": 0.05, "mass": 1000 * section * 0.05 ** 2}]})
            height = run.frame()["deformables"]["it"]["positions"][2][1]
            self.assert_near(height / 0.05, -depth, 1e-3)

    def test_a_ball_settles_where_it_displaces_its_weight(self):
        run, states = self.ball(3, 0.1, {"drag": 10}, mass=8)
        self.assert_near(run.frame()["forces"]["water"]["force"], [0, 8 * GRAVITY, 0], 0.3)
        self.assertLess(numpy.abs(states[-1]["velocities"]).max(), 0.01)

    def test_the_waters_drag_goes_by_all_that_a_ball_displaces(self):
        _, states = self.ball(0.5, -0.5, {"drag": 20}, mass=10)
        self.assert_near(numpy.mean(states[-1]["velocities"], axis=0)[1],
                         GRAVITY * (1 - 0.01 / states[-1]["volume"]) / 20, 0.003)

    def test_a_balloon_that_rings_as_it_rises_draws_no_warning(self):
        _, states = self.ball(0.5, 0, {"level": 100, "density": 1.2}, mass=2, scale=1,
                              membrane_stiffness=1e5, pressure=2000)
        self.assert_near(numpy.mean(states[-1]["velocities"], axis=0)[1],
                         GRAVITY * (0.6 * states[-1]["volume"] - 1) / 2, 0.03)


class Air(Loads):
    def test_a_closed_cloth_is_dragged_on_its_windward_side_alone(self):
        for more in ({}, {"pressure": 1000, "membrane_stiffness": 1e4}):
            run = self.sound({"world": {"duration": 1.5}, "cloths": [
                {"name": "it", "sphere": 6, "scale": 0.3, "mass": 0.1,
                 "aerodynamics": {"drag": 0.47}, **more}]})
            self.assert_near(numpy.mean(run.frame()["deformables"]["it"]["velocities"], axis=0)[1],
                             -math.sqrt(0.2 * GRAVITY / (1.225 * 0.47 * math.pi * 0.09)), 0.04)

    def test_a_vane_calms_as_fast_at_the_default_step_as_at_a_fine_one(self):
        scene = {"world": {"duration": 2, "gravity": [0, 0, 0]}, "cloths": [
            {"name": "it", "u": [0, 0, 1], "v": [1, 0.1, 0], "resolution": [2, 2], "mass": 10,
             "bend_stiffness": 1000, "aerodynamics": {"wind": [40, 0, 0], "lift": 1},
             "pins": [{"particle": 0}, {"particle": 1}]}]}
        coarse, fine = (numpy.std([frame["deformables"]["it"]["positions"][3][1]
                                   for frame in self.sound(scene, settings).frames[-60:]])
                        for settings in (None, {"solver.substeps": 32}))
        self.assert_near(coarse / fine, 1, 0.05)

    def test_a_weighted_banner_swings_out_in_a_wind_with_any_solver_for_its_weight(self):
        scene = {"world": {"duration": 0.5},
                 "bodies": [{"name": "bar", "position": [0.5, -1, 0], "mass": 0.6,
                             "shape": {"type": "box", "size": [1, 0.02, 0.02]}}],
                 "cloths": [{"u": [1, 0, 0], "v": [0, -1, 0], "resolution": [10, 10], "mass": 0.2,
                             "aerodynamics": {"wind": [0, 0, 4]},
                             "pins": [{"particle": k} for k in range(10)] +
                                     [{"particle": k, "body": "bar"} for k in range(-10, 0)]}]}
        auto, iterative = (self.sound(scene, {"solver.type": solver}).body("bar")["position"]
                           for solver in ("auto", "iterative"))
        self.assert_near(auto, iterative, 0.002)


class Independence(Loads):
    def test_far_ropes_and_cloth_that_struggle_change_no_bit(self):
        scene, crowded = hammock(100), hammock(100)
        crowded["ropes"] = hanging(1, 50, velocity=[9, 9, 0])["ropes"]
        crowded["ropes"][0]["name"] = "line"
        crowded["bodies"].insert(0, hanging(1, 50, velocity=[9, 9, 0])["bodies"][0])
        crowded["cloths"].insert(0, {"name": "far", "corner": [50, 0, 0], "u": [1, 0, 0],
                                     "v": [0, 0, 1], "resolution": [12, 12],
                                     "velocity": [0, -20, 0], "pins": [{"particle": 0}]})
        alone, beside = (self.simulate(each, None, "--frames=30").frame()
                         for each in (scene, crowded))
        self.assertEqual(alone["deformables"]["it"], beside["deformables"]["it"])
        self.assertEqual(alone["bodies"]["box"], beside["bodies"]["box"])


class Vibration(Loads):
    def test_a_load_that_swings_on_a_light_rope_keeps_its_energy(self):
        for angle in (0.2, 1.5):
            place = [math.sin(angle), -math.cos(angle), 0]
            energies = self.sound(hanging(10, -1, {"to": place, "mass": 0.1},
                                          position=place)).energies()
            swing = 10 * GRAVITY * (1 - math.cos(angle))
            self.assert_near(energies[-1], energies[0], 0.005 * swing)

    def test_a_rigid_cloth_keeps_its_swing(self):
        run = self.sound({"world": {"duration": 16.4}, "output": {"every": 3}, "cloths": [
            {"name": "it", "u": [0, 0, 1], "v": [0.2, -1, 0], "resolution": [11, 11],
             "pins": [{"particle": k} for k in range(11)]}]})
        sways = [numpy.mean(frame["deformables"]["it"]["positions"], axis=0)[0]
                 for frame in run.frames]
        self.assert_near(numpy.ptp(sways[-35:]) / numpy.ptp(sways[:35]), 0.985, 0.015)

    def test_a_sling_keeps_its_speed(self):
        place = [math.sqrt(1 - 0.0981 ** 2), -0.0981, 0]
        run = self.sound(hanging(5, -1, {"to": place}, position=place,
                                 velocity=[0, 0, 10 * place[0]]))
        self.assert_near(numpy.linalg.norm(run.body("load")["velocity"]), 10 * place[0], 0.05)

    def test_a_fast_sling_keeps_its_speed(self):
        scene = hanging(2, -1, velocity=[0, 0, 60])
        scene["world"]["gravity"] = [0, 0, 0]
        self.assert_near(numpy.linalg.norm(self.sound(scene).body("load")["velocity"]), 60, 0.4)

    def test_a_load_bounces_on_a_stiff_light_rope_with_twice_its_weight(self):
        run = self.sound(hanging(2, 0, {"stretch_stiffness": 2e4, "pins": [
            {"name": "top", "particle": 0}, {"particle": -1, "body": "load"}]}))
        peak = max(frame["joints"]["top"]["peak_force"] for frame in run.frames[-30:])
        self.assert_near(peak, 20 * GRAVITY, 2)

    def test_a_winch_that_jerks_a_stiff_rope_does_not_throw_its_load(self):
        run = self.simulate(hanging(0.5, 0, {"stretch_stiffness": 1e9,
                                             "length": "1 - max(t - 0.1, 0) / 2"}))
        speeds = [frame["bodies"]["load"]["velocity"][1] for frame in run.frames]
        self.assertLess(max(speeds), 1.01)  # an elastic blow doubles the winch's speed

    def test_a_cantilever_of_many_links_rings_on(self):
        run = self.sound({"world": {"duration": 3}, "ropes": [
            {"name": "it", "from": [0, 0, 0], "to": [1, 0, 0], "segments": 40, "bend_stiffness": 30,
             "pins": [{"particle": 0}, {"particle": 1}]}]})
        tips = [frame["deformables"]["it"]["positions"][-1][1] for frame in run.frames]
        self.assert_near(numpy.ptp(tips[-60:]) / numpy.ptp(tips[:60]), 1, 0.02)

    def test_a_load_bounces_on_a_springy_stitch(self):
        scene = hanging(3, 0, {"pins": [{"particle": -1, "body": "load"}]})
        scene["ropes"].append({"name": "upper", "from": [0, 2, 0], "to": [0, 1, 0], "segments": 5,
                               "mass": 0.02, "pins": [{"particle": 0}]})
        scene["stitches"] = [{"between": ["upper", "it"], "pairs": [[5, 0]], "stiffness": 1e4}]
        heights = [y for _, y, _ in self.sound(scene).track("load")]
        self.assert_near(numpy.ptp(heights[-60:]), 20 * GRAVITY / 1e4, 1e-3)

    def test_a_stiff_stitch_between_ropes_that_fly_apart_makes_no_energy(self):
        energies = self.sound({
            "world": {"duration": 0.2, "gravity": [0, 0, 0]},
            "ropes": [{"name": f"rope{side}", "from": [0, 0, 0], "to": [side, 0, 0], "segments": 5,
                       "velocity": [side, 0, 0]} for side in (1, -1)],
            "stitches": [{"between": ["rope1", "rope-1"], "pairs": [[0, 0]], "stiffness": 1e8}]
        }).energies()
        self.assertLessEqual(max(energies), energies[0])

    def test_a_jerk_that_is_too_fast_for_the_step_says_how_many_give_its_peak(self):
        scene = hanging(0.1, 0, {"stretch_stiffness": 5e6, "pins": [
            {"name": "top", "particle": 0}, {"particle": -1, "body": "load"}]}, velocity=[0, -2, 0])
        advice = re.search(r"peak tension.* (\d+) solver.substeps.*\[softened\]",
                           self.simulate(scene).stderr)
        run = self.sound(scene, {"solver.substeps": int(advice[1])})
        peak = max(frame["joints"]["top"]["peak_force"] for frame in run.frames)
        self.assert_near(peak / (2 * math.sqrt(5e6 * 10)), 1, 0.04)

    def test_a_plucked_string_rings_on(self):
        run = self.sound({"world": {"duration": 2, "gravity": [0, 0, 0]}, "ropes": [
            {"name": "it", "length": 1 / 1.1, "stretch_stiffness": 40, "mass": 0.01,
             "points": [[k / 40, 0.002 * math.sin(math.pi * k / 40), 0] for k in range(41)],
             "pins": [{"particle": 0}, {"particle": -1}]}]})
        self.assertGreater(max(frame["deformables"]["it"]["positions"][20][1]
                               for frame in run.frames[-40:]), 0.0017)


class Slack(Loads):
    def test_a_load_that_is_thrown_up_a_straight_rope_flies_freely(self):
        run = self.sound(hanging(1, 0, velocity=[0, 3, 0]))
        self.assert_near(run.body("load", 0.3)["position"][1], 0.9 - GRAVITY * 0.045, 0.01)
        self.assert_near(run.body("load")["position"][1], 0, 1e-3)

    def test_a_rope_that_is_laid_short_lets_its_load_fall_to_its_length(self):
        run = self.sound(hanging(0.6, 0, {"length": 1.5}))
        self.assert_near(run.body("load", 0.25)["position"][1], -GRAVITY / 32, 0.002)
        self.assert_near(run.body("load")["position"][1], -0.5, 1e-4)

    def test_a_heavy_rope_that_is_laid_short_does_not_throw_its_load(self):
        run = self.sound(hanging(0.5, 0, {"length": 4, "mass": 1, "segments": 5}, mass=1))
        self.assert_near(run.body("load")["velocity"][1], -GRAVITY / 2, 0.02)

    def test_a_bungee_cord_lets_its_load_fall_freely_and_stops_it_where_energy_says(self):
        run = self.sound(hanging(2, 0, {"length": 5, "stretch_stiffness": 1000}))
        self.assert_near(run.body("load", 0.5)["velocity"][1], -GRAVITY / 2, 0.01)
        sag = 10 * GRAVITY / 200
        self.assert_near(min(y for _, y, _ in run.track("load")),
                         -4 - sag - math.sqrt(sag * sag + 8 * sag), 0.01)

    def test_a_load_that_is_thrown_up_an_elastic_rope_flies_freely(self):
        for stiffness in (1e4, 1e7):
            run = self.sound(hanging(0.3, 0, {"stretch_stiffness": stiffness}, velocity=[0, 3, 0]))
            self.assert_near(run.body("load")["position"][1], 0.9 - GRAVITY * 0.045, 0.002)

    def test_ropes_go_slack_in_small_steps_too(self):
        for more in ({}, {"stretch_stiffness": 1e4}, {"stretch_stiffness": 2e6},
                     {"bend_stiffness": 1e-6}):
            rope = {"mass": 0.2, **more}
            run = self.sound(under_a_cloth(hanging(0.25, 0, {**rope, "length": 2})))
            self.assert_near(run.body("load")["position"][1], -GRAVITY / 32, 0.002)
            run = self.sound(under_a_cloth(hanging(0.3, 0, rope, velocity=[0, 3, 0])))
            self.assert_near(run.body("load")["position"][1], 0.9 - GRAVITY * 0.045, 0.005)

    def test_a_rod_and_an_added_link_still_push_in_small_steps(self):
        rod = hanging(1, 0, {"mass": 1, "segments": 4, "length": 1.1, "bend_stiffness": 10}, mass=1)
        strut = hanging(0.2, 0, {"mass": 1, "segments": 4}, mass=1, velocity=[0, 1, 0])
        strut["timeline"] = [{"at": 0, "add_link": {"of": "it", "link": [0, 4]}}]
        run = self.sound(under_a_cloth({**rod, "world": {"duration": 3, "gravity": [0, 0, 0]}}))
        self.assert_near(run.body("load")["position"][1], -0.1, 0.005)
        self.assertLess(max(run.energies()), 1)
        self.assertLess(max(y for _, y, _ in self.sound(under_a_cloth(strut)).track("load")), 0.01)

    def test_a_rope_that_falls_on_a_cloth_keeps_its_length_and_gains_no_energy(self):
        border = [k for k in range(49) if k % 7 in (0, 6) or k // 7 in (0, 6)]
        for foot, top in (([0, 0.2, 0], [0, 1.2, 0]), ([-0.05, 0.2, 0], [0.3, 1, 0.1])):
            run = self.sound({
                "world": {"duration": 1},
                "cloths": [{"corner": [-0.75, 0, -0.75], "u": [1.5, 0, 0], "v": [0, 0, 1.5],
                            "resolution": [7, 7], "pins": [{"particle": k} for k in border]}],
                "ropes": [{"name": "it", "from": foot, "to": top, "segments": 30, "mass": 0.3}]})
            links = numpy.diff(run.frame()["deformables"]["it"]["positions"], axis=0)
            self.assert_near(numpy.linalg.norm(links, axis=1).sum(), math.dist(foot, top), 0.005)
            self.assertLess(max(run.energies()), run.energies()[0] + 0.1)

    def test_a_rope_does_not_stand_on_its_end(self):
        run = self.sound({"world": {"duration": 0.5}, "bodies": [FLOOR], "ropes": [
            {"name": "it", "from": [0, 0.01, 0], "to": [0, 2.01, 0], "segments": 20}]})
        self.assert_near(run.frame()["deformables"]["it"]["positions"][-1][1],
                         2.01 - GRAVITY / 8, 0.005)

    def test_a_chain_falls_freely_into_a_heap_that_has_its_length(self):
        for lean, collides in ((0, False), (0, True), (0.01, False), (0.5, True)):
            run = self.sound({"world": {"duration": 1.2}, "bodies": [FLOOR], "ropes": [
                {"name": "it", "from": [0, 0.01, 0], "to": [lean, 2.01, 0], "segments": 40,
                 "self_collision": collides}]})
            self.assert_near(run.frame(0.5)["deformables"]["it"]["positions"][-1][1],
                             2.01 - GRAVITY / 8, 0.01)
            points = numpy.array(run.frame()["deformables"]["it"]["positions"])
            self.assertLess(points[:, 1].max(), 0.25)
            self.assert_near(numpy.linalg.norm(numpy.diff(points, axis=0), axis=1).sum(),
                             math.hypot(lean, 2), 0.06)

    def test_a_rod_that_is_laid_short_arches_with_eulers_load(self):
        run = self.sound({"world": {"duration": 1.5}, "ropes": [
            {"from": [0, 0, 0], "to": [1, 0, 0], "length": 1.1, "segments": 20, "damping": 10,
             "bend_stiffness": 100, "pins": [{"name": "foot", "particle": 0}, {"particle": -1}]}]})
        elastica = 1.048 * math.pi ** 2 * 100 / 1.1 ** 2
        self.assert_near(run.joint("foot")["force"][0], elastica, 0.03 * elastica)

    def test_a_winch_pays_out_onto_a_load_that_has_landed(self):
        scene = hanging(1.5, 0.3, {"length": "1 + t^2 / 2"},
                        shape={"type": "box", "size": [0.2] * 3})
        scene["bodies"].append(FLOOR)
        run = self.sound(scene)
        self.assert_near(run.body("load")["position"], [0, 0.1, 0], 2e-3)

    def test_a_slack_line_between_pins_gains_no_energy(self):
        run = self.sound({"world": {"duration": 0.5}, "ropes": [
            {"from": [0, 0, 0], "to": [1, 0, 0], "length": 1.05, "segments": 20, "mass": 0.05,
             "pins": [{"particle": 0}, {"particle": -1}]}]})
        self.assertLess(max(run.energies()), 1e-3)


class Cloth(Loads):
    def test_small_steps_do_not_throw_a_box_off_a_hammock(self):
        for mass in (2, 20):  # it can tear, so the implicit solver leaves it alone
            self.assertLess(self.sound(hammock(mass, tear_force=1e9)).energies()[-1],
                            1.15 * mass * GRAVITY * 0.3)

    def test_a_membrane_with_too_strong_a_damper_keeps_its_stiffness(self):
        run = self.simulate({"world": {"duration": 0.3}, "cloths": [
            {"name": "it", "u": [1, 0, 0], "v": [0, -1, 0], "resolution": [3, 3], "mass": 1e-4,
             "membrane_stiffness": 100, "stretch_damping": 10,
             "pins": [{"particle": k} for k in range(3)]}]})
        self.assertRegex(run.stderr, r"of its stretch_damping.*\[softened\]")
        self.assertNotIn("of its stiffness", run.stderr)
        sag = -1 - numpy.mean(run.frame()["deformables"]["it"]["positions"][-3:], axis=0)[1]
        self.assert_near(sag / (1e-4 * GRAVITY / 200), 1, 0.15)

    def test_a_rigid_strip_bears_a_hung_load_up_to_its_strength(self):
        for mass, strength, tears in ((5, 1.1, False), (50, 1.1, False), (50, 0.7, True)):
            weight = (mass + 0.1) * GRAVITY
            run = self.sound({
                "world": {"duration": 0.3},
                "bodies": [{"name": "load", "position": [0.25, -1, 0], "mass": mass,
                            "shape": {"type": "box", "size": [0.5, 0.02, 0.02]}}],
                "cloths": [{"u": [0.5, 0, 0], "v": [0, -1, 0], "resolution": [5, 9], "mass": 0.1,
                            "tear_force": strength * weight / 5,
                            "pins": [{"particle": k} for k in range(5)] +
                                    [{"particle": k, "body": "load"} for k in range(-5, 0)]}]})
            self.assertEqual(bool(run.events("tear")), tears, (mass, strength))

    def test_a_sheet_that_falls_on_a_ball_gains_no_energy(self):
        for count in (18, 20):
            energies = self.sound({
                "world": {"duration": 0.4},
                "bodies": [{"type": "static", "shape": {"type": "sphere", "radius": 0.5}}],
                "cloths": [{"corner": [-1, 0.6, -1], "u": [2, 0, 0], "v": [0, 0, 2],
                            "resolution": [count, count], "mass": 0.8}]}).energies()
            self.assertLess(max(energies), energies[0] + 0.1)

    def test_a_heavy_box_comes_to_rest_and_loads_the_pins_with_its_weight(self):
        for mass, solver in ((100, "iterative"), (2, "auto")):
            run = self.sound(hammock(mass), {"solver.type": solver})
            load = sum(run.joint(f"pin{k}")["force"][1] for k in (0, 10, 110, 120))
            self.assert_near(load / (mass + 0.2), GRAVITY, 0.02 * GRAVITY)

    def test_a_crate_that_is_dropped_on_a_rug_stays_down(self):
        scene = hammock(100, pins=[], corner=[-0.5, 0.01, -0.5])
        scene["bodies"].append(FLOOR)
        self.assertLess(max(y for _, y, _ in self.sound(scene).track("box")[20:]), 0.175)

    def test_a_loaded_rope_keeps_its_length_beside_a_cloth(self):
        scene = hanging(0.5, 0, mass=100)
        scene["cloths"] = [{"corner": [-0.3, 0.8, 0.021], "u": [0.6, 0, 0], "v": [0, -0.6, 0],
                            "resolution": [6, 6], "pins": [{"particle": 0}, {"particle": 5}]}]
        for frame in self.sound(scene).frames[5:]:
            self.assert_near(frame["deformables"]["it"]["max_tension"], 100 * GRAVITY, 5)

    def test_a_direct_cloth_drags_plates_by_no_more_than_their_friction(self):
        run = self.simulate(SCENES / "tablecloth.yaml",
                            {"solver.type": "direct", "n": 11, "output.every": 1}, "--frames=21",
                            status=None)
        for k in range(3):
            self.assert_near(run.body(f"plate{k}")["velocity"][0], 0.2 * GRAVITY * 0.05, 0.03)
