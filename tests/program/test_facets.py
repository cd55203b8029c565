"""Parts that roll and slide over facets lose what the polygon loses, and little more."""
import sys
from math import cos, pi, sin, tan

from harness import GRAVITY, ROOT, SOLVERS, ProgramTest

sys.path.append(str(ROOT / "tools"))
import parts  # noqa: E402

ALONG_Z = {"euler": [pi / 2, 0, 0]}
ROUGH = {"friction": 1}


class FacetTest(ProgramTest):
    def tube(self, inner, outer, sides, phase, **keys):
        """About z and 40 mm long, with a corner at the angle `phase`."""
        angles = [phase + 2 * pi * i / sides for i in range(sides)]
        part = parts.skin([[(r * cos(a), r * sin(a), 0.02 * z) for a in angles]
                           for r, z in ((outer, -1), (outer, 1), (inner, 1), (inner, -1))], True)
        return {"type": "solid", "vertices": part.vertices, "triangles": part.triangles(), **keys}

    def run_of(self, duration, solver, *bodies, substeps=4):
        return self.simulate({"world": {"duration": duration}, "bodies": bodies,
                              "solver": {"type": solver, "substeps": substeps}})


class Rolling(FacetTest):
    def test_a_hoop_loses_only_the_blow_at_each_corner(self):
        inner, radius, speed = 0.09, 0.1, 0.5
        for sides in (24, 64):
            turn = 2 * pi / sides
            inertia = (radius**2 + inner**2) / 2 * (2 + cos(turn)) / 3 / radius**2
            for solver in SOLVERS:
                run = self.run_of(
                    1, solver, {"type": "static", "shape": {"type": "plane"}, "material": ROUGH},
                    {"name": "hoop", "shape": self.tube(inner, radius, sides, -pi / 2), "mass": 1,
                     "position": [0, radius, 0], "velocity": [speed, 0, 0], "material": ROUGH,
                     "angular_velocity": [0, 0, -speed / radius]})
                energy = start = (1 + inertia) * speed**2 / 2
                dip = GRAVITY * radius * (1 - cos(turn / 2))
                for _ in range(round(run.body("hoop")["position"][0] / radius / 2 / sin(turn / 2))):
                    energy = (energy + dip) * ((inertia + cos(turn)) / (inertia + 1))**2 - dip
                self.assert_near(run.energies()[-1] - GRAVITY * radius, energy, 0.04 * start)

    def swing_left(self, sides, solver, substeps, **keys):
        """The share of its energy that a shaft has after 0.5 s in a bore, and the polygon's."""
        bore, shaft, start, turn = 0.025, 0.02, 0.4, 2 * pi / sides
        arm = bore * cos(turn / 2) - shaft
        run = self.run_of(
            0.5, solver,
            {"type": "static", "material": ROUGH,
             "shape": self.tube(bore, 0.05, sides, start + (pi + turn) / 2, **keys)},
            {"shape": {"type": "cylinder", "radius": shaft, "length": 0.06}, "mass": 1,
             "position": [arm * sin(start), -arm * cos(start), 0], "orientation": ALONG_Z,
             "material": ROUGH}, substeps=substeps)
        slope, place, speed, step, half = start, 0, 0, 1e-5, arm * tan(turn / 2)
        for _ in range(round(0.5 / step)):
            speed -= GRAVITY * sin(slope) / 1.5 * step
            place += speed * step
            if abs(place) > half:
                way = 1 if place > 0 else -1
                slope, place = slope + way * turn, place - way * 2 * half
                speed *= (cos(turn) + 0.5) / 1.5
        polygon = 0.75 * speed**2 + GRAVITY * (arm * (1 - cos(slope)) + place * sin(slope))
        whole = GRAVITY * arm * (1 - cos(start))
        return (run.energies()[-1] + GRAVITY * arm) / whole, polygon / whole

    def test_a_shaft_keeps_swinging_in_a_bore(self):
        for solver in SOLVERS:
            self.assert_near(*self.swing_left(64, solver, 16, tolerance=1e-6), 0.05)
            self.assert_near(*self.swing_left(64, solver, 16, type="mesh"), 0.05)

    def test_the_sweeps_follow_its_load_from_facet_to_facet(self):
        self.assert_near(*self.swing_left(64, "iterative", 4, tolerance=1e-6), 0.15)

    def test_fine_facets_ahead_of_it_do_not_brake_it(self):
        self.assert_near(*self.swing_left(256, "direct", 4, type="mesh"), 0.1)

    def test_fine_facets_under_it_are_not_thinned_out(self):
        self.assert_near(*self.swing_left(256, "iterative", 16, tolerance=1e-6), 0.1)


class Threads(FacetTest):
    PITCH, SIDES = 0.008, 24

    def threaded(self, core, profile, start, turns):
        """The profile is of radii, and heights in pitches."""
        part = parts.join(core, parts.skin(
            [[(r * cos(2 * pi * turn), start + (y + turn) * self.PITCH, -r * sin(2 * pi * turn))
              for r, y in profile]
             for turn in (i / self.SIDES for i in range(turns * self.SIDES + 1))], False))
        return {"type": "solid", "vertices": part.vertices, "triangles": part.triangles()}

    def test_the_crest_of_a_guided_nut_does_not_catch_on_the_flank_of_its_bolt(self):
        core = parts.skin([parts.circle(lambda _: 0.008, y, self.SIDES) for y in (0, 0.048)], False)
        tooth = [(0.0075, 0), (0.0075, 0.6), (0.01, 0.35), (0.01, 0.25)]
        bolt = self.threaded(core, tooth, 0.002, 5)
        sleeve = parts.lathe([(0.0106, -0.001), (0.016, -0.001), (0.016, 0.014), (0.0106, 0.014)],
                             self.SIDES)
        tooth = [(0.0086, 0.25), (0.0086, 0.35), (0.0111, 0.6), (0.0111, 0)]
        nut = self.threaded(sleeve, tooth, 0, 1)
        for fine in ({"tolerance": 1.5e-5}, {"tolerance": 2.5e-5}):
            run = self.simulate({
                "world": {"duration": 0.35}, "solver": {"type": "direct"},
                "bodies": [{"type": "static", "shape": {**bolt, **fine},
                            "material": {"friction": 0}},
                           {"name": "nut", "shape": {**nut, **fine}, "position": [0, 0.02976, 0]}],
                "joints": [{"type": "cylindrical", "bodies": ["world", "nut"], "axis": [0, 1, 0]}]})
            spins = [-spin[1] for spin in run.track("nut", "angular_velocity")]
            self.assertTrue(all(b > a for a, b in zip(spins[2:], spins[4:])), spins)


class Hanging(FacetTest):
    """A ring touches what it hangs on with several normals, and none of them is at a seam."""
    RADIUS, SIDES = 0.1, 64

    def ring(self, **keys):
        shape = self.tube(self.RADIUS, 0.11, self.SIDES, pi / 2 + pi / self.SIDES)
        return {"name": "ring", "shape": shape, **keys}

    def rod(self, radius, length, **keys):
        return {"type": "static", "orientation": ALONG_Z,
                "shape": {"type": "cylinder", "radius": radius, "length": length}, **keys}

    def test_a_ring_swings_on_a_peg_without_sinking(self):
        arm, start = self.RADIUS * cos(pi / self.SIDES) - 0.01, 0.2
        ring = self.ring(position=[arm * sin(start), -arm * cos(start), 0], mass=1, material=ROUGH,
                         orientation={"euler": [0, 0, start]})
        for solver in SOLVERS:
            energies = self.run_of(1, solver, self.rod(0.01, 0.1, material=ROUGH), ring).energies()
            self.assert_near(max(energies), min(energies), 0.03 * GRAVITY * arm * (1 - cos(start)))

    def test_a_ring_rests_on_two_long_rods(self):
        arm, angle = self.RADIUS * cos(pi / self.SIDES) - 0.004, 4 * pi / self.SIDES
        rods = [self.rod(0.004, 2, position=[way * arm * sin(angle), arm * cos(angle), 0])
                for way in (-1, 1)]
        for solver in SOLVERS:
            for position in self.run_of(1, solver, *rods, self.ring()).track("ring"):
                self.assert_near(position, [0, 0, 0], 5e-4)
