// The tour of the workbench. It takes neither the focus nor any key but its own, so that someone
// who ignores it works exactly as without it.
import { part } from "./dom.js";

/** @import { Commands } from "./commands.js" */

/**
 * Returns the tour's commands, and opens it if the account has never been shown it.
 * @param {boolean} isDue
 * @param {AbortSignal} signal
 * @returns {Commands}
 */
export function tourCommands(isDue, signal) {
  const steps = [...part("tour").querySelectorAll("[data-about]")];
  const closed = steps.length;
  let shown = closed;

  /** @param {number} wanted */
  function show(wanted) {
    shown = wanted;
    part("tour").hidden = shown === closed;
    part("tour-count").textContent = `Tour · ${shown + 1} of ${steps.length}`;
    part("tour-next").children[0].textContent = shown === closed - 1 ? "Done" : "Next";
    steps.forEach((step, index) => {
      step.toggleAttribute("hidden", index !== shown);
      part(step.getAttribute("data-about") ?? "").classList.toggle("toured", index === shown);
    });
    part("tour").scrollIntoView({ block: "nearest" });
  }

  document.addEventListener("keydown", ({ key }) => {
    if (key === "Escape" && shown !== closed) show(closed);
  }, { signal });
  if (isDue) {
    show(0);
    cyclescope.post("/review/toured", {}, { quiet: true });
  }
  return {
    startTour: () => show(0),
    stepTour: () => show(shown === closed ? 0 : shown + 1),
    endTour: () => show(closed),
  };
}
