"""Ray-cast wheels."""
import math

from harness import GRAVITY, ProgramTest

CAR = """
params: {drive: 0, brake: 0, speed: 0, steer: 0, fine: 1/1000, floor: 0}
world: {duration: 3}
bodies:
  - {name: road, type: static, shape: {type: plane}}
  - {name: car, position: [0, floor + 0.65 - 200 * 9.81 / 30000, 0], velocity: [speed, 0, 0],
     shape: {type: box, size: [3.6, 0.5, 1.6]}, mass: 800}
%s
forces:
  - {repeat: {f: 2, r: 2}, name: w$(f)$(r), type: raycast_wheel, body: car, substep: fine,
     point: [2.4 * f - 1.2, 0, 1.4 * r - 0.7], radius: 0.25, inertia: 0.5, spin: speed / 0.25,
     suspension: {length: 0.4, stiffness: 30000, damping: 3000},
     tire: {friction: 0.8, slip_stiffness: 40000, cornering_stiffness: 30000},
     drive_torque: drive, brake_torque: brake, steer: steer * f}
%s
"""


class Wheels(ProgramTest):
    def drive(self, settings, *arguments, bodies="", more=""):
        return self.simulate(CAR % (bodies, more), settings, *arguments)

    def test_the_tyre_force_is_stiffness_times_slip(self):
        run = self.drive({"drive": 100, "speed": 10})
        wheel = run.frame()["forces"]["w01"]
        acceleration = 4 * 100 / 0.25 / (800 + 4 * 0.5 / 0.25**2)
        self.assert_near(wheel["force"][0], 200 * acceleration, 0.5)
        self.assert_near(wheel["slip"] * 40000, 200 * acceleration, 4)
        # The nose lifts, which swings the feet of the struts forward under the body.
        height, pitch = run.body("car")["position"][1], 2 * run.body("car")["orientation"][2]
        transfer = 800 * (acceleration + GRAVITY * pitch) * height / 2.4 / 2
        self.assert_near(wheel["load"], 200 * GRAVITY + transfer, 1)
        self.assert_near(wheel["compression"] * 30000, wheel["load"], 1)

    def test_locked_wheels_skid_straight_whichever_way_they_point(self):
        run = self.drive({"bodies.car.velocity": [6, 0, 8], "brake": 5000, "steer": 0.4})
        x, _, z = run.body("car")["position"]
        distance = 10**2 / (2 * 0.8 * GRAVITY)
        self.assert_near([x, z], [0.6 * distance, 0.8 * distance], 0.03 * distance)

    def test_cornering_follows_the_slip_angle(self):
        run = self.drive({"speed": 12, "steer": 0.04})
        wheel = run.frame()["forces"]["w00"]
        sideways = math.hypot(wheel["force"][0], wheel["force"][2])
        self.assert_near(wheel["slip_angle"] * 30000 / sideways, 1, 0.02)
        car = run.body("car")
        curvature = car["angular_velocity"][1] / math.hypot(*car["velocity"])
        self.assert_near(curvature, 0.04 / 2.4, 5e-4)

    def test_force_stays_within_the_friction_circle(self):
        run = self.drive({"speed": 15, "steer": 0.3, "drive": 900})
        shares = [math.hypot(w["force"][0], w["force"][2]) / (0.8 * w["load"])
                  for frame in run.frames for w in frame["forces"].values() if w["load"] > 0]
        self.assert_near(max(shares), 1, 1e-4)

    def test_a_light_brake_is_dry_friction_and_then_holds(self):
        for fine in ("1/1000", "1/60"):
            run = self.drive({"speed": 4, "brake": 150, "fine": fine, "solver.substeps": 1,
                              "world.duration": 5})
            self.assert_near(run.body("car")["position"][0], 8 * 832 / (4 * 150 / 0.25), 0.05)
            self.assertEqual({f["forces"]["w10"]["spin"] for f in run.frames[120:]}, {0})
            self.assert_near(run.body("car")["velocity"], [0, 0, 0], 1e-4)

    def test_a_trailer_does_not_make_a_parked_car_creep(self):
        run = self.drive(
            {"brake": 3000, "world.gravity": [-2, -9.6, 0], "world.duration": 10,
             "solver.substeps": 1},
            bodies="  - {name: load, position: [-4, 0.59, 0], mass: 400, lock: [y, z]}",
            more="joints: [{type: distance, bodies: [car, load], solver_type: direct}]")
        self.assert_near(run.body("car")["position"], run.body("car", 5)["position"], 1e-5)

    def test_wheels_push_back_on_what_they_stand_on(self):
        run = self.drive(
            {"drive": 100, "floor": 0.2, "bodies.road.material.friction": 0, "world.duration": 2},
            bodies="  - {name: barge, position: [0, 0.1, 0], mass: 1600,"
                   " shape: {type: box, size: [30, 0.2, 6]}}",
            more='metrics: {weight: contact_force(barge, road).y}')
        speed = run.body("car")["velocity"][0]
        self.assertGreater(speed, 3)
        self.assert_near(speed, -2 * run.body("barge")["velocity"][0], 1e-3)
        self.assert_near(run.end["metrics"]["weight"], 2400 * GRAVITY, 20)

    def test_a_belt_spins_the_wheels_of_a_held_car(self):
        run = self.drive({"bodies.road.surface_velocity": [-2, 0, 0], "bodies.car.lock": ["x"]})
        self.assert_near(run.frame()["forces"]["w00"]["spin"], 8, 1e-3)

    def test_a_parked_car_sleeps_until_it_is_driven(self):
        more = "timeline: [{at: 2, set: {drive: 100}}]"
        run = self.drive({"world.sleep": True}, more=more)
        self.assertTrue(run.body("car", 2).get("asleep"))
        self.assert_near(run.body("car")["velocity"],
                         self.drive({}, more=more).body("car")["velocity"], 1e-6)

    def test_a_resumed_drive_is_the_same(self):
        more = """  - {name: f, type: force, body: car, state: {s: {rate: car.acceleration.x}},
     force: [-f.s - 0.01 * w00.force.x, 0, 0]}
timeline: [{at: 2, set: {drive: 100, steer: 0.1}}]
metrics: {m: {value: w00.load, reduce: integral}}"""
        whole = self.drive({"world.sleep": True}, more=more).text
        for frames in (100, 150):
            scene = ("run", "scene.yaml", "--set", "world.sleep=true", "-o", "out.jsonl")
            self.physsim(*scene, "--frames", frames, "--checkpoint", "saved")
            self.physsim(*scene, "--resume", "saved")
            self.assertEqual((self.folder / "out.jsonl").read_text(), whole)
