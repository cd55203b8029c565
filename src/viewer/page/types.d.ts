// What the page reads: the parts of a trajectory, and what src/viewer/*.c adds to them.

type Numbers = number[];

interface Surface {
  vertices: Numbers[];
  triangles: Numbers[];
}

interface Shape {
  type: string;
  position?: Numbers;
  orientation?: Numbers;
  sensor?: boolean;
  radius?: number;
  length?: number;
  size?: Numbers;
  normal?: Numbers;
  mesh?: number;
  /** What `mesh` stands for; the page fills it in. */
  surface?: Surface;
}

interface BodyDescription {
  type?: string;
  mass?: number;
  color?: string;
  position?: Numbers;
  orientation?: Numbers;
  shapes?: Shape[];
}

interface JointDescription {
  type: string;
  bodies?: string[];
  solver_type?: string;
  local_anchors?: Numbers[];
  local_axes?: Numbers[];
  ground_anchors?: Numbers[];
}

interface WheelDescription {
  body: string;
  point: Numbers;
  down: Numbers;
  forward: Numbers;
  radius: number;
  length: number;
}

interface DeformableDescription {
  type: string;
  radius?: number;
  color?: string;
}

interface SceneDescription {
  bodies?: Record<string, BodyDescription>;
  joints?: Record<string, JointDescription>;
  wheels?: Record<string, WheelDescription>;
  deformables?: Record<string, DeformableDescription>;
  meshes?: Surface[];
  nodes?: Record<string, { parent?: string }>;
}

interface RunEvent {
  type: string;
  time: number;
  name?: string;
  bodies?: string[];
  body?: BodyDescription;
  joint?: JointDescription;
  wheel?: WheelDescription;
  deformable?: DeformableDescription;
  meshes?: Surface[];
}

/** A rope's or cloth's connections from `frame` on. */
interface Topology {
  frame: number;
  name: string;
  links?: (Numbers | null)[];
  triangles?: (Numbers | null)[];
}

/** The parts of a frame that are not columns of numbers. */
interface FrameExtras {
  /** Point and force, three numbers each, then 1 if the direct solver has it. */
  contacts?: Numbers[];
  islands?: { bodies?: string[]; joints?: string[] }[] | null;
  owners?: Record<string, string | null> | null;
}

interface RunOutline {
  header: { name?: string; description?: string; scene?: SceneDescription };
  end: { status?: string; metrics?: Record<string, number | null> } | null;
  frames: Numbers;
  times: Numbers;
  /** Each field's parent, key and column (-1 for a group). The root, number 0, is left out. */
  fields: [number, string, number][];
  /** Each column's origin and step; see recording_pack.c. */
  scales: Numbers;
  /** Each with the frame that reports it. */
  events: [number, RunEvent][];
  topologies: Topology[];
  frames_read: number;
  events_read: number;
  stride: number;
  coarse: boolean;
}

interface Comparison {
  labels: string[];
  first: { time: number; name: string; text: string } | null;
  /** Pairs of a time and the largest distance between the two runs then. */
  gaps: Numbers[];
}

interface SweepTable {
  name: string;
  /** `case`, the varied paths, `status`, the metrics. */
  columns: string[];
  varied: number;
  /** The missing ones too. */
  cases: number;
  rows: string[][];
}
