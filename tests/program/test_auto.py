"""`solver_type: auto`: the parts that the sweeps cannot hold go direct, early enough, and alone."""
import math

from harness import GRAVITY, ProgramTest

GROUND = {"name": "ground", "type": "static", "shape": {"type": "plane"}}
Z = [0, 0, 1]


def box(name, position, size=(0.5, 0.5, 0.5), **more):
    return {"name": name, "position": position, "shape": {"type": "box", "size": size}, **more}


def scene(duration, *bodies, **more):
    return {"world": {"duration": duration}, "solver": {"type": "auto"}, "bodies": bodies,
            "output": {"include": ["contacts", "islands"]}, **more}


def hinge(name, first, second, anchor, **more):
    return {"type": "hinge", "name": name, "bodies": [first, second], "anchor": anchor, "axis": Z,
            **more}


def heavy_on_light(size=0.5, **more):
    return [GROUND, box("light", [0, size / 2, 0], [size] * 3, mass=1, **more),
            box("heavy", [0, 1.5 * size, 0], [size] * 3, mass=1000)]


def mixed_heap():
    """Two layers of 4 x 4 cubes side by side. In a chequer, 20 kg lie on 1 kg."""
    return [GROUND, *(box(f"b{i}{j}{k}", [i, j + 0.5, k], [1] * 3,
                          mass=20 if (i + j + k) % 2 else 1)
                      for i in range(4) for j in range(2) for k in range(4))]


def direct_bodies(frame):
    return {name for island in frame["islands"] for name in island["bodies"]}


def switches(run, name):
    states = [name in direct_bodies(frame) for frame in run.frames]
    return sum(before != after for before, after in zip(states, states[1:]))


class Holding(ProgramTest):
    def test_a_load_is_right_from_the_first_frame_at_any_size(self):
        for size in (0.002, 0.5, 20):
            run = self.simulate(scene(0.3, *heavy_on_light(size)), None, "--strict")
            for frame in run.frames[1:]:
                self.assert_near(sum(abs(contact["force"][1]) for contact in frame["contacts"]
                                     if "ground" in contact["bodies"] and
                                     "light" in contact["bodies"]), 1001 * GRAVITY, 10)

    def test_a_long_chain_of_like_links_carries_its_weight_at_once(self):
        links = [box(f"link{k}", [0, -k - 0.5, 0], [0.3, 0.9, 0.3], mass=1) for k in range(20)]
        joints = [hinge(f"pin{k}", f"link{k - 1}" if k else "world", f"link{k}", [0, -k, 0])
                  for k in range(20)]
        run = self.simulate(scene(0.2, *links, joints=joints))
        self.assertEqual(len(run.frame()["islands"][0]["joints"]), 20)
        for frame in run.frames[1:]:
            self.assert_near(frame["joints"]["pin0"]["peak_force"], 20 * GRAVITY, 0.01)

    def test_thin_discs_stay_stacked(self):
        discs = [{"name": f"disc{k}", "position": [5e-4 * (k % 3), 0.001 + 0.002 * k, 0],
                  "shape": {"type": "cylinder", "radius": 0.012, "length": 0.002}}
                 for k in range(8)]
        run = self.simulate(scene(0.5, GROUND, *discs), None, "--strict")
        self.assert_near(run.body("disc7")["position"], discs[7]["position"], 1e-4)

    def test_a_small_pinion_lifts_its_rack_without_slipping(self):
        run = self.simulate(scene(
            0.5, box("pinion", [0, 0, 0], [0.004] * 3, mass=1e-4),
            box("rack", [0.01, 0, 0], [0.004] * 3, mass=0.02), joints=[
                hinge("shaft", "world", "pinion", [0, 0, 0], motor={"speed": 2}),
                {"type": "slider", "name": "guide", "bodies": ["world", "rack"], "axis": [0, 1, 0]},
                {"type": "gear", "joints": ["shaft", "guide"], "ratio": 0.002}]))
        self.assert_near(run.joint("shaft")["position"], 1, 1e-4)

    def test_a_crank_drives_a_ram_that_has_its_own_support(self):
        run = self.simulate(scene(
            0.5, box("crank", [0, 0.1, 0], [0.05, 0.2, 0.05], mass=1),
            box("ram", [1, 0, 0], [0.2] * 3, mass=500), joints=[
                hinge("shaft", "world", "crank", [0, 0, 0], motor={"speed": "8 * t"}),
                {"type": "slider", "bodies": ["world", "ram"], "axis": [1, 0, 0]},
                {"type": "distance", "bodies": ["crank", "ram"],
                 "anchors": [[0, 0.2, 0], [1, 0, 0]]}]))
        self.assertIn("crank", direct_bodies(run.frames[1]))
        self.assert_near(run.joint("shaft")["position"], 1, 1e-4)

    def test_a_light_link_between_two_masses_in_flight(self):
        bodies = [box(name, [x, 0, 0], mass=mass, velocity=[0, x, 0])
                  for name, x, mass in (("left", -1, 500), ("link", 0, 1), ("right", 1, 500))]
        run = self.simulate(scene(0.2, *bodies, joints=[
            hinge("first", "left", "link", [-0.5, 0, 0]),
            hinge("second", "link", "right", [0.5, 0, 0])]), {"world.gravity": [0, 0, 0]})
        self.assertIn("link", direct_bodies(run.frames[1]))

    def test_a_load_that_is_no_weight_is_caught(self):
        wall = box("wall", [-0.5, 0, 0], type="static")
        run = self.simulate(scene(
            1, wall, box("light", [0, 0, 0], mass=1),
            box("heavy", [0.5, 0, 0], mass=300)), {"world.gravity": [0, 0, 0], "forces": [
                {"type": "force", "bodies": ["heavy"], "force": ["-6000 * t", 0, 0]}]})
        self.assertIn("light", direct_bodies(run.frame()))
        self.assert_near(run.body("heavy")["position"], [0.5, 0, 0], 0.003)

    def test_a_slow_blow_on_a_buffer_does_not_bounce(self):
        row = [box("wall", [-0.5, 0, 0], type="static"), box("far", [0, 0, 0], mass=1),
               box("near", [0.5, 0, 0], mass=1),
               box("ram", [1.11, 0, 0], mass=5, velocity=[-0.5, 0, 0])]
        # In the long frame the blow comes in a later collision pass.
        for timestep, substeps in ((1 / 60, 4), (0.4, 96)):
            run = self.simulate(scene(0.4, *row), {
                "world.gravity": [0, 0, 0], "world.timestep": timestep,
                "solver.substeps": substeps}, "--strict")
            self.assert_near(run.body("ram")["velocity"], [0, 0, 0], 1e-4)

    def test_a_blow_on_thin_parts_is_foreseen_although_the_pair_is_followed(self):
        discs = [{"name": f"disc{k}", "position": [0.002 * (k % 2), 0.005 + 0.01 * k, 0.001 * k],
                  "shape": {"type": "cylinder", "radius": 0.03, "length": 0.01}, "mass": 0.2}
                 for k in range(3)]
        for gap in (0.009, 0.0105, 0.012, 0.02):
            load = box("load", [0, 0.06 + gap, 0], [0.06] * 3, mass=1500)
            run = self.simulate(scene(0.3, GROUND, *discs, load), {}, "--strict")
            for disc in discs:
                self.assert_near(run.body(disc["name"])["position"], disc["position"], 5e-4)


class Sparing(ProgramTest):
    def test_a_falling_pile_and_a_double_pendulum_stay_iterative_to_the_bit(self):
        pile = [box(f"b{k}", [0.55 * (k % 2) + 0.01 * k, 0.3 + 0.3 * k, 0], mass=1 + k % 4)
                for k in range(16)]
        arms = [box(f"arm{k}", [9.5 + k, 5, 0], [1, 0.1, 0.1]) for k in range(2)]
        plain = scene(1.5, GROUND, *pile, *arms, joints=[
            hinge("shoulder", "world", "arm0", [9, 5, 0]),
            hinge("elbow", "arm0", "arm1", [10, 5, 0])])
        for arm in arms:
            arm["angular_damping"] = arm["linear_damping"] = 1
        self.assertTrue(self.simulate(plain).frames ==
                        self.simulate(plain, {"solver.type": "iterative"}).frames)

    def test_a_heap_of_mixed_masses_stays_iterative_but_for_a_load_far_beyond_them(self):
        for load, goes_direct in ((1, False), (200, True)):
            top = box("load", [0, 2.5, 0], [1] * 3, mass=load)
            run = self.simulate(scene(0.05, *mixed_heap(), top))
            self.assertEqual(bool(direct_bodies(run.frames[1])), goes_direct)

    def test_a_light_body_comes_back_as_soon_as_a_heap_closes_round_it(self):
        pair = [box("light", [-1.1, 0.5, 0], [1] * 3, mass=1, velocity=[2, 0, 0]),
                box("heavy", [-1.1, 1.5, 0], [1] * 3, mass=20, velocity=[2, 0, 0])]
        run = self.simulate(scene(0.3, *mixed_heap(), *pair))
        self.assertIn("light", direct_bodies(run.frames[1]))
        self.assertEqual(direct_bodies(run.frame()), set())

    def test_a_blow_on_a_free_body_stays_iterative(self):
        run = self.simulate(scene(0.3, GROUND, box("light", [0, 0.25, 0], mass=1),
                                  box("ram", [0.6, 0.25, 0], mass=20, velocity=[-3, 0, 0])))
        self.assertLess(run.body("light")["position"][0], -0.3)
        self.assertEqual(set().union(*map(direct_bodies, run.frames)), set())

    def test_a_part_comes_back_once_and_for_all(self):
        run = self.simulate(scene(2, *heavy_on_light(),
                                  timeline=[{"at": 0.5, "set": {"bodies.heavy.mass": 1}}]))
        self.assertEqual(switches(run, "light"), 2)
        self.assertEqual({each["solver_type"] for each in run.frame(0.4)["contacts"]}, {"direct"})
        self.assertEqual({each["solver_type"] for each in run.frame()["contacts"]}, {"iterative"})

    def test_a_load_that_wavers_about_the_limit_does_not_flicker(self):
        changes = [{"at": k / 10, "set": {"bodies.heavy.mass": 12 if k % 8 else 20}}
                   for k in range(1, 20)]
        self.assertEqual(switches(self.simulate(scene(2, *heavy_on_light(), timeline=changes)),
                                  "light"), 1)

    def test_a_bystander_changes_no_bit(self):
        far = [box(f"far{k}", [30, 0.3 + 0.6 * k, 0], mass=100 ** k) for k in range(2)]
        alone, together = (self.simulate(scene(0.7, *others, *heavy_on_light(velocity=[1, 0, 0])))
                           for others in ([], far))
        self.assertIn("far0", direct_bodies(together.frame()))
        self.assertEqual(alone.track("heavy"), together.track("heavy"))


class Settings(ProgramTest):
    def solvers(self, settings):
        run = self.simulate(scene(0.1, *heavy_on_light()), settings)
        return {each["solver_type"] for each in run.frame()["contacts"]}

    def test_a_contact_between_auto_and_direct_is_auto(self):
        mixed = {"solver.type": "direct", "bodies.light.solver_type": "auto"}
        self.assertEqual(self.solvers(mixed), {"direct"})
        self.assertEqual(self.solvers({**mixed, "bodies.heavy.mass": 1}), {"iterative"})

    def test_iterative_and_the_switch_win(self):
        self.assertEqual(self.solvers({"bodies.light.solver_type": "iterative"}), {"iterative"})
        self.assertEqual(self.solvers({"solver.direct.enabled": False}), {"iterative"})

    def test_the_header_says_auto_and_the_timeline_may_choose_it(self):
        chain = scene(0.5, box("link", [0, -0.5, 0], mass=1), box("bob", [0, -1.5, 0], mass=100),
                      joints=[hinge("top", "world", "link", [0, 0, 0]),
                              hinge("low", "link", "bob", [0, -1, 0])])
        header = self.simulate(chain).header["scene"]
        self.assertEqual((header["solver"]["type"], header["joints"]["top"]["solver_type"]),
                         ("auto", "auto"))
        run = self.simulate({**chain, "solver": {}, "timeline": [
            {"at": 0.2, "set": {"solver.type": "auto"}}]})
        self.assertEqual([direct_bodies(run.frame(time)) for time in (0.1, 0.3)],
                         [set(), {"link", "bob"}])

    def test_a_run_resumes_bit_for_bit_while_parts_change_hands(self):
        path = self.write("scene.yaml", scene(
            2, *heavy_on_light(), box("link", [5, 2.5, 0], mass=1),
            box("bob", [5, 1.5, 0], mass=1, velocity=[math.e, 0, 0]),
            joints=[hinge("top", "world", "link", [5, 3, 0]),
                    hinge("low", "link", "bob", [5, 2, 0])],
            timeline=[{"at": 0.2, "set": {"bodies.heavy.mass": 1, "bodies.bob.mass": 99}},
                      {"at": 0.5, "set": {"bodies.bob.mass": 1}}]))
        for stage, frames in enumerate((5, 13, 30, 45, 61, 90)):
            self.physsim("run", path, "-o", "out", "--frames", frames, "--checkpoint", "state",
                         *(["--resume", "state"] if stage else []))
        self.assertTrue((self.folder / "out").read_text() ==
                        self.physsim("run", path, "--frames", 90).stdout)

    def test_lockstep_clients_make_the_same_choice(self):
        run = self.simulate(scene(0.3, *heavy_on_light(), network={
            "mode": "lockstep", "clients": ["a", "b"]}), None, "--strict")
        self.assertNotIn("desync", run.stderr)
        self.assert_near(run.body("heavy")["position"], [0, 0.75, 0], 1e-4)
