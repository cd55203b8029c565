# Repetition, materials and contacts.
name: stack
description: A heavy ball bowls over a pyramid of wooden crates.

params: {rows: 6, speed: 9}
world: {duration: 4}

materials:
  wood: {density: 500, friction: 0.6}
  steel: {density: 7800, friction: 0.3}

bodies:
  - {name: ground, type: static, shape: {type: plane}}

  # `repeat` nests its counters, and $(...) puts a value into text.
  - repeat: {row: rows, column: rows - row}
    name: crate$(row)_$(column)
    position: [0.42 * (column - (rows - 1 - row) / 2), 0.2 + 0.4 * row, 0]
    shape: {type: box, size: [0.4, 0.4, 0.4]}
    material: wood

  - name: ball
    position: [0.1, 0.3, 8]
    velocity: [0, 0, -speed]
    shape: {type: sphere, radius: 0.3}
    material: steel

metrics:
  height_before: {value: 'max_of("crate*", self.position.y)', to: 0.5, expect: {value: 0.4 * rows - 0.2, tolerance: 0.01}}
  height_after: {value: 'max_of("crate*", self.position.y)', expect: {max: 0.4 * rows - 0.5}}

test: {every: 0}
