"""The reduced form of the direct solver: against the maximal form, and against mechanics."""
import copy
import math
import random

from harness import GRAVITY, SCENES, ProgramTest

REDUCED = {"solver.type": "direct", "solver.direct.form": "reduced"}
FLOOR = {"name": "floor", "type": "static", "shape": {"type": "plane"}}


def random_axis_keys(rng):
    return rng.choice([
        {}, {},
        {"spring": {"stiffness": rng.uniform(1, 40), "damping": rng.uniform(0, 0.5), "rest": 0.2}},
        {"limits": [-rng.uniform(0.05, 0.3), rng.uniform(0.05, 0.3)]},
        {"armature": rng.uniform(0.01, 1), "force": rng.choice([3, "4 * cos(8 * t)"])},
        {"friction": rng.uniform(0.1, 2)},
        {"motor": {"speed": "sin(9 * t)", "max_force": rng.uniform(1, 30)}},
        {"motor": {"position": "0.3 * sin(5 * t)^2"}},
        {"motor": {"position": 0.3, "stiffness": 50, "damping": 2, "max_force": 8}}])


def random_tree(seed):
    """Up to seven boxes, on the world, on a moving carrier or free, and perhaps with a loop."""
    rng = random.Random(seed)

    def vector(size):
        return [rng.uniform(-size, size) for _ in range(3)]

    bodies = [{"name": "carrier", "type": "kinematic", "path": {
        "position": ["0.1 * sin(6 * t)", 0, "t^2"],
        "orientation": {"axis": [1, 2, 0], "angle": "t + t^2"}}}]
    joints, places = [], []
    for i in range(rng.randint(2, 7)):
        parent = rng.randrange(i) if i else None
        anchor = [a + b for a, b in zip(places[parent] if i else [0, 0, 0], vector(0.3))]
        places.append([a + b for a, b in zip(anchor, vector(0.3))])
        bodies.append({"name": f"b{i}", "position": places[i], "mass": rng.uniform(0.5, 3),
                       "shape": {"type": "box", "size": [rng.uniform(0.1, 0.5) for _ in "xyz"]},
                       "velocity": vector(1), "angular_velocity": vector(2), "collision": False,
                       "linear_damping": rng.choice([0, 0, 1])})
        pair = [f"b{parent}" if i else ["world", "carrier", None][seed % 3], f"b{i}"]
        kind = rng.choice(["hinge", "hinge", "slider", "ball", "fixed", "universal"])
        joint = {"name": f"j{i}", "type": kind, "anchor": anchor,
                 "bodies": pair[::rng.choice([1, -1])]}
        if kind in ("hinge", "slider"):
            joint |= {"axis": vector(1), **random_axis_keys(rng)}
        elif kind == "universal":
            joint["axes"] = [[1, 0, 0], [0, 0.6, 0.8]]
        elif kind == "ball" and rng.random() < 0.5:
            joint |= {"axis": vector(1), "swing_limit": 0.4}
        joints += [joint] if pair[0] else []
    if rng.random() < 0.4:
        bodies.append({"name": "coupler", "position": vector(0.5), "mass": 1, "collision": False,
                       "shape": {"type": "sphere", "radius": 0.2}})
        joints += [{"name": "loop_a", "type": "ball", "bodies": ["b0", "coupler"],
                    "anchor": vector(0.5)},
                   {"name": "loop_b", "type": "distance",
                    "bodies": [f"b{len(places) - 1}", "coupler"]}]
    axes = [j["name"] for j in joints if j["type"] in ("hinge", "slider") and "motor" not in j]
    tendons = [{"name": "sum", "joints": [{"joint": name, "weight": 0.5} for name in axes[:2]],
                "spring": {"stiffness": 20}, "armature": 0.1}][:len(axes) > 1]
    actuators = [{"joint": name, "control": "0.3 * sin(20 * t)", "stiffness": 100, "damping": 3,
                  "force_range": [-5, 9]} for name in axes[:1]]
    actuators += [{"tendon": "sum", "control": f"-3 * {axes[0]}.position"} for _ in tendons]
    # An impact on one limit can release another, and that is only first order in the substep.
    substeps = 1600 if sum("limits" in joint for joint in joints) > 1 else 400
    return {"tendons": tendons, "actuators": actuators,
            "timeline": [{"at": 0.1, "impulse": {"body": "b1", "linear": vector(1)}}],
            "world": {"timestep": 0.1, "frames": 3}, "bodies": bodies, "joints": joints,
            "forces": [{"type": "force", "body": "b1", "torque": [0, "sin(7 * t)", 0]}][:seed % 2],
            "solver": {"type": "direct", "substeps": substeps},
            "output": {"include": ["islands", "work"]}}


def gimbal(**more):
    """A rod on two hinges in one place, with a massless link between them."""
    return {"world": {"duration": 1},
            "bodies": [{"name": "cross", "mass": 0, "position": [0, 1, 0]},
                       {"name": "rod", "mass": 2, "position": [0.3, 0.6, 0],
                        "shape": {"type": "box", "size": [0.1, 0.2, 0.3]}}],
            "joints": [{"name": "yaw", "type": "hinge", "bodies": ["world", "cross"],
                        "anchor": [0, 1, 0], "axis": [1, 0, 0]},
                       {"name": "pitch", "type": "hinge", "bodies": ["cross", "rod"],
                        "anchor": [0, 1, 0], "axis": [0, 0, 1]}], **more}


def on_slides(body, **more):
    """`body` in the plane z = 0, held there by two slides and a hinge, as a planar robot is."""
    place = body["position"]
    return {"bodies": [FLOOR, {"name": "m1", "mass": 0, "position": place},
                       {"name": "m2", "mass": 0, "position": place}, {"name": "body", **body},
                       *more.pop("bodies", [])],
            "joints": [{"name": name, "type": kind, "bodies": pair, "anchor": place, "axis": axis}
                       for name, kind, pair, axis in (
                           ("x", "slider", ["world", "m1"], [1, 0, 0]),
                           ("y", "slider", ["m1", "m2"], [0, 1, 0]),
                           ("turn", "hinge", ["m2", "body"], [0, 0, 1]))],
            "output": {"include": ["work", "contacts"]}, **more}


class BothForms(ProgramTest):
    def test_random_trees_move_and_are_loaded_alike(self):
        for seed in (*range(24), 74):  # the last has a damped body on an armature
            with self.subTest(seed=seed):
                scene = random_tree(seed)
                ours = self.simulate(scene, {"solver.direct.form": "reduced"})
                theirs = self.simulate(scene, {"solver.direct.form": "maximal"})
                self.assertEqual([i.get("form") for i in ours.frame()["islands"]], ["reduced"])
                self.assertEqual([i.get("form") for i in theirs.frame()["islands"]], [None])
                for mine, other in zip(ours.frames[1:], theirs.frames[1:]):
                    self.assert_frames_agree(mine, other)
                # After the jolts, whose work the forms book differently.
                self.assert_near(*(run.frame()["energy"]["supplied"] -
                                   run.frames[2]["energy"]["supplied"] for run in (ours, theirs)),
                                 0.02)

    def assert_frames_agree(self, mine, other):
        for name, body in other["bodies"].items():
            self.assert_near(mine["bodies"][name]["position"], body["position"], 5e-4)
            self.assert_near(mine["bodies"][name]["angular_velocity"], body["angular_velocity"],
                             0.03)
        for name, joint in other["joints"].items():
            self.assertLess(mine["joints"][name]["error"], 2e-5)
            for field in ("force", "torque"):
                self.assert_near(mine["joints"][name][field], joint[field],
                                 0.05 + 0.005 * math.hypot(*joint["force"]))
            for field in {"position", "motor_force"} & joint.keys():
                self.assert_near(mine["joints"][name][field], joint[field],
                                 2e-3 if field == "position" else 0.2)
        self.assert_near(mine["energy"]["total"], other["energy"]["total"], 0.02)
        self.assert_near(mine["energy"]["numerical"], 0, 0.01)


class OverlappingLinks(ProgramTest):
    """A link that grows into its neighbours is wedged among them, or comes to a dead centre."""

    def test_they_gain_no_wild_speed(self):
        box, ball = "{type: box, size: [0.3, 0.2, 0.5]}", "{type: sphere, radius: 0.1}"
        for scene, link, shape, correction in (
                ("pick", "right_finger", ball, "post_stabilization"),
                ("pick", "left_finger", box, "post_stabilization"),
                ("pick", "left_finger", ball.replace("0.1", "0.25"), "post_stabilization"),
                ("pick", "left_finger", ball, "baumgarte"),
                ("trot", "front_left_thigh", ball, "post_stabilization"),
                ("trot", "hind_left_shin", box, "post_stabilization"),
                ("trot", "hind_right_shin", box, "post_stabilization"),
                ("trot", "front_left_shin", box, "baumgarte")):
            with self.subTest(link=link, correction=correction):
                run = self.simulate(SCENES / "robots" / f"{scene}.yaml", {
                    "timeline": f"[{{at: 0.05, set: {{bodies.{link}.shape: {shape}}}}}]",
                    "solver.position_correction": correction, "output.every": 1,
                }, "--frames", 120, status=1)  # the scene misses its own aims
                fastest = max(abs(spin) for frame in run.frames for body in frame["bodies"].values()
                              for spin in body["angular_velocity"])
                self.assertLess(fastest, 100)


class MasslessLinks(ProgramTest):
    def test_two_hinges_are_a_universal_joint(self):
        scene = gimbal(solver={"substeps": 16})
        scene["bodies"][1] |= {"velocity": [0, 0, -0.8], "angular_velocity": [2, 0, 0]}
        joined = copy.deepcopy(scene)
        joined["bodies"].pop(0)
        joined["joints"] = [{"name": "pitch", "type": "universal", "bodies": ["world", "rod"],
                             "anchor": [0, 1, 0], "axes": [[1, 0, 0], [0, 0, 1]],
                             "solver_type": "direct"}]
        run, other = self.simulate(scene, None, "--strict"), self.simulate(joined)
        self.assert_near(run.body("rod")["position"], other.body("rod")["position"], 1e-4)
        for name in ("yaw", "pitch"):
            self.assert_near(run.joint(name)["force"], other.joint("pitch")["force"], 0.02)

    def test_one_that_carries_nothing_is_refused_by_line(self):
        text = """
bodies:
  - {name: arm, mass: 1, shape: {type: sphere, radius: 0.1}}
  - {name: tip, mass: 0, position: [1, 0, 0]}
joints: [{type: hinge, bodies: [arm, tip], anchor: [1, 0, 0], axis: [0, 0, 1]}]
"""
        for scene, words in ((text, "without moving any mass"),
                             (text.split("joints")[0], "without moving any mass"),
                             (text + "solver: {direct: {enabled: false}}", "needs the direct"),
                             (text.replace("mass: 0", "mass: 0, inertia: [1, 1, 1]"), "armature")):
            message = self.physsim("run", self.write("bad.yaml", scene), status=2).stderr
            self.assertIn("bad.yaml:4", message)
            self.assertIn(words, message)

    def test_one_that_comes_loose_makes_the_run_suspect(self):
        scene = gimbal()
        scene["joints"][1]["break_force"] = 20
        run = self.simulate(scene, None, "--strict", status=1)
        self.assertEqual(len(run.events("joint_broken")), 1)
        self.assertIn("'cross'", run.stderr)
        self.assertLess(run.body("rod")["position"][1], -1)

    def test_a_teleport_and_an_impulse_move_the_joints(self):
        run = self.simulate(on_slides(
            {"position": [0, 5, 0], "mass": 2, "shape": {"type": "sphere", "radius": 0.1}},
            world={"gravity": [0, 0, 0], "duration": 1},
            timeline=[{"at": 0.25, "set": {"bodies.body.position": [3, 4, 1]}},
                      {"at": 0.5, "impulse": {"body": "body", "linear": [4, 0, 6]}}]),
            None, "--strict")
        self.assert_near(run.body("body")["position"], [4, 4, 0], 1e-9)
        self.assert_near([run.joint("x")["position"], run.joint("y")["position"]], [4, -1], 1e-9)
        self.assert_near(run.frame()["energy"]["dissipated"], 9, 1e-9)


class Contacts(ProgramTest):
    BALL = {"position": [0, 1.1, 0], "mass": 2, "shape": {"type": "sphere", "radius": 0.1}}
    BOX = {"position": [0, 0.1, 0], "mass": 2, "shape": {"type": "box", "size": [0.6, 0.2, 0.4]}}

    def test_a_bounce_comes_at_its_true_time(self):
        material = {"restitution": 0.8}
        scene = on_slides({**self.BALL, "material": material}, world={"duration": 1})
        scene["bodies"][0] = {**FLOOR, "material": material}
        run = self.simulate(scene, None, "--strict")
        speed, since = 0.8 * math.sqrt(2 * GRAVITY), 1 - math.sqrt(2 / GRAVITY)
        self.assert_near(run.joint("y")["position"], speed * since - GRAVITY * since**2 / 2 - 1,
                         1e-6)
        self.assert_near(run.frame()["energy"]["dissipated"], 0.36 * 2 * GRAVITY, 1e-6)

    def test_a_box_slides_to_a_stop_and_sleeps(self):
        run = self.simulate(on_slides({**self.BOX, "velocity": [2, 0, 0]},
                                      world={"duration": 2, "sleep": True}), None, "--strict")
        self.assert_near(run.body("body")["position"], [4 / GRAVITY, 0.1, 0], 1e-4)
        self.assert_near(run.frame()["energy"]["dissipated"], 4, 1e-3)
        self.assertEqual(len(run.events("sleep")), 3)

    def test_a_ball_that_skids_ends_by_rolling(self):
        run = self.simulate(on_slides({**self.BALL, "position": [0, 0.1, 0], "velocity": [7, 0, 0]},
                                      world={"duration": 1}), None, "--strict")
        self.assert_near([run.joint("x")["speed"], run.joint("turn")["speed"]], [5, -50], 1e-3)

    def test_a_foot_with_two_freedoms_slides_without_a_miss(self):
        """Its friction changes its load so much that steps on each in turn never settle."""
        top = {"type": "hinge", "anchor": [0, 1, 0]}
        run = self.simulate({
            "world": {"duration": 1}, "solver": {"type": "direct", "substeps": 2},
            "bodies": [FLOOR, {"name": "cross", "mass": 0, "position": [0, 1, 0]},
                       {**self.BALL, "name": "foot", "mass": 1, "position": [0.2, 0.1, 0.3]}],
            "joints": [{**top, "bodies": ["world", "cross"], "axis": [0, 1, 0], "armature": 0.3,
                        "torque": "3 * cos(5 * t)"},
                       {**top, "bodies": ["cross", "foot"], "axis": [0, 0, 1]}],
            "output": {"include": ["stats"]}}, None, "--strict")
        for frame in run.frames[1:]:
            self.assertLess(frame["stats"]["direct"]["residual"], 1e-4)

    def test_a_heavy_link_stands_on_a_light_loose_box(self):
        run = self.simulate(on_slides(
            {**self.BOX, "position": [0, 0.4, 0], "mass": 200}, world={"duration": 2},
            bodies=[{**self.BOX, "name": "mat", "mass": 0.2}]), None, "--strict")
        self.assert_near(run.body("body")["position"], [0, 0.3, 0], 2e-3)
        floor = [c["force"][1] for c in run.frame()["contacts"] if "floor" in c["bodies"]]
        self.assert_near(abs(sum(floor)), 200.2 * GRAVITY, 0.1)


class Balls(ProgramTest):
    """A body with an inertia of 1, on a ball joint at its centre."""

    def turn(self, duration, spin, *arguments, **keys):
        return self.simulate(
            {"world": {"gravity": [0, 0, 0], "duration": duration}, "output": {"include": ["work"]},
             "bodies": [{"name": "b", "mass": 1, "inertia": [1, 1, 1], "angular_velocity": spin}],
             "joints": [{"type": "ball", "bodies": ["world", "b"], **keys}]},
            None, "--strict", *arguments)

    def test_a_damper_and_a_rotor_act_alike_about_any_axis_at_any_angle(self):
        run = self.turn(3, [1, 5, 2], damping=0.5, armature=2)
        self.assert_near(run.body("b")["angular_velocity"],
                         [math.exp(-0.5) * part for part in (1, 5, 2)], 1e-4)
        self.assert_near(run.frame()["energy"]["numerical"], 0, 1e-3)

    def test_a_spring_swings_it_about_a_slanting_axis(self):
        run = self.turn(2, [2, 4, 4], stiffness=9)
        self.assert_near(run.body("b")["angular_velocity"],
                         [math.cos(6) * part for part in (2, 4, 4)], 1e-3)

    def test_it_moves_alike_whichever_body_comes_first(self):
        """As a joint's first body, a link's spins are rows, and not its freedoms."""
        keys = {"stiffness": 2, "damping": 0.1, "armature": 0.3, "turn_limit": 1}
        runs = [self.simulate({
            "world": {"duration": 1}, "solver": {"substeps": 32},
            "bodies": [{"name": "b", "mass": 1, "inertia": [0.1, 0.2, 0.25],
                        "position": [0.3, 0, 0], "orientation": {"axis": [1, 2, 3], "angle": 1}}],
            "joints": [{"type": "ball", "bodies": pair, "anchor": [0, 0.1, 0.2], **keys}]})
            for pair in (["world", "b"], ["b", "world"])]
        self.assert_near(*(run.body("b")["orientation"] for run in runs), 1e-3)

    def test_friction_stops_it(self):
        run = self.turn(2, [0, 3, 0], friction=2)
        self.assert_near(run.body("b", 1)["angular_velocity"], [0, 1, 0], 1e-6)
        self.assert_near(run.frame()["energy"]["dissipated"], 4.5, 1e-4)

    def test_the_limit_is_on_the_whole_angle_in_every_solver(self):
        for keys in ({"solver_type": "iterative"}, {"solver_type": "direct"}, {"damping": 0.1}):
            run = self.turn(1, [2, 4, 4], turn_limit=1, **keys)
            self.assert_near(run.body("b")["orientation"][3], math.cos(0.5), 2e-3)

    def test_it_resumes_bit_for_bit(self):
        keys = {"stiffness": 2, "damping": 0.1, "friction": 0.1, "armature": 1, "turn_limit": 1}
        self.turn(1, [1, 5, 2], "--frames", 9, "--checkpoint", "state", **keys)
        self.assertEqual(self.turn(1, [1, 5, 2], "--resume", "state", **keys).frame(),
                         self.turn(1, [1, 5, 2], **keys).frame())

    def test_keys_for_every_axis_exclude_a_cone(self):
        self.assertIn("exclude `axis`", self.physsim("check", self.write("bad.yaml", {
            "bodies": [{"name": "b", "mass": 1, "inertia": [1, 1, 1]}],
            "joints": [{"type": "ball", "bodies": ["world", "b"], "damping": 1,
                        "axis": [1, 0, 0]}]}), status=2).stderr)


class Whole(ProgramTest):
    @staticmethod
    def busy():
        scene = on_slides({**Contacts.BOX, "position": [0, 0.5, 0], "velocity": [1, 0, 0],
                           "angular_velocity": [0, 0, 3], "material": {"restitution": 0.5}},
                          world={"frames": 60},
                          bodies=[{**Contacts.BOX, "name": "crate", "position": [0.8, 0.1, 0.1]}])
        scene["joints"][2] |= {"limits": [-0.5, 0.5], "friction": 0.01}
        return scene

    def test_a_rope_and_a_cloth_pull_on_massless_links_as_on_a_universal_joint(self):
        pins = [{"particle": 0, "body": "rod"}]
        for soft in ({"ropes": [{"from": [0.3, 0.4, 0], "to": [0.3, 0, 0.3], "segments": 5,
                                 "mass": 1, "pins": pins}]},
                     {"cloths": [{"corner": [0.3, 0.4, 0], "u": [0, -0.3, 0], "v": [0, 0, 0.3],
                                  "resolution": [4, 4], "mass": 0.3, "pins": pins}]}):
            scene = gimbal(solver={"type": "direct", "substeps": 8}, **soft)
            joined = copy.deepcopy(scene)
            joined["bodies"].pop(0)
            joined["joints"] = [{"type": "universal", "bodies": ["world", "rod"],
                                 "anchor": [0, 1, 0], "axes": [[1, 0, 0], [0, 0, 1]]}]
            run, other = self.simulate(scene, None, "--strict"), self.simulate(joined)
            self.assert_near(run.body("rod")["position"], other.body("rod")["position"], 2e-3)
            self.assert_near(run.joint("yaw")["force"][1], other.joint("joint0")["force"][1], 0.5)

    def test_a_speed_limit_holds_on_an_axis_that_turns_whether_or_not_frames_are_written(self):
        ball = {"mass": 1, "inertia": [0.1, 0.1, 0.1]}
        scene = {"world": {"duration": 1, "gravity": [0, 0, 0]},
                 "bodies": [{"name": "turret", **ball}, {"name": "wheel", **ball}],
                 "joints": [{"type": "hinge", "bodies": ["world", "turret"], "axis": [0, 1, 0],
                             "anchor": [0, 0, 0], "motor": {"speed": 3}},
                            {"name": "axle", "type": "hinge", "bodies": ["turret", "wheel"],
                             "axis": [1, 0, 0], "anchor": [0, 0, 0], "speed_limit": 2,
                             "effort_limit": 1}],
                 "actuators": [{"joint": "axle", "control": 1}]}
        watched, unwatched = (self.simulate(scene, {**REDUCED, "output.every": every})
                              for every in (1, 0))
        self.assert_near(unwatched.joint("axle")["speed"], 2, 1e-3)
        self.assertEqual(unwatched.frame()["bodies"], watched.frame()["bodies"])

    def test_a_resumed_run_has_the_same_bits(self):
        for scene, settings in ((self.busy(), None), (random_tree(1), REDUCED),
                                (random_tree(5), REDUCED)):
            whole = self.simulate(scene, settings)
            for frame in (2, 21, 33)[:1 if settings else 3]:
                self.simulate(scene, settings, "--frames", frame, "--checkpoint", "state")
                later = self.simulate(scene, settings, "--resume", "state")
                self.assertEqual(later.frames, whole.frames[frame + 1:])

    def test_baseline_code_gives_the_same_bits(self):
        for scene, settings in ((self.busy(), None), (random_tree(1), REDUCED),
                                (random_tree(5), REDUCED)):
            baseline = self.simulate(scene, settings, env={"PHYSSIM_SIMD": "baseline"})
            self.assertEqual(self.simulate(scene, settings).frames, baseline.frames)

    def test_a_bystander_changes_no_bit(self):
        scene, other = self.busy(), gimbal()
        alone = self.simulate(scene)
        other["bodies"][1] |= {"collision": False, "linear_damping": 1}
        scene["bodies"] += other["bodies"] + [{**Contacts.BALL, "position": [50, 1, 0]}]
        scene["joints"] += other["joints"]
        scene["timeline"] = [{"at": 0.3, "impulse": {"body": "rod", "linear": [1, 0, 0]}}]
        run = self.simulate(scene, None, "--threads", 2)
        for name in ("body", "crate"):
            self.assertEqual(run.track(name), alone.track(name))
