"""Solids: files as CAD programs write them, and machine parts against mechanics."""
import json
import random
import re
import struct
import sys
from math import asin, atan, cos, dist, hypot, pi, sin, sqrt, tan

from harness import GRAVITY, ROOT, SCENES, SOLVERS, ProgramTest

sys.path.append(str(ROOT / "tools"))
import parts  # noqa: E402

FLOOR = {"name": "floor", "type": "static", "shape": {"type": "plane"}}
TUBE = parts.lathe([(20, -30), (50, -30), (50, 30), (20, 30)], 16)
TUBE_VOLUME = 8 * sin(pi / 8) * (0.05**2 - 0.02**2) * 0.06


def block(low, high):
    outline = [(low[0], low[1]), (high[0], low[1]), (high[0], high[1]), (low[0], high[1])]
    return parts.skin([[(x, y, z) for x, y in outline] for z in (low[2], high[2])], False)


def inverted(part):
    return parts.Part(part.vertices, [face[::-1] for face in part.faces])


def corners_of(part):
    return [[part.vertices[i] for i in triangle] for triangle in part.triangles()]


def binary_stl(triangles):
    return b"solid from CAD".ljust(80) + struct.pack("<I", len(triangles)) + b"".join(
        struct.pack("<12fH", 0, 0, 0, *a, *b, *c, 0) for a, b, c in triangles)


def between(a, b, share):
    return tuple(x + share * (y - x) for x, y in zip(a, b))


def turned(turn, point):
    def cross(a, b):
        return [a[k - 2] * b[k - 1] - a[k - 1] * b[k - 2] for k in range(3)]

    once = cross(turn[:3], point)
    return [p + 2 * (turn[3] * a + b) for p, a, b in zip(point, once, cross(turn[:3], once))]


def wire_of(center, turn):
    """Points on the middle of a ring's wire, at the corners of its 24 sides."""
    x, z = turned(turn, (0.04, 0, 0)), turned(turn, (0, 0, 0.04))
    return [[c + a * cos(i * pi / 12) + b * sin(i * pi / 12) for c, a, b in zip(center, x, z)]
            for i in range(24)]


def distance_of_wires(first, second):
    """From those points of the first ring to the circle of the second."""
    center, turn = second
    axis, least = turned(turn, (0, 1, 0)), 1
    for point in wire_of(*first):
        height = sum(a * (p - c) for a, p, c in zip(axis, point, center))
        least = min(least, hypot(height, sqrt(abs(dist(point, center)**2 - height**2)) - 0.04))
    return least


class SolidTest(ProgramTest):
    def solid(self, name, part, **keys):
        """In millimetres, from a Part or from triangles."""
        is_part = isinstance(part, parts.Part)
        path = self.write(name + (".obj" if is_part else ".stl"),
                          part.obj() if is_part else binary_stl(part))
        return {"name": name, "shape": {"type": "solid", "file": path.name, "scale": 0.001}, **keys}

    def runs(self, duration, *bodies, solvers=SOLVERS, **sections):
        for solver in solvers:
            run = self.simulate({**sections, "bodies": bodies,
                                 "world": {"duration": duration, **sections.get("world", {})},
                                 "solver": {"type": solver, **sections.get("solver", {})}})
            self.assertEqual(run.stderr.count("warning"), 0, run.stderr)
            yield run


class Files(SolidTest):
    def volume(self, part):
        run, = self.runs(0, self.solid("part", part, material={"density": 1}), solvers=["direct"])
        return run.header["scene"]["bodies"]["part"]["mass"]

    def refusal(self, body):
        return self.physsim("check", self.write("a.yaml", {"bodies": [body]}), status=2).stderr

    def test_either_winding_and_a_few_flipped_faces(self):
        flipped = [corners[::-1] if i % 7 == 0 else corners
                   for i, corners in enumerate(corners_of(TUBE))]
        for part in (TUBE, inverted(TUBE), corners_of(TUBE), corners_of(inverted(TUBE)), flipped):
            self.assert_near(self.volume(part), TUBE_VOLUME, 1e-6 * TUBE_VOLUME)

    def test_corners_that_differ_in_their_last_digits(self):
        rng = random.Random(1)
        rough = [[[x + rng.uniform(-5e-5, 5e-5) for x in corner] for corner in corners]
                 for corners in corners_of(TUBE)]
        self.assert_near(self.volume(rough), TUBE_VOLUME, 1e-5 * TUBE_VOLUME)

    def test_far_from_the_origin_of_its_assembly(self):
        far = [[[x + 3000 for x in corner] for corner in corners] for corners in corners_of(TUBE)]
        self.assert_near(self.volume(far), TUBE_VOLUME, 1e-4 * TUBE_VOLUME)

    def test_slivers_faces_without_area_and_corners_on_an_edge(self):
        (a, b, c), *others = corners_of(TUBE)
        middle = between(a, b, 0.4)
        near = between(middle, c, 1e-6)
        for pieces in ([[a, b, near], [b, c, near], [c, a, near]],
                       [[a, b, c], [a, a, b], [c, c, c]],
                       [[a, middle, c], [middle, b, c], [a, b, middle]],
                       [[a, middle, c], [middle, b, c]]):
            self.assert_near(self.volume(others + pieces), TUBE_VOLUME, 1e-6 * TUBE_VOLUME)

    def test_shells_apart_flush_overlapping_and_hollow(self):
        cube, core = block((0, 0, 0), (100, 100, 100)), block((25, 25, 25), (75, 75, 75))
        for other, litres in ((block((200, 0, 0), (300, 100, 100)), 2),
                              (block((100, 0, 0), (200, 100, 100)), 2),
                              (block((100, 20, 20), (200, 70, 70)), 1.25),
                              (block((50, 50, 0), (150, 150, 100)), 1.75),
                              (core, 1), (inverted(core), 0.875)):
            both = parts.join(cube, other)
            for part in (both, inverted(both), corners_of(both)):
                self.assert_near(self.volume(part), litres / 1000, 1e-9)

    def test_a_hole_is_refused_with_its_place_in_the_file(self):
        triangles = corners_of(TUBE)
        missing = triangles.pop(37)
        said = self.refusal(self.solid("part", triangles))
        self.assertRegex(said, r"a\.yaml:1.*part\.stl: the surface is not closed")
        for end in re.search(r"from (\[.*?\]) to (\[.*?\])", said).groups():
            self.assertLess(min(hypot(*(x - y for x, y in zip(json.loads(end), corner)))
                                for corner in missing), 1e-3)

    def test_a_sheet_and_too_fine_a_tolerance_are_refused(self):
        sheet = [(0, 0, 0), (9, 0, 0), (0, 9, 0)]
        self.assertIn("no volume", self.refusal(self.solid("part", [sheet, sheet[::-1]])))
        body = self.solid("part", TUBE)
        body["shape"]["tolerance"] = 1e-12
        self.assertIn("finer than a mesh can tell", self.refusal(body))

    def test_other_types_point_to_it(self):
        body = self.solid("part", TUBE)
        body["shape"]["type"] = "mesh"
        self.assertIn("solid", self.refusal(body))
        for part, is_concave in ((TUBE, True), (block((0, 0, 0), (1, 2, 3)), False)):
            body = self.solid("part", part)
            body["shape"]["type"] = "convex"
            said = self.simulate({"bodies": [body]}, None, "--frames", 0).stderr
            self.assertEqual("[filled]" in said, is_concave, said)


class Machines(SolidTest):
    def test_a_peg_drops_through_a_close_bore_untouched(self):
        plate = self.solid("plate", parts.lathe([(10.1, -5), (40, -5), (40, 5), (10.1, 5)], 48),
                           type="static")
        peg = {"name": "peg", "position": [0, 0.04, 0], "angular_velocity": [0, 20, 0],
               "shape": {"type": "cylinder", "radius": 0.01, "length": 0.04}}
        for run in self.runs(0.2, plate, peg):
            self.assert_near(run.body("peg")["velocity"], [0, -0.2 * GRAVITY, 0], 1e-6)

    def test_a_block_slides_along_a_channel_as_on_a_plane(self):
        wavy = [(x, 20 + 5 * cos(x / 5)) for x in range(200, -201, -10)]
        rail = self.solid("rail", parts.extrude([(x, -y) for x, y in wavy[::-1]]
                                                + [(200, 0), (-200, 0)], 60), type="static",
                          material={"friction": 0.2})
        slider = self.solid("slider", parts.clip(24, 16, 4, 20), position=[-0.15, 0.008, 0],
                            velocity=[1, 0, 0], material={"friction": 0.2})
        for run in self.runs(0.3, rail, slider):
            self.assert_near(run.body("slider")["velocity"], [1 - 0.06 * GRAVITY, 0, 0], 2e-3)

    def test_a_ring_swings_on_a_knife_edge_as_a_pendulum(self):
        inner, outer, tilt = 0.04, 0.05, 0.05
        ring = self.solid("ring", parts.lathe([(40, -5), (50, -5), (50, 5), (40, 5)], 32),
                          position=[inner * sin(tilt), -inner * cos(tilt), 0],
                          orientation={"axis": [0, 0, 1], "angle": tilt})
        ring["shape"]["orientation"] = {"axis": [1, 0, 0], "angle": pi / 2}
        knife = self.solid("knife", parts.extrude([(0, 0), (-3, -10), (3, -10)], 40), type="static")
        for run in self.runs(0.6, ring, knife):
            body = run.header["scene"]["bodies"]["ring"]
            self.assert_near(body["inertia"][2][2] / body["mass"], (inner**2 + outer**2) / 2, 2e-5)
            rate = sqrt(GRAVITY * inner / (body["inertia"][2][2] / body["mass"] + inner**2))
            for frame in run.frames:
                self.assert_near(2 * asin(frame["bodies"]["ring"]["orientation"][2]),
                                 tilt * cos(rate * frame["time"]), 0.03 * tilt)

    def test_a_wedge_that_starts_in_the_corner_of_a_bore_is_held_by_both_faces(self):
        ring = self.solid("ring", parts.lathe([(40, -5), (50, -5), (50, 5), (40, 5)], 8),
                          type="static", position=[0, 0.04, 0],
                          orientation={"axis": [1, 0, 0], "angle": pi / 2})
        wedge = self.solid("wedge", parts.extrude([(0, 0), (3, 10), (-3, 10)], 30),
                           material={"friction": 0})
        for run in self.runs(1 / 60, ring, wedge, solvers=["direct"]):
            self.assert_near(run.body("wedge")["position"], [0, 0, 0], 5e-5)

    def test_a_shaft_rolls_in_a_shorter_bore_without_sinking_or_tipping(self):
        across = {"axis": [1, 0, 0], "angle": pi / 2}
        bush = self.solid("bush", parts.lathe([(50, -20), (60, -20), (60, 20), (50, 20)], 128),
                          type="static", orientation=across)
        bush["shape"]["tolerance"] = 1e-5
        shaft = {"name": "shaft", "position": [0.03998 * sin(0.3), -0.03998 * cos(0.3), 0],
                 "orientation": across,
                 "shape": {"type": "cylinder", "radius": 0.01, "length": 0.1}}
        for run in self.runs(0.5, bush, shaft, solvers=["direct"]):
            for x, y, z in run.track("shaft"):
                self.assert_near([hypot(x, y), z], [0.04, 0], 6e-5)
            # Its period is 0.49 s, and each of 24 creases takes a little speed.
            self.assert_near(run.body("shaft")["position"][0] / shaft["position"][0], 0.97, 0.02)

    def test_a_shaft_rolls_in_a_shorter_bore_that_is_a_mesh(self):
        across = {"axis": [1, 0, 0], "angle": pi / 2}
        bush = self.solid("bush", parts.lathe([(50, -20), (60, -20), (60, 20), (50, 20)], 128),
                          type="static", orientation=across)
        bush["shape"]["type"] = "mesh"
        shaft = {"name": "shaft", "position": [0.03998 * sin(0.3), -0.03998 * cos(0.3), 0],
                 "orientation": across,
                 "shape": {"type": "cylinder", "radius": 0.01, "length": 0.1}}
        for run in self.runs(0.25, bush, shaft):
            for x, y, z in run.track("shaft"):
                self.assert_near([hypot(x, y), z], [0.04, 0], 1e-4)
            # Half a period. Creases can only take speed, and at this step they take a few per cent.
            self.assert_near(run.body("shaft")["position"][0] / shaft["position"][0], -0.95, 0.05)

    def test_a_hook_on_a_ring_carries_its_load(self):
        ring = self.solid("ring", parts.ring(40, 5, 24, 8), type="static",
                          orientation={"axis": [0, 0, 1], "angle": pi / 2})
        hook = self.solid("hook", parts.hook(25, 5, 24, 8), position=[0, -0.0795, 0], mass=0.2)
        for run in self.runs(1, ring, hook, output={"include": ["contacts"]}):
            lift = [sum(contact["force"][1] * (1 if contact["bodies"][1] == "hook" else -1)
                        for contact in frame.get("contacts", [])) for frame in run.frames[20:]]
            self.assert_near(sum(lift) / len(lift), 0.2 * GRAVITY, 0.02)
            self.assert_near(run.body("hook")["position"][1], -0.08, 0.002)

    def test_a_ball_stays_in_a_closed_hollow_and_a_fast_one_in_a_thin_bowl(self):
        case = parts.join(block((-50, -50, -50), (50, 50, 50)),
                          inverted(block((-48, -48, -48), (48, 48, 48))))
        for part, velocity in ((case, [90, 30, -50]), (parts.bowl(50, 1, 16, 5), [30, -90, 0])):
            ball = {"name": "ball", "velocity": velocity, "material": {"friction": 1},
                    "shape": {"type": "sphere", "radius": 0.005}}
            for run in self.runs(0.1, self.solid("wall", part, type="static"), ball):
                for x, y, z in run.track("ball"):
                    self.assertTrue(max(abs(x), abs(y), abs(z)) < 0.046 or part != case and y > 0)

    def test_a_fast_ring_does_not_pass_through_a_thin_one(self):
        washer = parts.lathe([(10, -0.5), (20, -0.5), (20, 0.5), (10, 0.5)], 12)
        shot = self.solid("shot", washer, position=[0, 0.3, 0], velocity=[0, -50, 0])
        for run in self.runs(0.05, self.solid("seat", washer, type="static"), shot):
            self.assert_near(run.body("shot")["position"], [0, 0.001, 0], 2e-4)

    def tumbling_rings(self, count, place):
        """Rings of radius 0.04 and wire 0.005, turned and spinning at random, a metre apart."""
        ring, draw = parts.ring(40, 5, 24, 8), random.Random(1)
        shape = self.solid("ring", ring)["shape"]
        return [{"name": f"ring{i}", "shape": shape, **place(i),
                 "orientation": {"euler": [draw.uniform(-pi, pi) for _ in range(3)]},
                 "angular_velocity": [draw.uniform(-20, 20) for _ in range(3)]}
                for i in range(count)]

    def test_tumbling_rings_do_not_sink_into_the_ground(self):
        rings = self.tumbling_rings(
            12, lambda i: {"position": [i, 0.06, 0], "velocity": [0, -3, 0]})
        slab = {**FLOOR, "shape": {"type": "box", "size": [30, 1, 30], "position": [0, -0.5, 0]}}
        for floor in (FLOOR, slab):
            run = self.simulate({"world": {"duration": 0.4}, "bodies": [floor, *rings],
                                 "solver": {"velocity_iterations": 20}})
            for name in (ring["name"] for ring in rings):
                for center, turn in zip(run.track(name), run.track(name, "orientation")):
                    self.assertGreater(min(y for _, y, _ in wire_of(center, turn)), 0.005 - 0.0012)

    def test_tumbling_rings_do_not_sink_into_each_other(self):
        rings = self.tumbling_rings(
            120, lambda i: {"position": [i // 2, 0.095 * (i % 2), 0],
                            "velocity": [0, -3 * (i % 2), 0]})
        run = self.simulate({"world": {"duration": 0.05, "gravity": [0, 0, 0], "timestep": 1 / 240},
                             "solver": {"substeps": 1, "velocity_iterations": 20}, "bodies": rings})
        poses = [list(zip(run.track(ring["name"]), run.track(ring["name"], "orientation")))
                 for ring in rings]
        least = min(distance_of_wires(first, second) for pair in zip(poses[::2], poses[1::2])
                    for first, second in zip(*pair))
        self.assertGreater(least, 0.01 - 0.0025)

    def test_a_blow_turns_rings_into_each_other_where_they_would_have_passed(self):
        ring = parts.ring(40, 5, 24, 8)
        rings = [self.solid("low", ring, orientation=[-0.2239, 0.3109, 0.1853, 0.9049],
                            angular_velocity=[-3.54, 6.33, -2.31]),
                 self.solid("high", ring, orientation=[-0.2684, 0.4552, 0.8372, -0.141],
                            position=[-0.0194, 0.021, 0], velocity=[0, -3, 0],
                            angular_velocity=[17.49, 7.15, -15.95])]
        run = self.simulate({"world": {"duration": 1 / 240, "timestep": 1 / 240}, "bodies": rings,
                             "solver": {"substeps": 1, "velocity_iterations": 20}})
        poses = [(body["position"], body["orientation"]) for body in map(run.body, ("low", "high"))]
        self.assertGreater(distance_of_wires(*poses), 0.01 - 0.002)

    def test_a_ring_that_is_struck_into_the_ground_draws_a_warning(self):
        """It hangs too high for a contact, so that nothing but its place tells of the overlap."""
        ring = self.solid("ring", parts.ring(40, 5, 24, 8), position=[0, 0.0075, 0])
        ball = {"name": "ball", "position": [0.04, 0.0325, 0], "velocity": [0, -2, 0], "mass": 10,
                "shape": {"type": "sphere", "radius": 0.02}}
        run = self.simulate({"world": {"duration": 1 / 240, "timestep": 1 / 240},
                             "solver": {"substeps": 1}, "bodies": [FLOOR, ring, ball]})
        self.assertRegex(run.stderr, r"'ring' and 'floor' are sunk.*\[overlap\]")

    def test_a_sprocket_drives_a_rack_of_pins(self):
        teeth, radius = 12, 0.05
        sprocket = self.solid("sprocket", parts.sprocket(50, teeth, 10, 8),
                              material={"friction": 0})
        pitch = 2 * pi * radius / teeth
        rack = {"name": "rack", "position": [0, -0.056, 0], "material": {"friction": 0}, "shapes": [
            {"type": "sphere", "radius": 0.004, "position": [-pitch * (i + 0.5), 0, 0]}
            for i in range(-1, 5)]}
        joints = [{"type": "hinge", "bodies": ["world", "sprocket"], "axis": [0, 0, 1],
                   "motor": {"speed": 2 * pi / teeth * 3}},
                  {"type": "slider", "bodies": ["world", "rack"], "axis": [1, 0, 0],
                   "friction": 0.05}]
        for run in self.runs(1, sprocket, rack, joints=joints):
            moved = run.body("rack")["position"][0] - run.body("rack", 1 / 3)["position"][0]
            self.assert_near(moved, 2 * pitch, 0.01 * pitch)

    def test_a_thread_locks_itself_above_its_lead_angle(self):
        """The load is borne somewhere between the radii of 8.6 and 10 mm."""
        def spins(friction):
            run = self.simulate(SCENES / "nut_and_bolt.yaml", {"friction": friction},
                                "--frames", 4, status=None)
            return [-spin for _, spin, _ in run.track("nut", "angular_velocity")]

        def theory(friction, radius):
            lever = radius * tan(atan(0.008 / (2 * pi * radius)) - atan(friction))
            return GRAVITY * 4 / 60 * lever / (0.01325**2 + lever * 0.008 / (2 * pi))

        self.assert_near(spins(0.2), [0] * 5, 2e-3)
        spin = spins(0.07)[-1]
        self.assertTrue(0.95 * theory(0.07, 0.01) < spin < theory(0.07, 0.0086), spin)

    def test_a_spinning_nut_feels_no_corner_that_it_only_passes(self):
        """Its flanks touch, and its crest clears the bolt's facets by 0.2 mm."""
        ice, spin = {"friction": 0}, 30
        bolt = self.solid("bolt", parts.bolt(8, 10, 8, 2, 24), type="static", material=ice)
        nut = self.solid("nut", parts.nut(8.3, 10.3, 8, 24, 30), position=[0, 0.01302, 0],
                         velocity=[0, -spin * 0.008 / (2 * pi), 0], angular_velocity=[0, -spin, 0],
                         material=ice)
        for run in self.runs(0.05, bolt, nut, solvers=["iterative"]):
            self.assert_near(run.body("nut")["angular_velocity"][1], -spin - 70.5 * 0.05, 1)

    def test_a_rope_hangs_through_a_ring(self):
        ring = self.solid("ring", parts.ring(100, 20, 16, 8), type="static",
                          orientation={"axis": [0, 0, 1], "angle": pi / 2})
        rope = {"name": "line", "from": [-0.3, -0.06, 0], "to": [0.3, -0.06, 0], "segments": 30,
                "radius": 0.005}
        for run in self.runs(0.7, ring, ropes=[rope]):
            middle = run.frame()["deformables"]["line"]["positions"][15]
            self.assert_near(middle, [0, -0.075, 0], 0.003)


class Outputs(SolidTest):
    def setUp(self):
        super().setUp()
        heap = [self.solid(f"clip{i}", parts.clip(24, 16, 4, 20), angular_velocity=[9, i, 20],
                           position=[0.004 * i, 0.02 + 0.03 * i, 0]) for i in range(4)]
        self.scene = self.write("heap.yaml", {"world": {"duration": 0.4}, "bodies": [FLOOR, *heap]})

    def test_a_resumed_run_has_the_same_bytes(self):
        for solver in SOLVERS:
            run = ("run", self.scene, "--set", f"solver.type={solver}", "-o", "out.jsonl")
            self.physsim(*run)
            whole = (self.folder / "out.jsonl").read_text()
            self.physsim(*run, "--frames", 7, "--checkpoint", "state")
            self.physsim(*run, "--resume", "state", "--threads", 2)
            self.assertTrue((self.folder / "out.jsonl").read_text() == whole)

    def test_the_header_and_gltf_have_the_true_surface(self):
        self.physsim("run", self.scene, "-o", "out.jsonl", "--frames", 1)
        self.physsim("export", "out.jsonl", "-o", "out.glb")
        header = json.loads((self.folder / "out.jsonl").read_text().splitlines()[0])["scene"]
        shape, = header["bodies"]["clip0"]["shapes"]
        self.assertEqual(len(header["meshes"][shape["mesh"]]["triangles"]), 28)
        data = (self.folder / "out.glb").read_bytes()
        gltf = json.loads(data[20:20 + struct.unpack_from("<I", data, 12)[0]])
        primitives = [primitive for mesh in gltf["meshes"] for primitive in mesh["primitives"]]
        self.assertIn(3 * 28, [
            gltf["accessors"][each.get("indices", each["attributes"]["POSITION"])]["count"]
            for each in primitives])

    def test_an_example_comes_with_its_parts(self):
        self.physsim("example", "nut_and_bolt", "-o", "nut.yaml")
        self.physsim("check", "nut.yaml")
