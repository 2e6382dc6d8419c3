// The parts of the workbench that the browser fills itself: trail, options, Undo and the message.
import { addressOf, dayText, field, make, nameOf, part } from "./dom.js";

/** @import { Query, View } from "./types.d.ts" */
/** @typedef {{query: Query, status: string}} Visit */

const TRAIL_SHOWN = 3;
const MESSAGE_MS = 6000;

let fading = 0;

/**
 * Shows a message about the last action, in place of any other.
 * @param {string} text
 * @param {"saving" | "saved" | "hint"} kind
 */
export function say(text, kind = "hint") {
  const message = Object.assign(part("message"), { textContent: text, className: kind });
  clearTimeout(fading);
  if (kind !== "saving") fading = window.setTimeout(() => message.replaceChildren(), MESSAGE_MS);
}

/** @param {Visit} visit */
function trailRow({ query, status }) {
  const properties = { className: `review-item ${status}`, href: addressOf(query) };
  const date = make("span", {}, dayText(query.start, true));
  const row = make("a", properties, make("b", {}, query.user), date);
  row.dataset.opensCycle = "";
  return row;
}

/**
 * Lists the last cycles that she came through, and then this one.
 * @param {Visit[]} trail
 * @param {View} view
 */
export function paintTrail(trail, view) {
  const others = new Map(trail.map((visit) => [nameOf(visit), visit]));
  others.delete(nameOf(view));
  const rows = [...others.values()].slice(-TRAIL_SHOWN).map(trailRow);
  if (view.cycle) {
    rows.push(Object.assign(trailRow({ query: view.query, status: "" }), { ariaCurrent: "true" }));
  }
  part("trail").replaceChildren(...rows);
}

/** Returns the fields of the filter. */
function filterFields() {
  return /** @type {HTMLInputElement[]} */ ([...part("filters").querySelectorAll("[name]")]);
}

/** Returns the filter as its fields show it. */
export function filterShown() {
  const filled = filterFields().filter(({ value }) => value.trim());
  return Object.fromEntries(filled.map(({ name, value, dataset }) => {
    return [name, dataset.scale ? String(Number(value) / Number(dataset.scale)) : value];
  }));
}

/** @param {Query} query */
function paintFilter(query) {
  const fields = filterFields();
  for (const each of fields.filter((each) => each !== document.activeElement)) {
    const [value = "", scale] = [query[each.name], each.dataset.scale];
    each.value = value && scale ? String(Math.round(Number(value) * Number(scale))) : value;
  }
  const count = fields.filter(({ name }) => query[name]).length;
  Object.assign(part("filter-count"), { textContent: count, hidden: !count });
}

/**
 * Sets each control to what the view's address says.
 * @param {View} view
 * @param {number} folded how many lanes are left out
 */
export function paintOptions({ query, undo }, folded) {
  paintFilter(query);
  field("span").value = String(Number(query.span ?? field("span").dataset.usual));
  part("unit").textContent = `°${query.unit ?? "C"}`;
  part("forecasts").ariaPressed = String(!query.forecasts);
  part("replay").classList.toggle("off", Boolean(query.forecasts));
  part("fold").children[0].textContent = query.lanes ? "Fold lanes" : `${folded} more lanes`;
  if (!part("undo")) return; // a viewer has none
  const label = undo ? `Undo: ${undo.label}` : "Nothing to undo";
  Object.assign(part("undo"), { title: label, disabled: !undo });
  part("undo").children[0].textContent = label;
}
