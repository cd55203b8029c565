const PALETTE = [
  "#3f7fd6",
  "#ec8a33",
  "#3fa86b",
  "#d9534f",
  "#8d6ad1",
  "#25a9b8",
  "#dcb52c",
  "#d66aa8",
  "#8a9a3b",
  "#a8714d",
];

const speller = /** @type {CanvasRenderingContext2D} */ (
  document.createElement("canvas").getContext("2d")
);

export const COLORS = {
  sky: "#e9eef4",
  ground: "#d3d9e0",
  fixed: "#9aa5b1",
  joint: "#39434e",
  asleep: "#5d6f94",
  unowned: "#b9bfc7",
  sensor: "#25b88a",
  selected: "#ffd84a",
  other: "#e0218a",
  iterative: "#e8501e",
  direct: "#7a2fd6",
  axes: ["#d9534f", "#3fa86b", "#3f7fd6"],
};

/** @param {number} index */
export function paletteColor(index) {
  return PALETTE[index % PALETTE.length];
}

/** A CSS colour in the linear space that lighting works in. @param {string} style */
export function linearColor(style) {
  return new THREE.Color(style).convertSRGBToLinear();
}

/** @param {string | undefined} stated a CSS colour @param {string} otherwise */
export function sceneColor(stated, otherwise) {
  // A canvas spells any colour as #rrggbb, and ignores what is none.
  speller.fillStyle = otherwise;
  speller.fillStyle = stated ?? otherwise;
  return linearColor(speller.fillStyle.startsWith("#") ? speller.fillStyle : otherwise);
}
