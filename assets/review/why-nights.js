// The nights that a model read, and its fitted level or cover line, laid over the curve.
import { clamp, part } from "./dom.js";

/** @import { CycleChart } from "./chart.js" */
/** @import { Why } from "./types.d.ts" */

const MIDDLE_OF_THE_NIGHT = 3 / 24; // of a day, as in dashboard/figures/temperature.py
const PX = { dot: 4.5, target: 10 };

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {(Node | string)[]} children
 */
function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, `${value}`);
  element.append(...children);
  return element;
}

/**
 * Paints them anew.
 * @param {CycleChart} chart
 * @param {Why | null} why
 * @param {number[]} without the days whose nights she has left out
 */
export function paintNights(chart, why, without) {
  if (!why?.nights.length || !chart.shown) return part("why-nights").replaceChildren();
  const { left, right, curveTop, curveBottom } = chart.shown.frame;
  const [width, height] = [right - left, curveBottom - curveTop];
  const [first, last] = chart.range;
  const [low, high] = chart.shown.drawing.layout.yaxis.range;

  /** @param {number} day */
  const x = (day) => (width * (chart.msOf(day + MIDDLE_OF_THE_NIGHT) - first)) / (last - first);
  /** @param {number} value */
  const y = (value) => clamp((height * (high - value)) / (high - low), PX.dot, height - PX.dot);

  const lines = /** @type {const} */ (["fitted", "cover"]).map((name) => {
    const points = why[name].map(([day, value]) => `${x(day)},${y(value)}`).join(" ");
    return svg("polyline", { class: name, points });
  });
  const nights = why.nights.map(({ day, value, weight, title }) => {
    const isWithheld = without.includes(day);
    const look = isWithheld ? "withheld" : weight ? "read" : "left-out";
    return svg(
      "g",
      { class: look, transform: `translate(${x(day)} ${y(value)})`, "data-night": day },
      svg("title", {}, `${title}. Click to ${isWithheld ? "put it back" : "do without it"}.`),
      svg("circle", { class: "target", r: PX.target }),
      look === "read"
        ? svg("circle", { r: PX.dot, "fill-opacity": weight })
        : svg("path", { d: "M-4-4 4 4M-4 4 4-4" }),
    );
  });
  const veil = svg("rect", { width, height });
  const style = `margin: ${curveTop}px 0 0 ${left}px`;
  part("why-nights").replaceChildren(
    svg("svg", { width, height, style }, veil, ...lines, ...nights),
  );
}
