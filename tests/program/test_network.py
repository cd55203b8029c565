"""Ownership and lockstep over simulated links."""
import random

from harness import ProgramTest, SCENES

CLIENTS = ["a", "b", "c"]
BOX = {"type": "box", "size": [0.4, 0.4, 0.4]}


def room(timeline, duration=4, **network):
    boxes = [{"name": f"box{i}", "position": [0.7 * i, 0.2, 0], "shape": BOX} for i in range(5)]
    return {"world": {"duration": duration}, "network": {"clients": CLIENTS, **network},
            "bodies": [{"name": "floor", "type": "static", "shape": {"type": "plane"}}, *boxes],
            "joints": [{"name": "tie", "type": "distance", "bodies": ["box3", "box4"],
                        "break_force": 20000}],
            "nodes": [{"name": "flag", "parent": "box1"}], "timeline": timeline}


def shove(time, client, body, velocity):
    return [{"at": time, "client": client, "request_ownership": body},
            {"at": time, "client": client, "set": {f"bodies.{body}.velocity": velocity}}]


def random_scene(seed, **network):
    """Two seconds of quarrelling over a bad link, and then time to come to rest."""
    dice = random.Random(seed)
    timeline = [{"at": 0, "add": {"bodies": [{"name": "new", "position": [0, 0.2, 6], "shape": BOX,
                                              "owner": "b"}]}}]
    for number in range(25):
        time, client = dice.uniform(0, 2), dice.choice(CLIENTS)
        body, other = (f"box{i}" for i in dice.sample(range(5), 2))
        velocity = [dice.uniform(-3, 3), dice.uniform(0, 2), dice.uniform(-1, 1)]
        if dice.random() < 0.7:
            timeline += shove(time, client, body, velocity)
        timeline.append({"at": time, "client": client, **dice.choice([
            {"clear_ownership": body},
            {"request_ownership": "flag"},
            {"set": {"nodes.flag.position": velocity}},
            {"set": {f"bodies.{body}.mass": dice.uniform(20, 90)}},
            {"set": {f"bodies.{body}.prevent_takeover": True}},
            {"impulse": {"body": body, "linear": [50, 0, 0]}},
            {"add": {"bodies": [{"name": f"new{number}", "position": [number, 1, 3],
                                 "shape": BOX}]}},
            {"add": {"joints": [{"name": f"cord{number}", "type": "distance", "limits": [0, 30],
                                 "bodies": [body, other]}]}},
            {"remove": "new*"}])})
    timeline += [{"every": 2.2, "add": {"nodes": [{"position": ["t", 0, 0]}]}, "client": "a"},
                 {"at": 2.9, "client": "a", "disconnect": True},
                 {"at": 3.2, "client": "a", "connect": True},
                 {"at": dice.uniform(0, 2), "client": "c", "connect": True},
                 {"at": 1, "set": {"bodies.box2.position": [0, 0.2, -3]}}]
    scene = room(timeline, 10.9, **{
        "latency": dice.uniform(0, 0.15), "jitter": dice.uniform(0, 0.15),
        "loss": dice.uniform(0, 0.4), "seed": seed, "drift": 1e-5,
        "follow": dice.choice(["interpolate", "extrapolate", "snap"]), **network})
    scene["output"] = {"every": 0}
    scene["metrics"] = {f"{client}_mass": "+".join(
        f"{i + 1} * (clients.{client}.box{i}.mass - box{i}.mass)" for i in range(5))
        for client in CLIENTS}
    return scene


def history(run, name, client=None):
    seen = [(f["clients"][client] if client else f)["owners"][name] for f in run.frames]
    return [owner for k, owner in enumerate(seen) if k == 0 or owner != seen[k - 1]]


class OwnershipTest(ProgramTest):
    def assert_agreed(self, run):
        last = run.frame()
        self.assertEqual(sorted(last["clients"]), CLIENTS)
        for view in last["clients"].values():
            for group in ("owners", "bodies", "nodes"):
                self.assertEqual(view[group], last[group])

    def test_random_quarrels_end_in_agreement(self):
        for seed in range(12):
            with self.subTest(seed=seed):
                run = self.simulate(random_scene(seed))
                self.assert_agreed(run)
                self.assertEqual(set(run.end["metrics"].values()), {0})

    def test_resume_gives_the_same_bytes(self):
        for mode in ("ownership", "lockstep"):
            scene = random_scene(3, mode=mode, drift=1e-5 * (mode == "ownership"))
            scene["output"]["every"] = 10
            whole = self.simulate(scene, {}, "--frames", 240).text
            self.physsim("run", "scene.yaml", "--frames", 70, "--checkpoint", "c", "-o", "out")
            self.physsim("run", "scene.yaml", "--frames", 180, "--resume", "c", "--checkpoint", "d",
                         "-o", "out")
            self.physsim("run", "scene.yaml", "--frames", 240, "--resume", "d", "-o", "out")
            self.assertTrue((self.folder / "out").read_text() == whole, mode)

    def test_a_touch_takes_what_is_jointed_and_a_sleeping_room_is_silent(self):
        run = self.simulate(room(shove(0.2, "a", "box2", [4, 0, 0])))
        self.assertEqual([history(run, f"box{i}") for i in (1, 3, 4)],
                         [[None], [None, "a", None], [None, "a", None]])
        self.assertEqual(run.frame(3)["bytes_sent"], run.frame()["bytes_sent"])
        self.assert_agreed(run)

    def test_without_sleep_a_touch_still_takes_and_nothing_is_released(self):
        run = self.simulate(room(shove(0.2, "a", "box2", [4, 0, 0]), 2), {"world.sleep": False})
        self.assertEqual([history(run, f"box{i}") for i in (1, 3)], [[None], [None, "a"]])
        self.assertGreater(run.body("box3")["position"][0], 2.15)

    def test_a_falling_follower_does_not_squeeze_a_body_out(self):
        scene = room([], 3)
        scene["bodies"][1].update(owner="a", maintain_ownership_while_sleeping=True)
        scene["bodies"][2].update(owner="b", position=[0.3, 15, 0.1], orientation={
            "euler": [0.3, 0.2, 0.6]})
        scene["metrics"] = {"top": {"value": "length(box0.velocity)", "reduce": "max"}}
        self.assertLess(self.simulate(scene).end["metrics"]["top"], 17)

    def test_a_late_joiner_acts_on_the_present_state(self):
        timeline = [*shove(0, "a", "box0", [-3, 0, 0]), {"at": 2, "client": "c", "connect": True},
                    *shove(2, "c", "box0", [0, 0, 3])]
        run = self.simulate(room(timeline))
        self.assert_near(run.body("box0")["position"], [-9 / 9.81, 0.2, 9 / 9.81], 0.01)
        self.assert_agreed(run)

    def test_followers_move_in_every_frame(self):
        for follow, lag in (("interpolate", 0.17), ("extrapolate", 0)):
            scene = room([], 2, follow=follow)
            scene["bodies"] = [{"name": "box1", "type": "kinematic", "velocity": [1, 0, 0],
                                "owner": "a", "shape": BOX}]
            del scene["joints"]
            frames = self.simulate(scene).frames[60:]
            seen = [frame["clients"]["b"]["bodies"]["box1"]["position"][0] for frame in frames]
            for before, after in zip(seen, seen[1:]):
                self.assert_near(after - before, 1 / 60, 1e-3)
            self.assert_near(2 - seen[-1], lag, 0.04)

    def test_a_refused_removal_is_rolled_back(self):
        scene = room([{"at": 0.5, "client": "a", "request_ownership": "box3"},
                      {"at": 0.5, "client": "a", "remove": "box3"}], 2)
        scene["bodies"][4].update(owner="b", prevent_takeover=True,
                                  maintain_ownership_while_sleeping=True)
        scene["metrics"] = {"tie": {"value": "clients.a.tie.position", "from": 1}}
        run = self.simulate(scene)
        self.assertNotIn("box3", run.frame(0.55)["clients"]["a"]["bodies"])
        self.assert_near(run.end["metrics"]["tie"], 0.7, 1e-3)
        self.assert_agreed(run)

    def test_a_forces_state_is_the_owners(self):
        scene = room([], 1)
        scene["bodies"][1].update(owner="a", position=[0, 50, 0])
        scene["forces"] = [{"name": "meter", "type": "force", "body": "box0", "force": [0, 0, 0],
                            "state": {"time": {"initial": 0, "rate": 1}}}]
        self.assert_near(self.simulate(scene).frame()["forces"]["meter"]["state"]["time"], 0.95,
                         0.03)

    def test_what_the_datastore_refuses_draws_one_warning(self):
        scene = room([{"at": 0, "client": "b", "request_ownership": "box0"},
                      {"at": 0.05, "client": "a", "request_ownership": "box0"},
                      {"every": 0.05, "client": "a", "set": {"bodies.box0.mass": 5}},
                      *({"at": time, "client": client,
                         "add": {"nodes": [{"name": "twin", "position": [x, 0, 0]}]}}
                        for time, client, x in ((0, "b", 2), (0.05, "c", 3)))], 1, latency=0.1)
        scene["bodies"][1].update(mass=7, prevent_takeover=True)
        scene["metrics"] = {"box": "clients.a.box0.mass", "twin": "clients.c.twin.position.x"}
        run = self.simulate(scene)
        self.assertEqual(run.end["metrics"], {"box": 7, "twin": 2})
        self.assertEqual(run.stderr.count("the datastore refused"), 2, run.stderr)
        self.assertRegex(run.stderr, "t = 0.15 s, .* client 'a' to 'box0', .* does not own")
        self.assertRegex(run.stderr, "client 'c' to 'twin', so that is undone: .*name")

    def test_an_entry_that_fails_only_in_the_datastore_draws_a_warning(self):
        scene = room([{"at": 0, "client": "a", "set": {"seen": 1}},
                      {"when": "seen > 0", "set": {"bodies.box0.mass": "4 * seen - 2"}}], 1)
        run = self.simulate({**scene, "params": {"seen": 0}})
        self.assertRegex(run.stderr, "fired on client 'a', but fails in the datastore: .*mass")

    def test_refusals_and_warnings(self):
        scene = room([])
        scene["bodies"][1]["position"] = [0, 3, 0]
        self.assertIn("starts in the air", self.physsim("check", self.write("s", scene)).stderr)
        self.assertNotIn("air", self.physsim("check", self.write("s", room([]))).stderr)
        for change, words in (({"ropes": [{"from": [0, 1, 0], "to": [1, 1, 0], "segments": 3}]},
                               "cannot be synchronised"),
                              ({"timeline": shove(0, "d", "box0", [1, 0, 0])}, "no client"),
                              ({"timeline": [{"at": 1, "connect": True}]}, "needs a 'client'"),
                              ({"metrics": {"x": "clients.d.box0.mass"}}, "no client")):
            said = self.physsim("check", self.write("s", {**scene, **change}), status=2).stderr
            self.assertIn(words, said)

    def test_sweep_and_diff(self):
        scene = SCENES / "network_latency.yaml"
        rows = self.physsim("sweep", scene, "--vary", "latency=0,0.1,0.2").stdout.splitlines()
        column = rows[0].split(",").index("overshoot")
        overshoots = [float(row.split(",")[column]) for row in rows[1:]]
        self.assertTrue(0 < overshoots[0] < overshoots[1] < overshoots[2], overshoots)
        self.physsim("run", scene, "-o", "a.jsonl")
        self.physsim("run", scene, "-o", "b.jsonl", "--set", "network.clients.sender.latency=0.2")
        self.physsim("diff", "a.jsonl", "a.jsonl")
        self.physsim("diff", "a.jsonl", "b.jsonl", status=1)


class LockstepTest(ProgramTest):
    def test_every_frame_is_the_same_everywhere_whatever_is_lost(self):
        timeline = shove(0.2, "a", "box0", [4, 0, 0]) + [{"at": 1, "client": "c", "connect": True}]
        scene = room(timeline, 2, mode="lockstep", input_delay=0.3)
        scene["ropes"] = [{"from": [0, 1, 0], "to": [1, 1, 0], "segments": 4}]
        scene["metrics"] = {"stall": "network.stall", "desync": "network.desync_frame"}
        clean, lossy = self.simulate(scene), self.simulate(scene, {"network.loss": 0.6})
        for frame, other in zip(lossy.frames, clean.frames):
            for view in (*frame["clients"].values(), other):
                self.assertEqual(view["bodies"], frame["bodies"])
        self.assert_near(clean.body("box0", 0.5)["velocity"][0], 0, 1e-3)
        self.assertGreater(clean.body("box0", 0.52)["velocity"][0], 3)
        self.assertGreater(lossy.end["metrics"]["stall"], clean.end["metrics"]["stall"])
        self.assertEqual(lossy.end["metrics"]["desync"], 0)

    def test_the_first_frame_of_a_desync_is_reported(self):
        scene = room([{"at": 0.5, "client": "a", "set": {"bodies.ball.velocity": [1, 0, 0]}}], 2,
                     mode="lockstep", input_delay=0.25, drift=1e-12)
        scene.update(bodies=[{"name": "ball", "mass": 1, "gravity_scale": 0}], joints=[], nodes=[],
                     metrics={"frame": "network.desync_frame"})
        run = self.simulate(scene, {"world.sleep": False})
        self.assertEqual(run.end["metrics"]["frame"], 46)
        self.assertIn("frame 46", run.stderr)
        self.assertEqual(len(run.events("desync")), 1)

    def test_a_removal_that_may_be_undone_is_not_foretold_to_fail(self):
        self.write("scene.yaml", {
            "network": {"clients": ["a", "b"]}, "bodies": [{"name": "x", "mass": 1, "owner": "b"}],
            "timeline": [{"at": 1, "client": "a", "remove": "x"},
                         {"at": 2, "client": "b", "set": {"bodies.x.velocity": [1, 0, 0]}}]})
        self.assertNotIn("will fail", self.physsim("check", "scene.yaml").stderr)
