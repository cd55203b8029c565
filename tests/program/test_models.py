"""URDF and MJCF files as scenes."""
import base64
import json
import struct
from math import cos, exp, pi, radians, sin, sqrt

from harness import GRAVITY, ROOT, SCENES, ProgramTest

QUADRUPED, ARM = SCENES / "robots/quadruped.xml", SCENES / "robots/arm.urdf"
INERTIAL = """<inertial><origin xyz="0 0 0.5"/><mass value="2"/>
<inertia ixx="0.2" iyy="0.2" izz="0.01" ixy="0" ixz="0" iyz="0"/></inertial>"""
ROD = f"""<robot name="rod">
<link name="base"/>
<link name="rod">{INERTIAL}
<collision><geometry><sphere radius="0.05"/></geometry></collision></link>
<link name="tool"/>
<joint name="rod" type="revolute"><parent link="base"/><child link="rod"/><axis xyz="0 1 0"/>
<limit lower="-9" upper="9" effort="3" velocity="2"/></joint>
<joint name="flange" type="fixed"><parent link="rod"/><child link="tool"/>
<origin xyz="0 0 1" rpy="0 0 1"/></joint>
</robot>"""
CORNER = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n"
COLLADA = """<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
<asset><unit meter="0.1"/><up_axis>Z_UP</up_axis></asset>
<library_geometries><geometry id="g"><mesh><source id="p">
<float_array id="a" count="12">0 0 0 1 0 0 0 2 0 0 0 3</float_array><technique_common>
<accessor source="#a" count="4" stride="3"><param name="X" type="float"/>
<param name="Y" type="float"/><param name="Z" type="float"/></accessor></technique_common></source>
<vertices id="v"><input semantic="POSITION" source="#p"/></vertices>
<triangles count="4"><input semantic="VERTEX" source="#v" offset="0"/>
<p>0 2 1 0 1 3 0 3 2 1 2 3</p></triangles></mesh></geometry></library_geometries>
<library_visual_scenes><visual_scene id="s"><node><translate>10 0 0</translate>
<instance_geometry url="#g"/></node></visual_scene></library_visual_scenes>
<scene><instance_visual_scene url="#s"/></scene></COLLADA>"""


def mjcf(bodies, more=""):
    return f"<mujoco>{more}\n<worldbody>{bodies}</worldbody></mujoco>"


def with_mesh(name, kind="collision"):
    return ROD.replace('<sphere radius="0.05"/>', f'<mesh filename="{name}"/>').replace(
        "collision", kind)


class ModelTest(ProgramTest):
    def model(self, text, settings=None, *arguments, **options):
        return self.simulate(self.write("model.xml", text), settings,
                             *(arguments or ("--frames", 0)), **options)

    def refuse(self, text, *words):
        message = self.physsim("check", self.write("model.xml", text), status=2).stderr
        for word in words:
            self.assertIn(word, message)


class Urdf(ModelTest):
    def test_fixed_links_become_one_body_and_a_node(self):
        heavy = ROD.replace('<link name="tool"/>', f'<link name="tool">{INERTIAL}</link>')
        run = self.model(heavy, {"joints.rod_joint.start": 0.5})
        rod = run.header["scene"]["bodies"]["rod"]
        self.assertEqual(rod["mass"], 4)
        self.assert_near(rod["center_of_mass"], [0, 0, 1], 1e-12)
        self.assert_near(rod["inertia"][0][0], 0.4 + 4 * 0.25, 1e-9)
        self.assert_near(run.frame()["nodes"]["tool"]["world_position"],
                         [sin(0.5), 0, cos(0.5)], 1e-9)
        self.assertNotIn("warning", run.stderr)

    def test_a_free_base_falls(self):
        run = self.simulate(ARM, {"base": "free"}, "--duration", 0.5)
        self.assert_near(run.body("pedestal")["position"], [0, 0, -GRAVITY / 8], 1e-6)

    def test_it_is_turned_upright_in_an_include(self):
        self.write("rod.urdf", ROD)
        run = self.simulate({"world": {"frames": 0}, "include": [
            {"file": "rod.urdf", "prefix": "a_", "position": [1, 0, 0],
             "orientation": {"axis": [0, 0, 1], "angle": "90 deg"}}]})
        self.assert_near(run.frame()["nodes"]["a_tool"]["world_position"], [0, 0, 0], 1e-9)

    def test_a_scene_poses_it_by_a_keyframe(self):
        self.write("rod.urdf", ROD)
        scene = {"params": {"keyframe": "flat"}, "world": {"frames": 0, "up": "z"},
                 "include": [{"file": "rod.urdf", "prefix": "a_"}],
                 "keyframes": {"flat": {"joints": {"a_rod_joint": {"start": "pi / 2"}}}}}
        self.assert_near(self.simulate(scene).frame()["nodes"]["a_tool"]["world_position"],
                         [1, 0, 0], 1e-9)
        scene["include"][0]["prefix"] = "b_"
        self.assertIn("no joint named 'a_rod_joint'",
                      self.physsim("check", self.write("scene.yaml", scene), status=2).stderr)

    def test_effort_and_velocity_bound_motors(self):
        """3 N m turn 0.7 kg m^2, until it has 2 rad/s."""
        for key, value in (("joints.rod_joint.motor", {"speed": 50}),
                           ("joints.rod_joint.motor", {"position": 8}),
                           ("actuators", [{"joint": "rod_joint", "control": 50}])):
            with self.subTest(value):
                run = self.model(ROD, {"world.gravity": [0, 0, 0], key: value}, "--duration", 3)
                self.assert_near(run.joint("rod_joint", 0.3)["speed"], 0.3 * 3 / 0.7, 1e-3)
                self.assert_near(run.joint("rod_joint")["speed"], 2, 0.01)

    def test_they_outlast_a_checkpoint_on_a_joint_with_no_other_keys(self):
        wheel = ROD.replace("revolute", "continuous")
        settings = {"actuators": [{"joint": "rod_joint", "control": 50}]}
        self.model(wheel, settings, "--frames", 5, "--checkpoint", "state")
        self.assertEqual(self.model(wheel, settings, "--frames", 60, "--resume", "state").frame(),
                         self.model(wheel, settings, "--frames", 60).frame())

    def test_they_do_not_bound_a_fall(self):
        run = self.model(ROD, {"joints.rod_joint.start": 1}, "--duration", 0.5)
        self.assertGreater(run.joint("rod_joint")["speed"], 5)

    def test_a_mimic_joint_follows_with_its_offset(self):
        text = ARM.read_text().replace('joint="grip"',
                                       'joint="grip" multiplier="0.5" offset="0.01"')
        run = self.model(text, {"joints.grip.start": 0.02, "joints.grip.force": 1},
                         "--duration", 0.5)
        self.assert_near(run.joint("grip_right", 0)["position"], 0.02, 1e-8)
        self.assert_near(run.joint("grip")["position"], 0.045, 1e-3)
        self.assert_near(run.joint("grip_right")["position"], 0.0325, 1e-3)

    def test_a_pose_outside_the_limits_is_kept_and_then_left(self):
        run = self.model(ROD.replace('lower="-9"', 'lower="1"'), {"world.gravity": [0, 0, 0]},
                         "--duration", 1, "--strict")
        self.assertEqual(run.joint("rod_joint", 0)["position"], 0)
        self.assert_near(run.joint("rod_joint")["position"], 1, 0.01)

    def test_impossible_inertias_draw_warnings(self):
        run = self.model(ROD.replace('izz="0.01"', 'izz="1"'))
        self.assertIn("used as written", run.stderr)
        self.assertEqual(run.header["scene"]["bodies"]["rod"]["inertia"][2][2], 1)
        self.assertIn("are raised", self.model(ROD.replace('izz="0.01"', 'izz="-1"')).stderr)

    def test_packages_are_found_above_and_on_the_path(self):
        self.write("kit/meshes/corner.obj", CORNER)
        text = with_mesh("package://kit/meshes/corner.obj")
        self.physsim("check", self.write("kit/urdf/rod.urdf", text))
        self.write("far/away/tools/corner.obj", CORNER)
        path = self.write("rod.urdf", with_mesh("package://tools/corner.obj"))
        self.physsim("check", path, status=2, env={"ROS_PACKAGE_PATH": ""})
        self.physsim("check", path, env={"ROS_PACKAGE_PATH": f"none:{self.folder}/far/away"})

    def test_a_missing_mesh_is_an_error_only_if_it_collides(self):
        self.assertIn("visual mesh", self.model(with_mesh("gone.stl", "visual")).stderr)
        self.refuse(with_mesh("gone.stl"), "model.xml:5:", "gone.stl")

    def test_collada_keeps_its_unit_and_its_axes(self):
        self.write("part.dae", COLLADA)
        vertices = self.model(with_mesh("part.dae")).header["scene"]["meshes"][0]["vertices"]
        self.assert_near([max(v[k] for v in vertices) for k in range(3)], [1.1, 0.2, 0.3], 1e-6)

    def test_collada_with_broken_lists_is_refused(self):
        for right, wrong, cause in (("<p>0 2", "<p>0 x", "part.dae:9: <p> holds more than whole"),
                                    ('count="12"', 'count=""', "part.dae:4: <float_array>"),
                                    ("triangles", "polygons", "part.dae:8: the count of")):
            self.write("part.dae", COLLADA.replace(right, wrong))
            self.refuse(with_mesh("part.dae"), cause)

    def test_collada_may_have_two_cameras_of_one_name(self):
        cameras = """<library_cameras><camera id="c"><optics><technique_common><perspective>
<xfov>40</xfov></perspective></technique_common></optics></camera></library_cameras>"""
        node = '<node id="eye" name="eye"><instance_camera url="#c"/></node>'
        self.write("part.dae", COLLADA.replace("</asset>", "</asset>" + cameras).replace(
            "</visual_scene>", 2 * node + "</visual_scene>"))
        vertices = self.model(with_mesh("part.dae")).header["scene"]["meshes"][0]["vertices"]
        self.assert_near([max(v[k] for v in vertices) for k in range(3)], [1.1, 0.2, 0.3], 1e-6)

    def test_without_self_collision_links_meet_all_but_each_other(self):
        ball = '<collision><geometry><sphere radius="0.5"/></geometry></collision>'
        self.write("pair.urdf", '<robot name="pair"><link name="base"/>' + "".join(
            f"""<link name="{name}">{INERTIAL}{ball}</link><joint name="{name}" type="prismatic">
<parent link="base"/><child link="{name}"/><origin xyz="{x} 0 0"/><axis xyz="1 0 0"/></joint>"""
            for name, x in (("left", 0), ("right", 0.5))) + "</robot>")

        def run(meet):
            return self.simulate({
                "world": {"up": "z", "duration": 2},
                "include": [{"file": "pair.urdf", "prefix": prefix, "position": [x, 0, 0],
                             "params": {"self_collision": meet}}
                            for prefix, x in (("a_", 0), ("b_", 3))]},
                {"joints.a_right_joint.start_speed": 1})

        self.assertIn("set self_collision=false", run(True).stderr)
        apart = run(False)
        self.assertNotIn("warning", apart.stderr)
        # a_right hits b_left after 1.5 s, and they go on together at half the speed.
        self.assert_near([apart.joint(f"{name}_joint")["position"]
                          for name in ("a_left", "a_right", "b_left", "b_right")],
                         [0, 1.75, 0.25, 0], 0.01)

    def test_a_visual_gltf_brings_its_colour(self):
        data = base64.b64encode(struct.pack("<9f", 0, 0, 0, 1, 0, 0, 0, 2, 0)).decode()
        self.write("part.gltf", {
            "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "scene": 0,
            "nodes": [{"mesh": 0}],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]}],
            "materials": [{"pbrMetallicRoughness": {"baseColorFactor": [1, 0, 0, 1]}}],
            "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
            "bufferViews": [{"buffer": 0, "byteLength": 36}],
            "buffers": [{"byteLength": 36, "uri": f"data:application/octet-stream;base64,{data}"}]})
        run = self.model(with_mesh("part.gltf", "visual"), None, "--frames", 2)
        shape = run.header["scene"]["bodies"]["rod"]["shapes"][0]
        self.assertEqual((shape["type"], shape["color"]), ("mesh", "#ff0000"))

    def test_files_as_people_save_them(self):
        want = self.model(ROD).frames
        untidy = '\n <!-- a -- b -->\n<?xml version="1.0"?>' + ROD.replace('"2"', '" +2.0e0 "')
        for text in (untidy, ROD.replace("\n", "\r\n").encode("utf-16"),
                     ROD.replace('name="rod">\n', 'name="b\xe9ton">\n').encode("latin-1")):
            self.assertEqual(self.model(text).frames, want)


class Mjcf(ModelTest):
    def test_defaults_frames_and_orientations(self):
        self.write("parts/classes.xml", """<mujocoinclude><default><geom size="0.1 0.2"/>
            <default class="rod"><geom type="capsule" density="500"/></default></default>
            </mujocoinclude>""")
        run = self.model(mjcf("""<frame pos="1 0 0" euler="90 0 90" childclass="rod">
            <body name="a" pos="1 0 0"><freejoint/><geom size="0.3"/>
            <site name="tip" pos="0 0 1"/></body></frame>""",
                              '<include file="parts/classes.xml"/>'))
        self.assert_near(run.header["scene"]["bodies"]["a"]["mass"],
                         500 * pi * 0.09 * (0.4 + 0.4), 1e-8)
        self.assert_near(run.frame()["nodes"]["tip"]["world_position"], [1, -1, 1], 1e-9)

    def test_a_mesh_weighs_by_its_volume(self):
        self.write("meshes/corner.obj", CORNER)
        run = self.model(mjcf('<body name="a"><freejoint/><geom type="mesh" mesh="corner"/></body>',
                              '<compiler meshdir="meshes"/>'
                              '<asset><mesh file="corner.obj"/></asset>'))
        body = run.header["scene"]["bodies"]["a"]
        self.assert_near(body["mass"], 1000 / 6, 1e-8)
        self.assert_near(body["center_of_mass"], [0.25] * 3, 1e-9)
        self.assert_near(body["inertia"][0][:2], [1000 / 80, 1000 / 480], 1e-8)

    def test_several_joints_on_one_body_report_their_own_positions(self):
        run = self.model(mjcf("""<body name="a"><joint name="z" type="slide" ref="2"/>
            <joint name="turn" ref="30"/><geom size="0.1"/></body>"""), None, "--duration", 1)
        self.assert_near(run.joint("z")["position"], 2 - GRAVITY / 2, 1e-6)
        self.assert_near(run.joint("turn")["position"], radians(30), 1e-9)

    def test_a_keyframe_gives_positions_speeds_and_controls(self):
        text = mjcf("""<body name="a"><freejoint/><geom size="0.1"/>
            <body name="b" pos="1 0 0"><joint name="j"/><geom size="0.1"/>
            <body name="c" pos="1 0 0"><joint type="ball"/><geom size="0.1"/>
            <site name="tip" pos="1 0 0"/></body></body></body>""", f"""
            <actuator><motor name="m" joint="j"/></actuator>
            <keyframe><key name="k" qpos="0 0 5 1 0 0 1  {pi / 2}  1 0 -1 0"
                           qvel="7 0 0 0 0 1  2  0 0 0" ctrl="0.25"/></keyframe>""")
        run = self.model(text, {"keyframe": "k"})
        self.assert_near(run.frame()["nodes"]["tip"]["world_position"], [-1, 1, 6], 1e-8)
        self.assert_near(run.body("c")["velocity"], [7 - 1, -3, 0], 1e-8)
        self.assertEqual(run.frame()["actuators"]["m"]["control"], 0.25)
        done = self.physsim("check", "model.xml", "--set", "keyframe=home", status=2)
        self.assertIn("one of: none, k", done.stderr)

    def test_contype_pairs_and_exclusions(self):
        def ball(name, x, more=""):
            return (f'<body name="{name}" pos="{x} 0 0.1"><freejoint/>'
                    f'<geom name="{name}" size="0.1" {more}/></body>')
        run = self.model(mjcf(
            '<geom name="floor" type="plane" size="1 1 1"/>' + ball("plain", 0)
            + ball("one_way", 1, 'conaffinity="0"')
            + ball("other", 2, 'contype="2" conaffinity="2"')
            + ball("paired", 3, 'contype="0" conaffinity="0"') + ball("excluded", 4),
            '<contact><pair geom1="paired" geom2="floor"/>'
            '<exclude body1="world" body2="excluded"/></contact>'), None, "--duration", 0.3)
        self.assertEqual({name for name, body in run.frame()["bodies"].items()
                          if body["position"][2] > 0}, {"plain", "one_way", "paired"})

    def test_priority_and_condim_decide_the_friction(self):
        for box, floor, friction in (('friction="0.2"', "", 1),
                                     ('friction="0.2" priority="1"', "", 0.2),
                                     ('condim="1"', 'condim="1"', 0),
                                     ('condim="1"', 'friction="0.1"', 1)):
            with self.subTest(box=box, floor=floor):
                run = self.model(mjcf(
                    f'<geom type="plane" size="1 1 1" {floor}/><body name="a" pos="0 0 0.1">'
                    f'<freejoint/><geom type="box" size="1 1 0.1" {box}/></body>'),
                    {"bodies.a.velocity": [5, 0, 0]}, "--duration", 0.3)
                self.assert_near(run.body("a")["velocity"][0], 5 - friction * GRAVITY * 0.3, 0.02)

    def test_a_soft_contact_sinks_as_mujoco_documents(self):
        """By g (1 - d) T^2."""
        text = mjcf("""<geom type="plane" size="1 1 1"/><body name="a" pos="0 0 0.1">
            <freejoint/><geom size="0.1" priority="1" solref="0.1 1" solimp="0.9 0.9"/></body>""")
        run = self.model(text, None, "--duration", 1)
        self.assert_near(0.1 - run.body("a")["position"][2], GRAVITY * 0.1 * 0.01, 1e-4)

    def test_a_fluid_gives_a_terminal_speed(self):
        run = self.model(mjcf(
            '<body name="a"><freejoint/><geom type="box" size="0.5 0.25 0.1" mass="3"/></body>',
            '<option density="40" timestep="0.01"/>'),
            {"output.include": ["work"]}, "--duration", 3)
        self.assert_near(run.body("a")["velocity"][2], -sqrt(3 * GRAVITY / (40 * 0.5 / 2)), 1e-6)
        self.assert_near(run.frame()["energy"]["dissipated"], -run.frame()["energy"]["total"], 0.01)

    def test_equalities_hold(self):
        run = self.simulate(ROOT / "tests/fuzz/inputs/mjcf/equalities.xml", None, "--duration", 0.2)
        x, y = run.joint("x")["position"] - 0.3, run.joint("y")["position"] + 0.2
        self.assertGreater(abs(x), 0.1)
        self.assert_near(y, 0.5 * x + 0.4 * x**2 - 0.3 * x**3 + 0.2 * x**4, 1e-4)
        self.assert_near(2 * run.joint("z")["position"], -0.3 * run.joint("y2")["position"], 1e-3)
        self.assert_near(run.body("W")["position"], [0, 2, 0.8], 1e-4)

    def test_an_actuator_on_a_site_is_a_thruster(self):
        run = self.model(mjcf(
            '<body name="a"><freejoint/><geom size="0.5" mass="2"/>'
            '<site name="s" euler="0 90 0"/></body>',
            '<actuator><motor name="m" site="s" gear="0 0 3 0 0 0.1" ctrlrange="0 2"/></actuator>'),
            {"actuators.m.control": 5}, "--duration", 1)
        self.assert_near(run.body("a")["velocity"], [3, 0, -GRAVITY], 1e-6)
        self.assert_near(run.body("a")["angular_velocity"], [1, 0, 0], 1e-6)
        self.assert_near(run.frame()["actuators"]["m"]["force"], 2, 1e-9)

    def test_a_height_field_has_its_first_row_at_the_far_side(self):
        run = self.model(mjcf(
            '<geom type="hfield" hfield="h"/><site name="a" pos="1.5 0.5 9" zaxis="0 0 -1"/>',
            '<asset><hfield name="h" nrow="2" ncol="3" size="2 1 4 1" elevation="5 7 7 5 6 6"/>'
            '</asset><sensor><rangefinder name="range" site="a"/></sensor>'), None, "--frames", 1)
        self.assert_near(run.frame()["sensors"]["range"], 9 - 3.5, 1e-6)

    def test_a_base_on_joints_can_be_fixed_or_freed(self):
        text = mjcf("""<body name="a"><joint name="x" type="slide" axis="1 0 0"/><joint/>
            <geom size="0.1"/><body name="b"><joint name="j"/><geom size="0.1"/></body></body>""")
        for base, height in (("jointed", 0), ("fixed", 0), ("free", -GRAVITY / 200)):
            run = self.model(text, {"base": base}, "--duration", 0.1)
            self.assert_near(run.body("b")["position"][2], height, 1e-6)
            self.assertEqual("x" in run.frame()["joints"], base == "jointed")

    def test_a_damped_ball_joint_slows_a_tumble_evenly(self):
        run = self.model("""<mujoco><worldbody><body name="b"><joint type="ball" damping="1"/>
            <inertial pos="0 0 0" mass="1" diaginertia="2 2 2"/></body></worldbody>
            <keyframe><key name="k" qvel="1 5 2"/></keyframe></mujoco>""",
                         {"keyframe": "k", "output.every": 0}, "--duration", 2)
        self.assert_near(run.body("b")["angular_velocity"], [x * exp(-1) for x in (1, 5, 2)], 1e-4)

    def test_actuators_that_share_a_joint_s_bound_draw_a_warning(self):
        text = """<mujoco><worldbody><body><joint name="j" actuatorfrcrange="-1 1"/>
            <geom size="1"/></body></worldbody><actuator>{}</actuator></mujoco>"""
        for count in (1, 2):
            run = self.model(text.format('<motor joint="j"/>' * count))
            self.assertEqual("not their sum" in run.stderr, count == 2)

    def test_a_damping_ratio_of_one_does_not_overshoot(self):
        run = self.model(mjcf('<body><joint name="j" type="slide" axis="1 0 0" armature="1"/>'
                              '<geom size="0.1" mass="3"/></body>',
                              '<actuator><position joint="j" kp="100" dampratio="1"/></actuator>'),
                         {"actuators.actuator0.control": 1}, "--duration", 0.4)
        self.assert_near(run.joint("j")["position"], 1 - 3 * exp(-2), 1e-3)


class Importing(ModelTest):
    def test_the_written_scene_gives_the_same_frames(self):
        self.write("kit/corner.obj", CORNER)
        (self.folder / "out").mkdir()
        for path, settings in ((QUADRUPED, {"keyframe": "stand", "base": "fixed"}),
                               (ARM, {"joints.elbow.start": 1}),
                               (self.write("kit/rod.urdf", with_mesh("corner.obj")), None)):
            with self.subTest(path.name):
                self.physsim("import", path, "-o", "out/scene.yaml")
                runs = [self.simulate(each, settings, "--frames", 20)
                        for each in (path, self.folder / "out/scene.yaml")]
                self.assertEqual(runs[0].frames, runs[1].frames)
        self.assertIn("../kit/corner.obj", (self.folder / "out/scene.yaml").read_text())

    def test_it_does_not_overwrite_the_model(self):
        self.physsim("import", self.write("rod.urdf", ROD), "-o", "rod.urdf", status=2)

    def test_gltf_has_a_primitive_for_each_colour(self):
        self.physsim("run", ARM, "--frames", 1, "-o", "arm.jsonl")
        self.physsim("export", "arm.jsonl", "-o", "arm.glb")
        data = (self.folder / "arm.glb").read_bytes()
        meshes = json.loads(data[20:20 + struct.unpack_from("<I", data, 12)[0]])["meshes"]
        self.assertEqual(max(len(mesh["primitives"]) for mesh in meshes), 2)


class BadModels(ModelTest):
    def test_faults_name_the_line_and_the_element(self):
        self.refuse(ROD.replace('child link="rod"', 'child link="rood"'), "model.xml:7:", "<child>",
                    "did you mean 'rod'")
        self.refuse(ROD.replace('value="2"', 'value="2,5"'), "model.xml:3:", "<mass>", "2,5")
        self.refuse(ROD.replace("</collision>", ""), "model.xml:5:", "<collision> of line 5")
        self.refuse(ROD.replace("<link", "<xacro:macro/><link", 1), "-o model.urdf", ":2:")
        self.refuse(ROD.replace('parent link="base"', 'parent link="tool"'), "circle")
        self.refuse(mjcf('<body><geom class="x"/></body>'), "model.xml:2:", "no default class")
        self.refuse("<sdf/>", "SDFormat")

    def test_a_fault_in_an_included_file_names_that(self):
        self.write("part.xml", '<mujoco>\n\n<body pos="1 2"/></mujoco>')
        self.refuse(mjcf('<include file="part.xml"/>'), "part.xml:3:", "takes 3 numbers")

    def test_what_is_not_supported_is_refused_unless_lenient(self):
        text = mjcf('<body><freejoint/><geom size="1"/><composite type="cable"/></body>')
        self.refuse(text, "model.xml:2:", "<composite>", "--lenient")
        self.assertIn("it is skipped", self.model(text, None, "--frames", 0, "--lenient").stderr)
        self.physsim("sweep", "model.xml", "--lenient", "--set", "world.frames=1",
                     "--vary", "base=free,fixed", "-o", "cases")
        self.physsim("import", "model.xml", "--lenient")

    def test_nothing_grows_without_bound(self):
        entities = "".join(f'<!ENTITY e{k + 1} "{f"&e{k};" * 10}">' for k in range(12))
        self.refuse(f'<!DOCTYPE r [<!ENTITY e0 "x">{entities}]><robot name="&e12;"/>', "entities")
        self.write("part.txt", "<link name='a'/>")
        self.refuse('<!DOCTYPE r [<!ENTITY e SYSTEM "part.txt">]><robot>&e;</robot>', "external")
        self.refuse(mjcf('<include file="model.xml"/>'), "circle")
        self.refuse(mjcf("<body>" * 600 + "</body>" * 600), "limit of 500")
        self.refuse(mjcf('<replicate count="9999">' * 3 + "<light/>" + "</replicate>" * 3), "limit")
        for k in range(12):
            self.write(f"{k}.xml", "<mujoco>" + f'<include file="{k + 1}.xml"/>' * 9 + "</mujoco>")
        self.write("12.xml", "<mujoco/>")
        self.refuse(mjcf('<include file="0.xml"/>'), "1000 includes")
