// What the server sends, as in dashboard/pages/review/messages.py and figures/chart_parts.py.

export type Query = Record<string, string>;
export type Goal = "avoid" | "conceive";
/** In bold, then plain. */
export type Words = [string, string];
/** Two times, in milliseconds since 1970. */
export type Span = [number, number];

export interface Caption {
  at_ms: number;
  text: string;
  colour: string;
}

export interface Glyph {
  at_ms: number;
  forms: string[];
  title: string;
  colour: string;
}

export interface Morning {
  says: Record<Goal, Words>;
  day: number;
  low: number;
  high: number;
}

export interface Lane {
  name: string;
  says: Partial<Record<Goal, Words>>;
  glyphs: Glyph[];
  mornings: Morning[];
  starts_group: boolean;
  explains: string;
}

export interface LegendItem {
  swatch: string;
  colour: string;
  text: string;
  goal: Goal | null;
}

export interface Drawing {
  data: { meta?: Goal }[];
  layout: { xaxis: { range: Span }; yaxis: { range: Span }; yaxis2: object };
  captions: Caption[];
  lanes: Lane[];
  legend: LegendItem[];
  folded: number;
}

export interface Chart {
  key: string;
  drawing: Drawing | null;
}

export interface ShownCycle {
  start: string;
  days: number;
  open: boolean;
  status: string;
  chart: Chart;
  seen: Record<string, string>;
}

export interface Outcome {
  saved: string;
  stays: boolean;
  took_reason: boolean;
  left_as: string | null;
}

export interface View {
  query: Query;
  html: Record<string, string>;
  cycle: ShownCycle | null;
  undo: { step: number; label: string } | null;
  outcome: Outcome | null;
  conflict: string;
}

export interface Following {
  query: Query;
  state: string;
}

export interface Ahead {
  html: Record<string, string>;
  following: Following | null;
  chart: Chart | null;
}

export interface Why {
  html: string;
  nights: { day: number; value: number; weight: number; title: string }[];
  /** Each line is points of a cycle day and a value. */
  fitted: [number, number][];
  cover: [number, number][];
}

export interface Opening {
  frame: string;
  config: object;
  is_tour_due: boolean;
  view: View;
}

export interface SheetView {
  query: Query;
  following: Query;
  html: string;
  conflict: string;
}

/** Where the parts of a chart lie, in pixels from its top left corner. */
export interface Frame {
  width: number;
  height: number;
  left: number;
  right: number;
  curveTop: number;
  curveBottom: number;
  lanesTop: number;
  laneHeight: number;
  lanesBottom: number;
}
