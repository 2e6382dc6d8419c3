// The contact sheet in the browser.
import { hit } from "./dom.js";

/** @import { SheetView } from "./types.d.ts" */

const MIN_LOOK_MS = 600; // an Enter sooner than this after the last sheet is a double press

/**
 * @param {HTMLElement} root
 * @param {SheetView} view
 * @param {AbortSignal} signal
 */
export function mount(root, view, signal) {
  let answeredAt = -Infinity;
  /** @type {Promise<unknown>} Ticks reach the server in order, and before any approval. */
  let ticking = Promise.resolve();

  const ticked = () => [...root.querySelectorAll("input")].filter((box) => box.checked);

  function countTicked() {
    const button = root.querySelector("#sheet-approve");
    if (!button) return;
    const count = ticked().length;
    button.toggleAttribute("disabled", !count);
    button.children[0].textContent = `Approve ${count} ${count === 1 ? "cycle" : "cycles"}`;
  }

  function paint() {
    root.innerHTML = view.html;
    cyclescope.setAddress(`/review/sheet?${new URLSearchParams(view.query)}`);
    countTicked();
  }

  /**
   * @param {string} path
   * @param {object} request
   */
  async function send(path, request) {
    if (root.ariaBusy) return;
    root.ariaBusy = "true";
    root.querySelector("[role=status]")?.remove();
    await ticking;
    /** @type {SheetView | undefined} */
    const answer = await cyclescope.post(path, request);
    root.ariaBusy = null;
    if (!answer || signal.aborted) return;
    view = answer;
    answeredAt = performance.now();
    paint();
    if (view.conflict) cyclescope.alarm(view.conflict);
    else cyclescope.clearAlarm();
  }

  function approve() {
    const tiles = ticked().map((box) => ({ ...box.dataset, was_unticked: !box.defaultChecked }));
    send("/review/sheet/approve", { query: view.query, following: view.following, tiles });
  }

  cyclescope.dropSecondClicks("#sheet :is(button, .button)", signal);

  root.addEventListener("click", (event) => {
    const button = hit(event, "[data-do]");
    if (button?.dataset.do === "approve") approve();
    if (button?.dataset.do === "undo") send("/review/sheet/undo", { step: button.dataset.step });
  }, { signal });

  root.addEventListener("change", ({ target }) => {
    if (!(target instanceof HTMLInputElement)) return;
    const tick = { ...target.dataset, ticked: target.checked };
    ticking = ticking.then(() => cyclescope.post("/review/sheet/tick", tick));
    target.closest(".sheet-tile")?.querySelector("i")?.remove();
    countTicked();
  }, { signal });

  document.addEventListener("keydown", (event) => {
    if (event.repeat || event.ctrlKey || event.metaKey) return;
    const hasLooked = event.timeStamp - answeredAt > MIN_LOOK_MS;
    const approves = event.key === "Enter" && hasLooked && !hit(event, "a, button");
    const command = approves ? "approve" : event.key === "u" && "undo";
    const button = command && root.querySelector(`[data-do=${command}]`);
    if (button instanceof HTMLElement) button.click();
  }, { signal });

  paint();
}
