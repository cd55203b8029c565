"""Metrics, and what live expressions read."""
from harness import GRAVITY, ProgramTest

SCENE = """
world: {timestep: 0.1, duration: 1}
bodies:
  - {name: ground, type: static, shape: {type: plane}}
  - {repeat: {i: 2}, name: box$(i), position: [0, 0.5 + i, 0], mass: 1 + i,
     shape: {type: box, size: [1, 1, 1]}, solver_type: direct}
  - {name: the bob, mass: 3, position: [5, 4, 0]}
  - {name: stone, mass: 1, position: [9, 20, 0]}
joints:
  - {name: rod, type: distance, bodies: [world, the bob], anchors: [[5, 6, 0], [5, 4, 0]]}
metrics:
"""


class Metrics(ProgramTest):
    def check(self, cases, tolerance=1e-9, more=""):
        lines = "".join(f"  m{i}: {text}\n" for i, (text, _) in enumerate(cases))
        metrics = self.simulate(SCENE + lines + more, {"output.every": 0}).end["metrics"]
        for got, (text, want) in zip(metrics.values(), cases, strict=True):
            with self.subTest(text):
                if want is None:
                    self.assertIsNone(got)
                else:
                    self.assert_near(got, want, tolerance)

    def test_a_rope_stands_for_its_particles_in_contacts(self):
        metrics = self.simulate("""
world: {duration: 1}
bodies: [{name: floor, type: static, shape: {type: plane}}]
ropes:
  - {repeat: {i: 2}, name: line$(i), from: [0, 0.21, i], to: [1, 0.21, i], segments: 4, mass: 2 + i}
metrics:
  landing: {value: "touching(floor, line0)", reduce: first_time}
  held: contact_force(line0).y
  pressed: contact_force(floor, line1).y
  between: length(contact_force(line0, line1))
""").end["metrics"]
        self.assert_near(metrics["landing"], (2 * 0.2 / 9.81) ** 0.5, 1 / 60)
        self.assert_near([metrics["held"], metrics["pressed"], metrics["between"]],
                         [2 * 9.81, -3 * 9.81, 0], 0.01)

    def test_reductions(self):
        self.check([
            ("t + dt", 1.1), ("7", 7),
            ("{value: t, reduce: min, from: 0.3}", 0.3),
            ("{value: t, reduce: max, to: 0.3}", 0.3),
            ("{value: t, reduce: mean}", 0.5),
            ("{value: t, reduce: rms}", 0.35**0.5),
            ("{value: t^2, reduce: integral}", 0.335),
            ("{value: abs(t - 0.4), reduce: time_of_min}", 0.4),
            ("{value: 1, reduce: time_of_max}", 0),
            ("{value: t > 0.55, reduce: first_time}", 0.6),
            ("{value: t, from: 2}", None),
            ("{value: 0 * t / t, reduce: max}", None),
        ])

    def test_fields(self):
        self.check([
            ("stone.acceleration.y", -GRAVITY), ("stone.orientation[3]", 1),
            ('item("the bob").mass', 3), ("rod.position", 2),
            ("{value: rod.tension, reduce: min}", 3 * GRAVITY),
            ("energy.total - energy.kinetic - energy.potential", 0),
            ("contact_force(box0).y", GRAVITY), ("contact_force(box0, box1).y", -2 * GRAVITY),
            ("touching(box0, ground) + 2 * touching(box1, ground)", 1),
            ('sum_of("box*", self.mass * self.position).y', 3.5),
            ('max_of("*", self.tension)', 3 * GRAVITY),
            ('max_of("box*", self.mass * sum_of("box*", self.mass))', 6),
        ], 0.02)

    def test_absent_items_are_skipped(self):
        self.check([
            ("stone.velocity.y", -GRAVITY / 2),
            ('{value: "if(t > 0, t, stone.mass)", reduce: time_of_max, from: 0.1}', 0.5),
            ("{value: late.mass, reduce: first_time}", 0.8),
            ('sum_of("sto*", self.position).y', 0),
            ('max_of("sto*", t * self.mass)', 0.5),
        ], more="timeline: [{at: 0.5, remove: stone},"
                " {at: 0.7, add: {bodies: [{name: late, mass: 2, position: [0, 9, 9]}]}}]")

    def test_a_force_reads_the_whole_load_of_the_last_frame(self):
        run = self.simulate(SCENE + """  a: f.force.x
  b: f.force.y
  c: f.force.z
forces:
  - {name: f, type: force, body: ground,
     force: [rod.tension, contact_force(box1).y, stone.acceleration.y]}
""")
        self.assert_near(list(run.end["metrics"].values()), [3 * GRAVITY, 2 * GRAVITY, -GRAVITY],
                         0.02)

    def test_expectations(self):
        for metric, status in (("{value: t, expect: {min: 0.9, max: 1.1}}", 0),
                               ("{value: t, expect: {value: 2, tolerance: 0.5}}", 1),
                               ("{value: t, from: 2, expect: {max: 9}}", 1),
                               ("{value: t, expect: {value: 1}}", 2)):
            self.simulate_status(SCENE + "  m: " + metric, status)

    def simulate_status(self, scene, status):
        return self.physsim("run", self.write("scene.yaml", scene), status=status).stderr

    def test_faults_are_found_before_the_run(self):
        for text, words in (("1 + stnoe.mass", ":12:10: error: .*did you mean 'stone'"),
                            ("if(t > 99, stone.velocty.x, 0)", "did you mean 'velocity'"),
                            ("stone.velocity", "one number"),
                            ("rod.position.y", "no field 'position.y'"),
                            ("self.mass", "'self'"),
                            ("touching(rod, stone)", "only bodies"),
                            ('max_of("link*", 1)', "matches 'link\\*'")):
            self.assertRegex(self.simulate_status(SCENE + "  m: " + text, 2), words)

    def test_a_result_that_is_not_finite_is_null_with_a_warning(self):
        run = self.simulate("world: {frames: 2}\nmetrics: {ratio: 1 / (t - t), none: {value: t, "
                            "from: 1}}")
        self.assertEqual(run.end["metrics"], {"ratio": None, "none": None})
        self.assertEqual(run.stderr.count("is not finite"), 1)
