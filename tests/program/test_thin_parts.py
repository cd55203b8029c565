"""Tumbling plates, 10 mm thick and 0.1 m across, that fall 1 m: 18 mm in a substep."""
import math
import random

from harness import ProgramTest

PLANE = {"shape": {"type": "plane"}}
SLAB = {"position": [0, -0.5, 0], "shape": {"type": "box", "size": [100, 1, 10]}}
TILE = {"type": "box", "size": [0.1, 0.01, 0.1]}
HEXAGON = {"type": "convex", "points": [
    [0.05 * math.cos(k * math.pi / 3), y, 0.05 * math.sin(k * math.pi / 3)]
    for k in range(6) for y in (-0.005, 0.005)]}


def dropped(shape, floor):
    rng = random.Random(1)
    plates = [{"name": f"plate{i}", "shape": shape, "position": [i - 30, rng.uniform(0.1, 0.2), 0],
               "velocity": [0, -4.2, 0], "angular_velocity": [rng.gauss(0, 5) for _ in "xyz"],
               "orientation": {"axis": [rng.gauss(0, 1) for _ in "xyz"],
                               "angle": rng.uniform(0, 3)}} for i in range(60)]
    return {"world": {"duration": 0.2, "timestep": 1 / 240}, "solver": {"substeps": 1},
            "output": {"include": ["contacts"]},
            "bodies": [{"name": "floor", "type": "static", **floor}, *plates]}


class ThinParts(ProgramTest):
    def deepest(self, shape, floor):
        run = self.simulate(dropped(shape, floor))
        self.assertNotIn("warning", run.stderr)
        return max(contact["depth"] for frame in run.frames
                   for contact in frame.get("contacts", []))

    def test_a_tile_does_not_sink_where_the_sweeps_would_leave_it(self):
        self.assert_near(self.deepest(TILE, PLANE), 0, 3.5e-3)

    def test_a_hull_lands_on_the_corners_that_the_blow_brings_down(self):
        for floor in (PLANE, SLAB):
            self.assert_near(self.deepest(HEXAGON, floor), 0, 1.6e-3)
