// What lies over the plot: captions, lanes' words, the legend, and the replay of one morning. It is
// plain HTML, so it moves without a redraw, and replay asks the server nothing.
import { make } from "./dom.js";
import { placeCaptions, placeGlyphs } from "./spacing.js";

/** @import { Drawing, Frame, Lane } from "./types.d.ts" */
/** @import { CycleChart } from "./chart.js" */
/** @import { Figure } from "./figure.js" */
/** @typedef {Pick<CycleChart, "range" | "zoom" | "morning" | "goal" | "pixelAt">} Sight */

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
 * @param {Sight} sight
 * @param {Drawing} drawing
 * @param {Frame} frame
 */
function captions(sight, drawing, frame) {
  const [first, last] = sight.range;
  const inView = drawing.captions.filter(({ at_ms }) => at_ms < last);
  const shown = sight.zoom ? inView.filter(({ at_ms }) => at_ms >= first) : inView;
  return placeCaptions(shown, sight.pixelAt, frame.width).map(({ caption, row, left }) => {
    const top = frame.curveTop - (row + 1) * CAPTION_ROW_PX;
    const element = box("lane-caption", { left, top }, caption.text);
    element.style.color = caption.colour;
    return element;
  });
}

/**
 * @param {Sight} sight
 * @param {Lane} lane
 * @param {number} top
 */
function glyphs(sight, lane, top) {
  const [first, last] = sight.range;
  const shown = lane.glyphs.filter(({ at_ms }) => at_ms >= first && at_ms <= last);
  const { pixelAt } = sight;
  const placed = placeGlyphs(shown, pixelAt, [pixelAt(first), pixelAt(last)]);
  return placed.map(({ glyph, middle, text }) => {
    const element = box("lane-glyph", { left: middle, top }, text);
    element.style.color = glyph.colour;
    if (glyph.title) element.title = glyph.title;
    return element;
  });
}

/**
 * @param {Sight} sight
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
 * @param {Sight} sight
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
 * Paints a figure's words anew.
 * @param {Figure} figure
 * @param {Sight} sight
 * @param {Drawing} drawing
 * @param {Frame} frame
 */
export function paintOverlay(figure, sight, drawing, frame) {
  const lanes = drawing.lanes.flatMap((lane, row) => {
    const top = middleOf(frame, row);
    return [words(sight, lane, top, frame.laneHeight), ...glyphs(sight, lane, top)];
  });
  figure.lanes.replaceChildren(...captions(sight, drawing, frame), ...lanes);
  figure.legend.replaceChildren(...legend(sight, drawing));
}

/**
 * Veils what was not yet known on the morning, and draws where each model then put ovulation.
 * @param {CycleChart} chart
 * @param {Drawing} drawing
 * @param {Frame} frame
 */
export function replayed({ morning, pixelOf }, { lanes }, frame) {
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
