// What lies over the plot: captions, lanes' words, the legend, and the replay of one morning. It is
// plain HTML, so it moves without a redraw, and replay asks the server nothing.
import { make, part } from "./dom.js";
import { placeCaptions, placeGlyphs } from "./spacing.js";

/** @import { Drawing, Frame, Lane } from "./types.d.ts" */
/** @import { CycleChart } from "./chart.js" */

const CAPTION_ROW_PX = 13;
const NOON = 0.5;

/**
 * @param {string} className
 * @param {Record<string, number>} place pixels, by CSS property
 * @param {(Node | string)[]} children
 */
function box(className, place, ...children) {
  const element = make("div", { className }, ...children);
  for (const [side, pixels] of Object.entries(place)) {
    element.style.setProperty(side, `${pixels}px`);
  }
  return element;
}

/**
 * @param {Frame} frame
 * @param {number} row
 */
const middleOf = (frame, row) => frame.lanesTop + (row + 0.5) * frame.laneHeight;

/**
 * @param {CycleChart} chart
 * @param {Drawing} drawing
 * @param {Frame} frame
 */
function captions(chart, drawing, frame) {
  const [first, last] = chart.range;
  const inView = drawing.captions.filter(({ at_ms }) => at_ms < last);
  const shown = chart.zoom ? inView.filter(({ at_ms }) => at_ms >= first) : inView;
  return placeCaptions(shown, chart.pixelAt, frame.width).map(({ caption, row, left }) => {
    const top = frame.curveTop - (row + 1) * CAPTION_ROW_PX;
    const element = box("lane-caption", { left, top }, caption.text);
    element.style.color = caption.colour;
    return element;
  });
}

/**
 * @param {CycleChart} chart
 * @param {Lane} lane
 * @param {number} top
 */
function glyphs(chart, lane, top) {
  const [first, last] = chart.range;
  const shown = lane.glyphs.filter(({ at_ms }) => at_ms >= first && at_ms <= last);
  const { pixelAt } = chart;
  const placed = placeGlyphs(shown, pixelAt, [pixelAt(first), pixelAt(last)]);
  return placed.map(({ glyph, middle, text }) => {
    const element = box("lane-glyph", { left: middle, top }, text);
    element.style.color = glyph.colour;
    if (glyph.title) element.title = glyph.title;
    return element;
  });
}

/**
 * @param {CycleChart} chart
 * @param {Lane} lane
 * @param {number} middle
 * @param {number} height
 */
function words({ morning, goal }, lane, middle, height) {
  const replayed = morning ? lane.mornings[morning - 1] : undefined;
  const [strong, rest] = (replayed ?? lane).says[goal] ?? ["", ""];
  const says = box("lane-says", {}, make("b", {}, strong), ` ${rest}`);
  says.classList.toggle("replayed", Boolean(replayed));
  const className = lane.starts_group ? "lane starts-group" : "lane";
  const row = box(
    className,
    { top: middle - height / 2, height },
    box("lane-name", {}, lane.name),
    says,
  );
  if (lane.explains) row.dataset.lane = lane.explains;
  return row;
}

/**
 * Veils what was not yet known on the morning, and draws where each model then put ovulation.
 * @param {CycleChart} chart
 * @param {Drawing} drawing
 * @param {Frame} frame
 */
function replay({ morning, pixelOf }, { lanes }, frame) {
  const firstRow = lanes.findIndex((lane) => lane.mornings.length);
  if (!morning || firstRow < 0) return [];
  /** @type {(day: number, top: number, bottom: number) => HTMLElement} */
  const veil = (day, top, bottom) => {
    const left = pixelOf(day);
    return box("lane-veil", { left, width: frame.right - left, top, height: bottom - top });
  };
  const parts = [
    veil(morning + NOON, frame.curveTop, frame.curveBottom),
    veil(morning + 1, frame.lanesTop + firstRow * frame.laneHeight, frame.lanesBottom),
  ];
  lanes.forEach((lane, row) => {
    const said = lane.mornings[morning - 1];
    if (!said?.day) return;
    const [top, left] = [middleOf(frame, row), pixelOf(said.low)];
    parts.push(box("lane-interval", { top, left, width: pixelOf(said.high + 1) - left }));
    parts.push(box("lane-ovulation", { top, left: pixelOf(said.day + NOON) }));
  });
  return parts;
}

/**
 * @param {CycleChart} chart
 * @param {Drawing} drawing
 */
function legend({ goal }, drawing) {
  const shown = drawing.legend.filter((item) => !item.goal || item.goal === goal);
  return shown.map(({ swatch, colour, text }) => {
    const sample = make("i", { className: swatch });
    // The dark theme repaints whole colours only, so a tint's opacity is set apart.
    const [, channels, opacity = ""] = colour.match(/^rgba\((.*),(.*)\)$/) ?? [];
    Object.assign(sample.style, { color: channels ? `rgb(${channels})` : colour, opacity });
    return make("li", {}, sample, text);
  });
}

/**
 * Paints all of it anew.
 * @param {CycleChart} chart
 * @param {Drawing} drawing
 * @param {Frame} frame
 */
export function paintOverlay(chart, drawing, frame) {
  const lanes = drawing.lanes.flatMap((lane, row) => {
    const top = middleOf(frame, row);
    return [words(chart, lane, top, frame.laneHeight), ...glyphs(chart, lane, top)];
  });
  const above = captions(chart, drawing, frame);
  part("lanes").replaceChildren(...replay(chart, drawing, frame), ...above, ...lanes);
  part("legend").replaceChildren(...legend(chart, drawing));
}
