// A double click does its work once, although the next cycle may be there before its second half.
import { hit } from "./dom.js";

export const DOUBLE_CLICK_MS = 600; // a little over the 500 ms that systems allow by default
const DOUBLE_CLICK_PX = 8;

/**
 * Drops a click that soon follows one on a control, whatever now lies under the pointer.
 * @param {string} controls a selector
 * @param {AbortSignal} signal
 */
export function dropSecondClicks(controls, signal) {
  /** @type {MouseEvent | null} */
  let first = null;

  /** @param {MouseEvent} click */
  function check(click) {
    if (!click.detail) return; // made by a key
    const isSoon = first && click.timeStamp - first.timeStamp < DOUBLE_CLICK_MS;
    const isNear = first && Math.hypot(click.x - first.x, click.y - first.y) < DOUBLE_CLICK_PX;
    // The system counts clicks by the person's own setting, which may be slower.
    if (isNear && (isSoon || click.detail === 2)) {
      click.preventDefault();
      click.stopImmediatePropagation();
      hit(click, controls)?.blur();
    } else first = hit(click, controls) ? click : null;
  }

  window.addEventListener("click", check, { capture: true, signal });
  window.addEventListener("input", () => (first = null), { signal });
}
