"""The direct solver's check of each answer, and what it does when one fails.

Each safeguard of the solver has a test that fails without it: here, in test_direct.py, in
test_random_scenes.py, or in tests/solver/direct/test_safeguards.c.
"""
import math

from harness import GRAVITY, SCENES, ProgramTest

STATS = {"output.include": ["stats"]}

GEARS = """
params: {m: 0.002, brake: 10}
world: {duration: 0.6}
solver: {type: direct}
materials: {steel: {density: 7850, friction: 0}}
bodies:
  - {name: pinion, material: steel, shape: {type: gear, teeth: 20, radius: 10 * m, thickness: 0.02}}
  - {name: wheel, material: steel, shape: {type: gear, teeth: 40, radius: 20 * m, thickness: 0.02},
     position: [30 * m, 0, 0], orientation: {euler: [0, 0, pi + pi / 40]}}
joints:
  - {name: drive, type: hinge, bodies: [world, pinion], axis: [0, 0, 1],
     motor: {speed: "min(1, 2 * t)"}}
  - {type: hinge, bodies: [world, wheel], axis: [0, 0, 1], friction: brake}
"""

SKIDDING_ROD = """
params: {angle: 1, grip: 5}
world: {duration: 0.05, timestep: 1 / 2400}
solver: {type: direct}
materials: {rough: {friction: grip}}
bodies:
  - {type: static, shape: {type: plane}, material: rough}
  - {name: rod, position: [0, 0.5 * sin(angle) + 0.005, 0], velocity: [-5, 0, 0], material: rough,
     orientation: {euler: [0, 0, angle - pi / 2]}, shape: {type: capsule, radius: 0.005, length: 1}}
"""

BRAKED_CHAIN = """
world: {duration: 1}
solver: {type: direct}
bodies:
  - {repeat: {i: 20}, name: link$(i), position: [0.1 + 0.2 * i, 0, 0], mass: 1 + 30 * (i == 19),
     shape: {type: box, size: [0.2, 0.03, 0.03]}, collision: false}
joints:
  - {type: hinge, bodies: [world, link0], anchor: [0, 0, 0], axis: [0, 0, 1]}
  - {repeat: {i: 19}, type: hinge, bodies: [link$(i), link$(i + 1)], anchor: [0.2 * i + 0.2, 0, 0],
     axis: [0, 0, 1], friction: 20, limits: [-0.2, 0.2]}
"""

SLACK_BEADS = """
world: {duration: 1.5}
solver: {type: direct}
bodies:
  - {repeat: {i: 30}, name: bead$(i), position: [0.05 + 0.05 * (i % 2), -0.03 - 0.03 * i, 0],
     mass: "if(i == 29, 200, 0.002)"}
joints:
  - {type: distance, bodies: [world, bead0]}
  - {repeat: {i: 29}, type: distance, bodies: [bead$(i), bead$(i + 1)]}
"""

LEVEL_BEADS = """
world: {duration: 3}
solver: {type: direct, substeps: 1}
bodies:
  - {repeat: {i: 40}, name: bead$(i), position: [0.1 + 0.1 * i, 0, 0],
     mass: "if(i == 39, 500, 0.005)"}
joints:
  - {type: distance, bodies: [world, bead0]}
  - {repeat: {i: 39}, type: distance, bodies: [bead$(i), bead$(i + 1)]}
"""

BEADS_OVER_A_BAR = """
params: {offset: 0.013}
world: {duration: 1.8}
output: {bodies: [bead0, bead40]}
solver: {type: direct}
bodies:
  - {type: static, position: [offset, 0, 0], orientation: {euler: [pi / 2, 0, 0]},
     shape: {type: capsule, radius: 0.1, length: 2}}
  - {repeat: {i: 41}, name: bead$(i), position: [0.05 * i - 1, 0.15, 0], lock: [rx, ry, rz],
     mass: "if(i % 40 == 0, 3000, 0.002)", shape: {type: sphere, radius: 0.01},
     collision: {ignore: [bead*]}}
joints: [{repeat: {i: 40}, type: distance, bodies: [bead$(i), bead$(i + 1)]}]
"""

FLAT_NET = """
params: {n: 7}
world: {duration: 2}
solver: {type: direct}
bodies:
  - {repeat: {k: n + 1, i: n + 1}, if: i % n != 0 or k % n != 0, name: knot$(i)_$(k),
     position: [0.25 * i, 0, 0.25 * k], mass: "if(2 * i == n + 1 and i == k, 50, 0.05)"}
  - {repeat: {k: 2, i: 2}, name: knot$(n * i)_$(n * k), type: static,
     position: [0.25 * n * i, 0, 0.25 * n * k]}
joints:
  - {repeat: {k: n + 1, i: n}, type: distance, bodies: [knot$(i)_$(k), knot$(i + 1)_$(k)]}
  - {repeat: {k: n, i: n + 1}, type: distance, bodies: [knot$(i)_$(k), knot$(i)_$(k + 1)]}
"""

QUARRELLING_MOTORS = """
world: {duration: 1}
solver: {type: direct}
bodies:
  - {name: rotor, mass: 1000, inertia: [1000, 1000, 1000]}
  - {name: hook, mass: 0.1, position: [0, -1, 0]}
  - {name: load, mass: 1000, position: [0, -2, 0]}
joints:
  - {repeat: {i: 2}, name: motor$(i), type: hinge, bodies: [world, rotor], axis: [0, 1, 0],
     motor: {speed: "if(t < 0.3, 50 * i, 0)"}}
  - {name: upper, type: distance, bodies: [rotor, hook]}
  - {name: lower, type: distance, bodies: [hook, load]}
forces: [{body: rotor, torque: [0, 1e5, 0]}]
"""

# For 0.1 s a ram that nothing can stop drags the hook down against its wire, and then it returns.
DRAGGED_HOOK = """
world: {duration: 2}
solver: {type: direct}
bodies:
  - {name: ram, mass: 1, position: [0, -2, 0], inertia: [1, 1, 1]}
  - {name: hook, mass: 0.1, position: [0, -1, 0]}
  - {name: load, mass: 1000, position: [0, -3, 0]}
joints:
  - {type: slider, bodies: [world, ram], axis: [0, 1, 0],
     motor: {speed: "if(t < 0.1, -5, if(t < 0.2, 5, 0))"}}
  - {name: wire, type: distance, bodies: [world, hook], limits: [0, 1]}
  - {type: distance, bodies: [hook, ram], limits: [0, 1]}
  - {type: distance, bodies: [hook, load], limits: [0, 2]}
"""

# A hinged pair with a stop and a brake falls on the ground. All lengths are in units of s.
FALLING_PAIR = """
params: {s: 1}
world: {duration: 0.5, gravity: [0, -10 * s, 0]}
solver: {type: direct, blocks: {contact: {slop: 0.001 * s},
                                hinge: {slop: 1e-5 * s}}}
bodies:
  - {type: static, shape: {type: plane}}
  - {repeat: {i: 2}, name: part$(i), position: [1.2 * s * i, 0.25 * s, 0], mass: 1 + 999 * i,
     velocity: [2 * s, 2 * s * (1 - i), 0], shape: {type: box, size: [s, 0.5 * s, s]}}
joints:
  - {name: knee, type: hinge, bodies: [part0, part1], anchor: [0.6 * s, 0.25 * s, 0],
     axis: [0, 0, 1], limits: [-0.2, 0.2], friction: 0.1 * s * s}
"""


def codes(run):
    return {warning["code"] for warning in run.end.get("warnings", [])}


def widest_gap(run):
    return max(joint["error"] for frame in run.frames for joint in frame["joints"].values())


def gain(run):
    return max(run.energies()) - run.energies()[0]


def total(run, field, start=0):
    return sum(frame["stats"]["direct"][field] for frame in run.frames[1:] if frame["time"] > start)


class TheCheck(ProgramTest):
    def test_a_brake_keeps_within_its_bound_so_gears_carry_the_right_torque(self):
        for brake in (10, 20):
            run = self.simulate(GEARS, {"brake": brake})
            torques = [frame["joints"]["drive"]["motor_force"] for frame in run.frames[1:]]
            self.assert_near(max(torques), brake / 2, 0.05 * brake)
            self.assert_near(min(torques[6:]), brake / 2, 0.05 * brake)

    def test_a_skidding_rod_stops_by_an_impact_and_gains_no_energy(self):
        # Painleve's paradox: no finite force at the foot fits both the floor and the friction.
        for angle, grip in ((0.85, 5.3), (1.05, 5), (1.27, 4.8)):
            with self.subTest(angle=angle):
                run = self.simulate(SKIDDING_ROD, {"angle": angle, "grip": grip}, "--strict")
                self.assertLess(gain(run), 1e-4 * run.energies()[0])
                self.assertLess(run.energies()[-1], 0.8 * run.energies()[0])

    def test_a_slow_press_is_a_contradiction_too(self):
        run = self.simulate("""
world: {duration: 0.1}
solver: {type: direct}
bodies:
  - {type: static, shape: {type: plane}}
  - {name: box, position: [0, 0.5, 0], shape: {type: box, size: [1, 1, 1]}}
  - {type: kinematic, position: [0, 1.5, 0], velocity: [0, -0.002, 0],
     shape: {type: box, size: [3, 1, 3]}}
""")
        self.assertIn("contradiction", codes(run))

    def test_a_body_that_overlaps_a_narrow_wedge_is_not_thrown_along_it(self):
        """The two planes leave it room only 0.84 m away."""
        run = self.simulate("""
            world: {gravity: [0, 0, 0], duration: 0.05}
            solver: {type: direct}
            bodies:
              - repeat: {i: 2}
                type: static
                position: [0, 0.036 * i - 0.018, 0]
                shape: {type: plane, normal: [0.002, 1 - 2 * i, 0]}
              - {name: ball, shape: {type: sphere, radius: 0.02}}""")
        self.assert_near(run.body("ball")["position"], [0, 0, 0], 0.05)

    def test_a_redundant_loop_carries_only_the_forces_that_move_it(self):
        run = self.simulate(SCENES / "bricard.yaml", {"output.every": 1}, "--frames", 300,
                            status=None)
        self.assertLess(max(joint["peak_force"] for frame in run.frames[1:]
                            for joint in frame["joints"].values()), 5 * GRAVITY)

    def test_many_brakes_and_stops_settle_on_an_answer(self):
        run = self.simulate(BRAKED_CHAIN, STATS)
        self.assertEqual(total(run, "fallbacks"), 0)
        self.assertLess(widest_gap(run), 1e-6)

    def test_the_size_of_the_scene_changes_neither_the_motion_nor_its_accuracy(self):
        want = self.simulate(FALLING_PAIR).body("part0")["position"]
        for size in (1e-4, 100):
            with self.subTest(size=size):
                run = self.simulate(FALLING_PAIR, {"s": size, **STATS})
                self.assert_near([x / size for x in run.body("part0")["position"]], want, 1e-3)
                self.assertLess(widest_gap(run), 1e-6 * size)
                self.assertEqual(total(run, "fallbacks"), 0)


class GivingWay(ProgramTest):
    def test_beads_that_snap_taut_neither_stretch_nor_gain_energy(self):
        run = self.simulate(SLACK_BEADS)
        self.assertLess(widest_gap(run), 1e-5)
        self.assertLess(gain(run), 1)

    def test_softness_that_did_not_help_is_taken_back(self):
        run = self.simulate(LEVEL_BEADS, STATS)
        self.assertGreater(total(run, "fallbacks"), 0)
        self.assertLess(run.energies()[0] - run.energies()[-1], 0.01 * 500 * GRAVITY * 4)

    def test_inertia_that_slows_a_sling_is_reported(self):
        sling = """
world: {duration: 0.2, gravity: [0, 0, 0]}
solver: {type: direct}
bodies: [{name: stone, position: [0.2, 0, 0], velocity: [0, 100, 0], mass: 1}]
joints: [{type: distance, bodies: [world, stone]}]
"""
        self.assertIn("softened", codes(self.simulate(sling)))
        run = self.simulate(sling, {"solver.substeps": 32}, "--strict")
        self.assert_near(math.hypot(*run.body("stone")["velocity"]), 100, 1e-3)

    def test_heavy_beads_that_fall_over_a_bar_gain_no_energy(self):
        run = self.simulate(BEADS_OVER_A_BAR)
        self.assertLess(gain(run), 0.01 * 6000 * GRAVITY)
        self.assertNotIn("contradiction", codes(run))
        self.assertLess(widest_gap(run), 1e-4)

    def test_those_beads_seldom_open_wherever_the_bar_is_and_never_in_silence(self):
        # The snap is chaotic, and at about one offset in ten the island must give way by more.
        runs = [self.simulate(BEADS_OVER_A_BAR, {"offset": offset})
                for offset in (0.002, 0.005, 0.008, 0.014)]
        opened = [run for run in runs if not widest_gap(run) < 1e-4 or "overlap" in codes(run)]
        self.assertLessEqual(len(opened), 1)
        for run in opened:
            self.assertIn("softened", codes(run))

    def test_a_flat_net_yields_a_little_and_comes_to_rest(self):
        run = self.simulate(FLAT_NET, STATS)
        self.assertIn("softened", codes(run))
        self.assertLess(widest_gap(run), 1e-4)
        self.assertLess(gain(run), 0.1)
        self.assertLess(total(run, "iterations"), 4 * 4 * len(run.frames))

    def test_a_wide_net_gets_the_inertia_that_its_tension_asks_for_at_once(self):
        run = self.simulate(FLAT_NET, {"n": 15, "solver.substeps": 1, "output.bodies": [], **STATS},
                            "--frames", 40)
        self.assertLess(total(run, "iterations"), 7 * 40)

    def test_a_contradiction_softens_its_culprits_alone_and_only_while_it_lasts(self):
        run = self.simulate(QUARRELLING_MOTORS, STATS)
        self.assertIn("contradiction", codes(run))
        for name in ("upper", "lower"):
            self.assertLess(max(frame["joints"][name]["error"] for frame in run.frames), 1e-6)
        # Rigid, they would fight with 1e12 times what it takes to stop the rotor in a substep.
        self.assertLess(abs(run.joint("motor0", 0.2)["motor_force"]), 1e4 * 1000 * 25 * 240)
        self.assert_near(run.joint("motor0")["speed"], 0, 1e-6)

    def test_a_stretched_joint_does_not_fling_its_load_as_it_closes(self):
        run = self.simulate(DRAGGED_HOOK)
        self.assertIn("contradiction", codes(run))
        self.assertLess(gain(run), 100)
        self.assertLess(run.joint("wire", 0.8)["error"], 1e-4)


class TheBudget(ProgramTest):
    """Iterative contacts on directly jointed bodies."""

    SLEDGES = """
params: {gradient: 0.29}
world: {duration: 1, gravity: [10 * gradient, -10, 0]}
output: {include: [stats]}
materials: {wood: {friction: 0.3}}
bodies:
  - {type: static, shape: {type: plane}, material: wood}
  - {repeat: {i: 8}, name: sledge$(i), position: [0.5 * i, 0.05, 0], mass: 1 + 99 * (i % 3 == 0),
     shape: {type: box, size: [0.4, 0.1, 0.3]}, material: wood}
joints:
  - {repeat: {i: 7}, type: hinge, bodies: [sledge$(i), sledge$(i + 1)], axis: [0, 0, 1],
     anchor: [0.5 * i + 0.25, 0.05, 0], solver_type: direct}
"""

    def test_friction_still_holds_just_inside_the_cone_and_slides_just_outside(self):
        self.assert_near(self.simulate(self.SLEDGES).body("sledge0")["position"][0], 0, 1e-5)
        run = self.simulate(self.SLEDGES, {"gradient": 0.32})
        self.assert_near(run.body("sledge0")["velocity"][0], 0.2, 1e-3)

    def test_a_chain_that_falls_in_a_heap_stays_closed_within_its_budget(self):
        run = self.simulate("""
world: {duration: 1}
output: {include: [stats]}
bodies:
  - {type: static, shape: {type: plane}}
  - {repeat: {i: 20}, name: link$(i), mass: 0.2, shape: {type: capsule, radius: 0.02, length: 0.04},
     position: [0.002 * sin(i * i), 0.06 + 0.08 * i, 0.002 * cos(i * i)]}
joints:
  - {repeat: {i: 19}, type: ball, bodies: [link$(i), link$(i + 1)], solver_type: direct,
     anchor: [0, 0.1 + 0.08 * i, 0]}
""")
        self.assertLess(widest_gap(run), 2e-5)
        self.assertLess(gain(run), 0.01)
        substeps = 4 * (len(run.frames) - 1)
        self.assertLess(total(run, "factorizations"), 3.5 * substeps)
        self.assertLess(total(run, "iterations"), 16 * substeps)

    def test_motors_with_force_to_spare_keep_their_speeds_through_a_fall(self):
        run = self.simulate("""
world: {duration: 0.6}
bodies:
  - {type: static, shape: {type: plane}}
  - {repeat: {i: 12}, name: link$(i), position: [0, 0.3 + 0.08 * i, 0], velocity: [0.3 * i, -1, 0],
     mass: 0.2 + 5 * (i % 4 == 0), shape: {type: capsule, radius: 0.02, length: 0.04}}
joints:
  - {repeat: {i: 11}, type: hinge, bodies: [link$(i), link$(i + 1)], solver_type: direct,
     anchor: [0, 0.34 + 0.08 * i, 0], axis: [0, 0, 1], motor: {speed: 0.3, max_torque: 1e4}}
""")
        for frame in run.frames[1:]:
            for joint in frame["joints"].values():
                self.assert_near(joint["speed"], 0.3, 1e-4)

    def test_a_joint_closes_again_when_one_of_its_bodies_is_held_back_from_a_wall(self):
        run = self.simulate("""
world: {duration: 0.1, gravity: [0, 0, 0]}
solver: {substeps: 1}
bodies:
  - {position: [-0.21, 0, 0], velocity: [10, 0, 0], mass: 100, shape: {type: sphere, radius: 0.1}}
  - {name: struck, mass: 1, shape: {type: sphere, radius: 0.1}}
  - {name: carried, position: [0.5, 0, 0], mass: 1, shape: {type: sphere, radius: 0.1}}
  - {type: static, position: [0.71, 0, 0], shape: {type: box, size: [0.02, 1, 1]}}
joints: [{type: ball, bodies: [struck, carried], solver_type: direct}]
""")
        self.assertLess(widest_gap(run), 1e-4)
        self.assertLess(run.body("carried")["position"][0], 0.602)


class LightLoads(ProgramTest):
    """Their contacts with a directly jointed body are left to the sweeps."""

    SCALE = """
params: {n: 3}
world: {duration: 1}
output: {include: [stats], bodies: [tray]}
bodies:
  - {name: tray, shape: {type: box, size: [6, 0.2, 6]}, mass: 20}
  - {repeat: {i: n, k: n}, position: [0.6 * i - 2, 0.21, 0.6 * k - 2], mass: 2,
     shape: {type: box, size: [0.2, 0.2, 0.2]}}
joints:
  - {name: scale, type: slider, bodies: [world, tray], axis: [0, 1, 0], solver_type: direct,
     spring: {stiffness: 1e5, damping: 6000}}
"""

    def test_one_that_is_lifted_out_of_its_bearer_opens_no_joint_and_sets_nothing_moving(self):
        run = self.simulate("""
world: {duration: 0.2, gravity: [0, 0, 0]}
bodies:
  - {name: tray, shape: {type: box, size: [1, 0.2, 1]}, mass: 20}
  - {position: [0, 0.15, 0], mass: 2, shape: {type: box, size: [0.2, 0.2, 0.2]}}
joints: [{type: ball, bodies: [world, tray], solver_type: direct}]
""")
        self.assertLess(widest_gap(run), 1e-6)
        self.assertLess(gain(run), 1e-6)

    def test_they_weigh_in_full_and_are_bridges_only_when_they_are_many(self):
        for side, are_bridges in ((3, False), (7, True)):
            with self.subTest(side=side):
                run = self.simulate(self.SCALE, {"n": side})
                weight = (20 + 2 * side * side) * GRAVITY
                self.assert_near(run.joint("scale")["position"], -weight / 1e5, 1e-6)
                self.assertLess(widest_gap(run), 1e-6)
                self.assertEqual(total(run, "coupling_iterations") > 0, are_bridges)

    def test_one_that_is_squeezed_between_two_bearers_feels_them_both(self):
        run = self.simulate("""
world: {duration: 0.5}
bodies:
  - {name: part, shape: {type: box, size: [0.04, 0.04, 0.04]}, mass: 0.01}
  - {repeat: {s: 2}, name: jaw$(s), position: [0.06 * s - 0.03, 0, 0], mass: 10,
     shape: {type: box, size: [0.02, 0.2, 0.2]}}
joints:
  - {repeat: {s: 2}, type: slider, bodies: [world, jaw$(s)], axis: [1 - 2 * s, 0, 0],
     motor: {speed: 1, max_force: 500}, solver_type: direct}
""")
        self.assert_near(run.body("part")["position"], [0, 0, 0], 1e-5)
        self.assert_near(run.body("jaw1")["position"][0], 0.03, 1e-4)
