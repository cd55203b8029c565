# Sweeping solvers stretch this chain like rubber. The direct solver does not.
# To see the difference:  --set solver.type=iterative
name: heavy_chain
description: A chain of 100 links swings a load of 1000 times a link's mass.

params: {links: 100, pitch: 0.1, link_mass: 0.1, mass_ratio: 1000}
world: {duration: 5}
solver: {type: direct}

bodies:
  - repeat: {i: links}
    name: link$(i)
    position: [pitch * (i + 0.5), 0, 0]
    shape: {type: box, size: [pitch, 0.02, 0.02]}
    mass: link_mass
    collision: false
  - name: load
    position: [pitch * links + 0.25, 0, 0]
    shape: {type: sphere, radius: 0.25}
    mass: link_mass * mass_ratio
    collision: false

joints:
  - {name: pin_top, type: ball, bodies: [world, link0], anchor: [0, 0, 0]}
  - repeat: {i: links - 1}
    name: pin$(i)
    type: ball
    bodies: [link$(i), link$(i + 1)]
    anchor: [pitch * (i + 1), 0, 0]
  - {name: pin_load, type: ball, bodies: [link$(links - 1), load], anchor: [pitch * links, 0, 0]}

metrics:
  stretch: {value: 'sum_of("pin*", self.error) / (pitch * links)', reduce: max, expect: {max: 1e-4}}
  peak_tension: {value: length(pin_top.force), reduce: max}

test: {every: 0}
