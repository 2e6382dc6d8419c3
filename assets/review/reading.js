// A blind reader's workbench. As in the reviewer's, one request is in flight at a time, and the
// cycle that comes next is drawn ahead.
import { listenToChart, paintChoice } from "./chart-controls.js";
import { CycleChart } from "./chart.js";
import { dayKeys, rememberUnit } from "./commands.js";
import { field, hit, part } from "./dom.js";
import { say } from "./panes.js";

/** @import { ShownCycle } from "./types.d.ts" */
/**
 * @typedef {object} ReadingView As in dashboard/pages/rounds/reading.py.
 * @property {{round: string, number: number, unit: string, span: number}} place
 * @property {Record<string, string>} html
 * @property {ShownCycle | null} cycle
 * @property {number | null} day
 * @property {number} previous
 * @property {number} next
 * @property {number} following
 * @property {number} last_answered
 */

const MIN_LOOK_MS = 500; // an answer sooner than this after the last is a double press

/**
 * @param {HTMLElement} root
 * @param {{frame: string, config: object, view: ReadingView}} opening
 * @param {AbortSignal} signal
 */
export function mount(root, { frame, config, view }, signal) {
  root.innerHTML = frame;
  const whole = /** @type {HTMLElement} */ (root.firstElementChild);
  /** @type {CycleChart} */
  const chart = new CycleChart(config, () => paintChoice(chart), signal);
  let answeredAt = -Infinity;

  /** @param {CycleChart["inHand"]} inHand */
  function paint(inHand) {
    const { place, html, cycle, day } = view;
    for (const [name, markup] of Object.entries(html)) part(name).innerHTML = markup;
    whole.classList.toggle("vacant", !cycle);
    part("undo").toggleAttribute("disabled", !view.last_answered);
    part("unit").textContent = `°${place.unit}`;
    field("span").value = String(place.span);
    cyclescope.setAddress(place.number ? `/reading?cycle=${place.number}` : "/reading");
    const drawing = cycle && (cycle.chart.drawing ?? inHand.get(cycle.chart.key));
    if (!cycle || !drawing) return;
    chart.show(cycle, drawing, { stays: false, isUnfolded: false });
    if (day) chart.choose(day);
    drawAhead();
  }

  async function drawAhead() {
    const asked = view;
    if (!asked.following) return;
    const request = { ...asked.place, number: asked.following, in_hand: [...chart.inHand.keys()] };
    /** @type {ReadingView | undefined} */
    const ahead = await cyclescope.post("/reading/look", request, { quiet: true });
    const drawn = ahead?.cycle?.chart;
    if (drawn?.drawing && asked === view && !whole.ariaBusy && !signal.aborted) {
      chart.prepare(drawn.key, drawn.drawing);
    }
  }

  /**
   * @param {"look" | "answer"} route
   * @param {object} changes to the place in view
   * @param {string} saved what to say once the server has answered
   */
  async function send(route, changes, saved = "") {
    if (whole.ariaBusy) return;
    whole.ariaBusy = "true";
    const { inHand } = chart;
    const request = { ...view.place, ...changes, in_hand: [...inHand.keys()] };
    /** @type {ReadingView | undefined} */
    const reply = await cyclescope.post(`/reading/${route}`, request);
    whole.ariaBusy = null;
    if (!reply || signal.aborted) return;
    view = reply;
    if (saved) answeredAt = performance.now();
    cyclescope.clearAlarm();
    paint(inHand);
    say(saved, "saved");
  }

  /**
   * @param {{kind: string, day?: number}} answer
   * @param {string} words
   */
  function give(answer, words) {
    const hasLooked = answer.day || performance.now() - answeredAt > MIN_LOOK_MS;
    if (!view.cycle || !hasLooked) return;
    send("answer", { answer }, `Saved. Cycle ${view.place.number}: ${words}.`);
  }

  /** @type {Record<string, (data: DOMStringMap) => unknown>} */
  const commands = {
    ovulation() {
      const { day, cycle } = chart;
      if (!day || day < 1 || day > cycle.days) return say("Choose a day inside the cycle first.");
      give({ kind: "ovulation", day }, `day ${day}`);
    },
    anovulatory: () => give({ kind: "anovulatory" }, "anovulatory"),
    cannotTell: () => give({ kind: "cannot_tell" }, "cannot tell"),
    undo: () => send("answer", { number: view.last_answered, answer: null }, "Taken back."),
    previous: () => view.previous && send("look", { number: view.previous }),
    next: () => send("look", { number: view.next }),
    open: ({ number }) => send("look", { number }),
    unzoom: () => chart.zoomBy(Infinity),
    switchUnit() {
      const unit = view.place.unit === "F" ? "C" : "F";
      rememberUnit(unit);
      send("look", { unit });
    },
  };

  cyclescope.dropSecondClicks("#review [data-do]", signal);
  listenToChart(chart, () => {}, signal);

  root.addEventListener("click", (event) => {
    const button = hit(event, "[data-do]");
    if (!button) return;
    event.preventDefault();
    if (event.detail) button.blur(); // so that Enter answers
    commands[button.dataset.do ?? ""](button.dataset);
  }, { signal });

  field("span").addEventListener("change", () => {
    if (field("span").reportValidity()) send("look", { span: field("span").value || undefined });
  }, { signal });

  const keys = dayKeys(chart);
  document.addEventListener("keydown", (event) => {
    const isShortcut = event.metaKey || event.ctrlKey !== event.altKey;
    if (isShortcut || hit(event, "input") || document.querySelector('[role="dialog"]')) return;
    if (event.key === "Enter" && hit(event, "a, button")) return;
    const key = event.key === "Enter" ? "o" : event.key;
    const button = root.querySelector(`[data-key="${CSS.escape(key)}"]`);
    if (button instanceof HTMLElement) {
      if (!event.repeat) button.click();
    } else if (view.cycle && key in keys) keys[key](event);
    else return;
    event.preventDefault();
  }, { signal });

  paint(new Map());
}
