// Keeps the words over a chart apart, at any width and zoom.

/** @import { Caption, Glyph } from "./types.d.ts" */

const CAPTION_ROWS = 2;
const CAPTION_GAP_PX = 9;
const GLYPH_GAP_PX = 3;

const pen = /** @type {CanvasRenderingContext2D} */ (
  document.createElement("canvas").getContext("2d")
);
pen.font = `11px ${getComputedStyle(document.body).fontFamily}`; // as .review-lanes in review-chart.css

/** @param {string} text */
const widthOf = (text) => pen.measureText(text).width;

/**
 * Gives each caption the row in which it stands nearest to its time. Row 0 is next to the curve.
 * @param {Caption[]} captions
 * @param {(ms: number) => number} pixelOf
 * @param {number} end the pixel that no caption may pass
 */
export function placeCaptions(captions, pixelOf, end) {
  const freeFrom = Array.from({ length: CAPTION_ROWS }, () => 0);
  const placed = [];
  for (const caption of captions.toSorted((one, other) => one.at_ms - other.at_ms)) {
    const lefts = freeFrom.map((free) => Math.max(free, pixelOf(caption.at_ms)));
    const left = Math.min(...lefts);
    const row = lefts.indexOf(left);
    const right = left + widthOf(caption.text);
    if (right > end) continue;
    freeFrom[row] = right + CAPTION_GAP_PX;
    placed.push({ caption, row, left });
  }
  return placed;
}

/**
 * Gives each glyph of a lane the longest form that its neighbours leave room for.
 * @param {Glyph[]} glyphs
 * @param {(ms: number) => number} pixelOf
 * @param {[number, number]} edges the pixels at the lane's two ends
 */
export function placeGlyphs(glyphs, pixelOf, edges) {
  const placed = glyphs
    .map((glyph) => ({ glyph, middle: pixelOf(glyph.at_ms), text: glyph.forms[0] }))
    .toSorted((one, other) => one.middle - other.middle);
  const mostForms = Math.max(0, ...glyphs.map(({ forms }) => forms.length));
  for (let form = 1; form < mostForms; form++) {
    placed.forEach((each, index) => {
      const longer = each.glyph.forms[form] ?? each.text;
      const hasRoom = [placed[index - 1], placed[index + 1]].every((other) => {
        if (!other) return true;
        const needed = (widthOf(longer) + widthOf(other.text)) / 2 + GLYPH_GAP_PX;
        return Math.abs(other.middle - each.middle) >= needed;
      });
      const isInside = edges.every((edge) => Math.abs(edge - each.middle) >= widthOf(longer) / 2);
      if (hasRoom && isInside) each.text = longer;
    });
  }
  return placed;
}
