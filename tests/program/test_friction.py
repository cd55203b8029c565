"""Friction on faces, and where it changes from sliding to static, against theory."""
from math import atan, cos, sin

from harness import GRAVITY, SOLVERS, ProgramTest

DISC = {"type": "cylinder", "radius": 0.1, "length": 0.04}
TILE = {"type": "box", "size": [0.2, 0.04, 0.2]}
ALONG_Z = {"axis": [1, 0, 0], "angle": "90 deg"}
SLIDING = {"friction": 0.3}
GRIPPING = {"friction": 0.3, "static_friction": 0.5}


def on_ground(duration, material, *bodies, gradient=0, **more):
    slope = atan(gradient)
    ground = {"type": "static", "shape": {"type": "plane"}}
    return {"world": {"duration": duration,
                      "gravity": [GRAVITY * sin(slope), -GRAVITY * cos(slope), 0]},
            "bodies": [{"material": material, **body} for body in (ground, *bodies)],
            "output": {"include": ["work"]}, **more}


def part(shape, **more):
    return {"name": "part", "position": [0, 0.02, 0], "shape": shape, **more}


class Faces(ProgramTest):
    def test_a_spin_is_braked_as_under_even_pressure(self):
        rod = {"type": "capsule", "radius": 0.02, "length": 0.4, "orientation": ALONG_Z}
        for solver in SOLVERS:
            for shape, mean_radius in ((DISC, 0.2 / 3), (TILE, 0.07652), (rod, 0.1)):
                body = part(shape, mass=1, inertia=[0.01] * 3, angular_velocity=[0, 20, 0])
                run = self.simulate(on_ground(0.5, SLIDING, body), {"solver.type": solver},
                                    "--strict")
                loss = 0.5 * 0.3 * GRAVITY * mean_radius / 0.01
                self.assert_near(run.body("part")["angular_velocity"][1], 20 - loss, 0.02 * loss)
                self.assert_near(run.frame()["energy"]["numerical"], 0, 0.01)

    def test_a_spinning_disc_slides_until_its_spin_ends(self):
        """Coulomb's law, summed over the face, stops both after 0.606 m and 1.1 s."""
        body = part(DISC, velocity=[1, 0, 0], angular_velocity=[0, 40, 0])
        for solver in SOLVERS:
            run = self.simulate(on_ground(1.5, SLIDING, body), {"solver.type": solver}, "--strict")
            self.assert_near(run.body("part")["position"][0], 0.606, 0.1)
            self.assertGreater(run.body("part", 0.9)["velocity"][0], 0.05)
            self.assert_near(run.frame()["energy"]["numerical"], 0, 0.05)

    def test_a_sliding_tile_turns_under_a_push_beside_its_centre(self):
        """The same sum gives 2.35 rad/s."""
        scene = on_ground(0.5, SLIDING, part({"type": "box", "size": [0.4, 0.04, 0.4]}, mass=2),
                          forces=[{"body": "part", "force": [7, 0, 0], "point": [0, 0, 0.1]}])
        for solver in SOLVERS:
            run = self.simulate(scene, {"solver.type": solver}, "--strict")
            self.assert_near(run.body("part")["angular_velocity"][1], 2.35, 0.45)

    def test_a_lopsided_tile_slides_straight(self):
        body = part(TILE, mass=2, center_of_mass=[0, 0, 0.06], inertia=[0.005, 0.01, 0.005],
                    velocity=[2, 0, 0])
        for solver in SOLVERS:
            run = self.simulate(on_ground(1, SLIDING, body), {"solver.type": solver})
            self.assert_near(run.body("part")["position"], [2 / (0.3 * GRAVITY), 0.02, 0], 2e-3)

    def test_a_plate_swings_on_two_rollers_that_turn_against_each_other(self):
        """Four points bear it, so their loads are not unique, and must not turn it."""
        rollers = [{"type": "kinematic", "position": [0.25 * side, 0.1, 0],
                    "shape": {**DISC, "radius": 0.05, "length": 0.4, "orientation": ALONG_Z},
                    "angular_velocity": [0, 0, 30 * side]} for side in (-1, 1)]
        plate = part({"type": "box", "size": [1, 0.01, 0.2]}, position=[0.05, 0.155, 0])
        frequency = (0.3 * GRAVITY / (0.25 - 0.3 * 0.005)) ** 0.5
        for solver in SOLVERS:
            run = self.simulate(on_ground(3, SLIDING, *rollers, plate), {"solver.type": solver})
            self.assert_near(run.body("part")["position"], [0.05 * cos(3 * frequency), 0.155, 0],
                             2e-3)


class StaticFriction(ProgramTest):
    def test_a_block_that_slides_uphill_stays_where_it_stops(self):
        slope = atan(0.48)
        for solver in SOLVERS:
            for size in (0.2, 0.02):
                for speed in (0.3, 0.72, 0.93):
                    block = part({"type": "box", "size": [size, size / 4, size]},
                                 position=[0, size / 8, 0], velocity=[-speed, 0, 0])
                    run = self.simulate(on_ground(1, GRIPPING, block, gradient=0.48),
                                        {"solver.type": solver})
                    reach = speed ** 2 / (2 * GRAVITY * (sin(slope) + 0.3 * cos(slope)))
                    self.assert_near(run.body("part")["position"][0], -reach, 5e-4)

    def test_a_face_that_spins_on_the_spot_has_its_sliding_friction(self):
        for solver in SOLVERS:
            run = self.simulate(on_ground(0.25, GRIPPING, part(DISC, angular_velocity=[0, 20, 0])),
                                {"solver.type": solver})
            self.assert_near(run.body("part")["angular_velocity"][1], 20 - GRAVITY, 0.2)

    def test_a_stack_that_starts_on_a_slope_holds(self):
        tiles = [part(TILE, name=f"tile{k}", position=[0, 0.02 + 0.04 * k, 0]) for k in range(4)]
        run = self.simulate(on_ground(1, GRIPPING, *tiles, gradient=0.45), {}, "--strict")
        self.assert_near(run.body("tile3")["position"], [0, 0.14, 0], 1e-3)

    def test_a_small_post_that_starts_close_to_toppling_stands(self):
        post = part({"type": "box", "size": [0.004, 0.012, 0.004]}, position=[0, 0.006, 0])
        run = self.simulate(on_ground(1, {"friction": 1}, post, gradient=0.33), {}, "--strict")
        self.assert_near(run.body("part")["position"], [0, 0.006, 0], 1e-4)
