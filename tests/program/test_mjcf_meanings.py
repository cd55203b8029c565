"""What MJCF attributes mean in MuJoCo, where a plain translation would mean something else."""
from math import exp

from harness import GRAVITY, ProgramTest

FLOOR = '<geom name="floor" type="plane" size="5 5 1"/>'
APART = 'contype="0" conaffinity="0"'
SLOPE = '<option gravity="4 0 -9"/>'


def box(name, position, geom="", inside="", joint="<freejoint/>"):
    """Of 4 kg."""
    return (f'<body name="{name}" pos="{position}">{joint}'
            f'<geom name="{name}" type="box" size="0.1 0.1 0.05" {geom}/>{inside}</body>')


class MeaningTest(ProgramTest):
    def model(self, bodies, more="", duration=0.5, **options):
        path = self.write("model.xml", f"<mujoco><worldbody>{bodies}</worldbody>{more}</mujoco>")
        settings = {"keyframe": "key0"} if "<key " in more else None
        return self.simulate(path, settings, "--duration", duration, **options)

    def refusal(self, bodies, more):
        path = self.write("model.xml", f"<mujoco><worldbody>{bodies}</worldbody>{more}</mujoco>")
        return self.physsim("check", path, status=2).stderr


class Pairs(MeaningTest):
    def slide(self, bodies, pairs, name="a"):
        """The friction coefficient that the body's speed shows; 4/9 if it sticks."""
        run = self.model(bodies, f"{SLOPE}<contact>{pairs}</contact>", 0.1)
        self.assertEqual(run.stderr.count("warning"), 0, run.stderr)
        return (4 - run.body(name)["velocity"][0] / 0.1) / 9

    def test_what_a_pair_leaves_out_is_not_taken_from_its_geoms(self):
        bodies = FLOOR + box("a", "0 0 0.05", APART + ' friction="0.1"')
        self.assert_near(self.slide(bodies, '<pair geom1="floor" geom2="a"/>'), 4 / 9, 0.005)

    def test_a_pair_can_be_frictionless(self):
        bodies = FLOOR + box("a", "0 0 0.05", APART)
        self.assert_near(self.slide(bodies, '<pair geom1="floor" geom2="a" condim="1"/>'), 0, 0.005)

    def test_each_pair_of_a_geom_has_its_own_friction(self):
        bodies = FLOOR + box("a", "0 0 0.05", APART) + box("b", "0 0 0.15", APART)
        pairs = ['<pair geom1="floor" geom2="a" friction="1 1"/>',
                 '<pair geom1="b" geom2="a" friction="0.1 0.1"/>']
        for order in (pairs, pairs[::-1]):
            self.assert_near(self.slide(bodies, "".join(order), "a"), 4 / 9, 0.005)
            self.assert_near(self.slide(bodies, "".join(order), "b"), 0.1, 0.005)

    def test_a_pair_leaves_a_geom_s_other_contacts_alone(self):
        bodies = FLOOR + box("a", "0 0 0.05") + box("b", "0 3 0.05", APART, joint="")
        pair = '<pair geom1="b" geom2="a" friction="0.1 0.1"/>'
        self.assert_near(self.slide(bodies, pair), 4 / 9, 0.005)

    def test_a_pair_on_excluded_bodies_is_refused(self):
        self.assertIn("exclude each other", self.refusal(
            FLOOR + box("a", "0 0 0.05"), '<contact><exclude body1="world" body2="a"/>'
            '<pair geom1="floor" geom2="a"/></contact>'))


class FixedLinks(MeaningTest):
    PROBE = '<body name="probe" pos="0 0 -0.1"><geom size="0.03"/></body>'

    def test_an_exclusion_means_one_link_of_a_body(self):
        for excluded, height in (("probe", 0.05), ("a", 0.13)):
            run = self.model(FLOOR + box("a", "0 0 0.14", inside=self.PROBE),
                             f'<contact><exclude body1="world" body2="{excluded}"/></contact>')
            self.assert_near(run.body("a")["position"][2], height, 1e-3)

    def test_an_exclusion_means_one_link_of_the_scenery(self):
        table = box("table", "0 0 0", inside=self.PROBE, joint="")
        run = self.model(table + box("a", "0 0 0.11"),
                         '<contact><exclude body1="probe" body2="a"/></contact>')
        self.assert_near(run.body("a")["position"][2], 0.1, 1e-3)

    def test_links_that_are_all_excluded_stay_one_body(self):
        run = self.model(FLOOR + box("a", "0 0 0.14", inside=self.PROBE),
                         '<contact><exclude body1="world" body2="a"/>'
                         '<exclude body1="world" body2="probe"/></contact>')
        self.assertIn("probe", run.frame()["nodes"])
        self.assertLess(run.body("a")["position"][2], -1)

    def test_a_touch_sensor_feels_its_own_link(self):
        pads = "".join(
            f'<body pos="{x} 0 0"><site name="{name}" size="3"/>'
            '<geom size="0.05" mass="4"/></body>' for name, x in (("p", -1), ("q", 1)))
        run = self.model(
            f'{FLOOR}<body pos="0 0 0.05"><freejoint/><site name="r" size="2"/>{pads}</body>',
            "<sensor>" + "".join(f'<touch site="{name}"/>' for name in "pqr") + "</sensor>")
        self.assert_near(list(run.frame()["sensors"].values()), [4 * GRAVITY, 4 * GRAVITY, 0], 0.1)

    def test_a_touch_sensor_of_the_world_is_left_out(self):
        run = self.model(FLOOR + '<site name="s"/>' + box("a", "0 0 0.05"),
                         '<sensor><touch site="s"/></sensor>', 0.01)
        self.assertIn("the sensor is left out", run.stderr)


class Bodies(MeaningTest):
    def test_copies_turn_by_multiples_of_their_euler_angles(self):
        """Half turns about x and then y are one about z."""
        run = self.model('<replicate count="3" euler="90 90 0"><site name="s" pos="1 2 3"/>'
                         "</replicate>" + box("a", "0 0 0"), duration=0.002)
        self.assert_near(run.frame(0)["nodes"]["s2"]["world_position"], [-1, -2, 3], 1e-9)

    def test_without_passive_forces_there_is_no_fluid_and_no_gravcomp(self):
        for flags in ('spring="disable" damper="disable"', 'passive="disable"'):
            run = self.model(box("a", "0 0 0").replace("<body", '<body gravcomp="1"'),
                             f'<option density="1000"><flag {flags}/></option>')
            self.assert_near(run.body("a")["velocity"][2], -GRAVITY * 0.5, 1e-9)

    def test_a_free_joint_s_damping_slows_each_axis_by_its_own_moment(self):
        body = ('<body name="a"><joint type="free" damping="0.1"/>'
                '<inertial pos="0 0 0" mass="1" diaginertia="0.1 1 1"/></body>')
        run = self.model(body, '<keyframe><key qvel="1 0 0 1 0 0"/></keyframe>')
        self.assert_near(run.body("a")["angular_velocity"][0], exp(-0.5), 1e-4)
        self.assert_near(run.body("a")["velocity"][0], exp(-0.05), 1e-4)
        self.assertIn("mean moment", self.model(body.replace('"0.1"', '"100"')).stderr)

    def test_a_free_joint_s_damping_acts_at_the_body_s_origin(self):
        run = self.model('<body name="a"><joint type="free" damping="1"/>'
                         '<inertial pos="0.5 0 0" mass="1" diaginertia="1 1 1"/></body>',
                         '<keyframe><key qvel="0 1 0 0 0 0"/></keyframe>', 0.01)
        self.assert_near(run.body("a")["angular_velocity"][2], 0.5 * 0.01, 1e-4)

    def test_friction_about_other_axes_than_a_ball_s_own_draws_a_warning(self):
        ball = box("a", "0 0 0", joint='<joint type="ball" frictionloss="1"/>')
        for angle in (30, 90):
            run = self.model(f'<frame euler="0 {angle} 0">{ball}</frame>', duration=0.002)
            self.assertEqual("frictionloss acts about" in run.stderr, angle == 30)


class Softness(MeaningTest):
    def test_a_contact_with_little_damping_bounces(self):
        """MuJoCo 3.12, at a step of 0.1 ms, brings it back up to 0.185 m."""
        run = self.model(FLOOR + '<body name="a" pos="0 0 0.5"><freejoint/>'
                         '<geom size="0.05" solref="0.1 0.2" priority="1"/></body>', duration=0.7)
        self.assert_near(max(z for _, _, z in run.track("a")[175:]), 0.185, 0.02)

    def test_a_soft_limit_gives_as_mujoco_documents(self):
        """By g (1 - d) T^2."""
        joint = '<joint name="j" type="slide" range="0 1" solreflimit="0.2 1"/>'
        run = self.model(box("a", "0 0 0", joint=joint), duration=3)
        self.assert_near(run.joint("j")["position"], -GRAVITY * 0.05 * 0.04, 2e-4)

    def test_softness_and_margins_that_are_passed_over_draw_warnings(self):
        hinge = '<joint name="j" range="-30 30" {}/>'
        tendon = '<tendon><fixed range="-1 1" {}><joint joint="j" coef="1"/></fixed></tendon>'
        weld = '<equality><weld body1="a" {}/></equality>'
        for joint, more, marked, slight, words in (
                (hinge, "", 'margin="0.2"', 'margin="0.001"', "short of its limits"),
                (hinge.format(""), tendon, 'margin="0.2"', 'margin="0.001"', "short of its limits"),
                (hinge.format(""), tendon, 'solreflimit="0.3 1"', 'solreflimit="0.02 1"', "rigid"),
                ("<freejoint/>", weld, 'solref="0.3 1"', 'solref="0.02 1"', "rigid")):
            for text in (marked, slight):
                run = self.model(box("a", "0 0 0", joint=joint.format(text)), more.format(text),
                                 0.002)
                self.assertEqual(words in run.stderr, text == marked, run.stderr)

    def test_a_wide_margin_of_a_geom_draws_a_warning(self):
        for geom, warns in (('margin="0.03"', True), ('margin="0.03" gap="0.03"', False),
                            ('margin="0.01"', False), ('margin="0.03" ' + APART, False)):
            run = self.model(box("a", "0 0 0", geom), duration=0.002)
            self.assertEqual("margin is passed over" in run.stderr, warns, geom)


class Efforts(MeaningTest):
    def warnings(self, joint, actuator, sensor="", body=""):
        arm = (f'<site name="w" pos="0 0 1"/><body {body}><joint name="j" axis="0 1 0" {joint}/>'
               '<geom size="0.1" pos="1 0 0"/><site name="u"/><body pos="1 0 0"><joint/>'
               '<geom size="0.1"/><site name="s" pos="0 1 0"/></body></body>')
        return self.model(arm, f"""<tendon><fixed name="f"><joint joint="j" coef="2"/></fixed>
            <spatial name="p"><site site="w"/><site site="s"/></spatial>
            <spatial name="inner"><site site="u"/><site site="s"/></spatial></tendon>
            <actuator>{actuator}</actuator><sensor>{sensor}</sensor>""", 0.002).stderr

    def test_a_bound_that_misses_some_actuators_draws_a_warning(self):
        bound = 'actuatorfrcrange="-1 1"'
        for target, warns in (('tendon="f"', True), ('tendon="p"', True), ('site="s"', True),
                              ('tendon="f" forcerange="-0.6 0.6"', True),
                              ('tendon="f" forcerange="-0.5 0.5"', False),
                              ('tendon="inner"', False), ('joint="j"', False)):
            text = self.warnings(bound, f"<motor {target}/>")
            self.assertEqual("does not bound" in text, warns, target)
        for body in ('gravcomp="1"', ""):
            text = self.warnings(bound + ' actuatorgravcomp="true"', "", body=body)
            self.assertEqual("does not bound" in text, bool(body))

    def test_sensors_that_miss_a_part_draw_warnings(self):
        sensor = '<jointactuatorfrc joint="j"/><subtreecom body="world"/>'
        self.assertIn("does not count", self.warnings("", '<motor tendon="f"/>', sensor))
        self.assertNotIn("warning", self.warnings("", '<motor joint="j"/>', sensor))
        self.assertIn("leaves out the 4 kg", self.model(
            box("base", "0 0 0", joint="", inside=box("a", "1 0 0", joint="<joint/>")),
            '<sensor><subtreecom body="base"/></sensor>', 0.002).stderr)


class Masses(MeaningTest):
    def test_the_least_mass_of_an_empty_body_lies_at_twice_its_offset(self):
        run = self.model(box("a", "0 0 0", inside='<body pos="0.3 0 0"/>'),
                         '<compiler boundmass="2" boundinertia="1e-6"/>'
                         '<sensor><subtreecom name="com" body="a"/></sensor>', 0.002)
        self.assert_near(run.frames[0]["sensors"]["com"], [2 * 0.6 / 6, 0, 0], 1e-12)


class Keys(MeaningTest):
    def test_a_key_for_an_aligned_body_draws_a_warning(self):
        for geom in ('pos="0.2 0 0"', ""):
            run = self.model(box("a", "0 0 0", geom, joint='<freejoint align="true"/>'),
                             '<keyframe><key qpos="0 0 1 1 0 0 0"/></keyframe>', 0.002)
            self.assertEqual("align is passed over" in run.stderr, bool(geom))
