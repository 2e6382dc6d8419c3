// The one adapter to Plotly. It reads no private name: it tells Plotly where the axes lie, in
// pixels, and relies on that. tests/browser/test_review_chart.py holds Plotly to this contract.

/** @import { Drawing, Frame, Goal, Span } from "./types.d.ts" */

/**
 * Reads a time from a date axis, which Plotly rewrites as text once she has zoomed.
 * @param {number | string} value
 */
function milliseconds(value) {
  if (typeof value === "number") return value;
  const [date, time = "00:00"] = value.split(" ");
  return Date.parse(`${date}T${time}Z`);
}

/** One element that Plotly draws in. */
export class Plot {
  /** @type {HTMLDivElement & {on?: Function, layout?: {xaxis: {range: (number | string)[]}}}} */
  element = document.createElement("div");

  /**
   * @param {object} config Plotly's
   * @param {(range: Span) => void} zoomed is told when she drags or scrolls the time axis
   */
  constructor(config, zoomed) {
    this.config = config;
    this.zoomed = zoomed;
  }

  /**
   * Draws a chart. Plotly measures text, so the element must be in the document.
   * @param {Drawing} drawing
   * @param {Frame} frame
   * @param {Goal} goal
   * @param {Span | null} zoom
   */
  draw({ data, layout }, frame, goal, zoom) {
    const { width, height, left, right, curveTop, curveBottom, lanesTop, lanesBottom } = frame;
    const share = (/** @type {number} */ y) => (lanesBottom - y) / (lanesBottom - curveTop);
    const reach = [...layout.xaxis.range, ...(zoom ?? [])]; // a zoom may stick out of a moved cycle
    const placed = {
      ...layout,
      width,
      height,
      margin: {
        l: left,
        r: width - right,
        t: curveTop,
        b: height - lanesBottom,
        autoexpand: false,
      },
      xaxis: {
        ...layout.xaxis,
        range: [...(zoom ?? layout.xaxis.range)],
        minallowed: Math.min(...reach),
        maxallowed: Math.max(...reach),
      },
      yaxis: { ...layout.yaxis, domain: [share(curveBottom), 1] },
      yaxis2: { ...layout.yaxis2, domain: [0, share(lanesTop)] },
    };
    const isNew = !this.element.on;
    const traces = data.filter((trace) => !trace.meta || trace.meta === goal);
    Plotly.react(this.element, traces, placed, this.config);
    if (isNew) this.element.on?.("plotly_relayout", () => this.zoomed(this.range()));
  }

  /** Returns the times at the two ends of the axis. */
  range() {
    return /** @type {Span} */ (this.element.layout?.xaxis.range.map(milliseconds));
  }

  /** Frees what Plotly holds for the element. */
  dispose() {
    Plotly.purge(this.element);
  }
}
