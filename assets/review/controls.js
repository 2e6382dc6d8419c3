// Mounts the workbench, and turns clicks and keys into its commands until the page is left.
import { listenToChart } from "./chart-controls.js";
import { chartKeys, decidingCommands, lookingCommands } from "./commands.js";
import { field, hit, part } from "./dom.js";
import { filterShown, say } from "./panes.js";
import { tourCommands } from "./tour.js";
import { Workbench } from "./workbench.js";

/** @import { Commands } from "./commands.js" */
/** @import { Opening, Query } from "./types.d.ts" */

const REPEATING_KEYS = ["j", "k"]; // a key that decides does nothing more when it is held

/**
 * @param {HTMLElement} root
 * @param {Opening} opening
 * @param {AbortSignal} signal
 */
export function mount(root, opening, signal) {
  const address = new URL(location.href);
  const workbench = new Workbench(root, opening, signal);
  const looking = lookingCommands(workbench);
  const touring = tourCommands(opening.is_tour_due, signal);
  const commands = { ...decidingCommands(workbench), ...looking.commands, ...touring };
  const { dateOf } = workbench.chart;
  /** @type {(from: number, to: number) => void} */
  const moveStart = (from, to) => {
    workbench.decide({
      do: "decide",
      action: "move_start",
      date: dateOf(from),
      new_date: dateOf(to),
    });
  };

  cyclescope.dropSecondClicks("#review :is(button, [data-opens-cycle])", signal);
  listenToClicks(workbench, commands);
  listenToKeys(workbench);
  listenToOptions(workbench, looking.amend, looking.filterBy);
  listenToChart(workbench.chart, moveStart, signal);
  if (workbench.draft) listenToDisturbance(workbench);
  listenToExplanation(workbench);
  if (workbench.view.cycle) {
    if (address.hash) resumeReplay(workbench, address);
    showKnownDay(workbench, address);
  }
  // Back and Forward within one cycle change only the fragment, and draw no page.
  window.addEventListener("hashchange", ({ newURL }) => {
    if (workbench.view.cycle) resumeReplay(workbench, new URL(newURL));
  }, { signal });
  window.addEventListener("cyclescope:job-finished", ({ detail }) => {
    // A cycle on the screen is left as it is: a decision on it is refused if it has changed.
    if (detail.kind === "analysis" && !workbench.view.query.user) commands.first({});
  }, { signal });
}

/**
 * @param {Workbench} workbench
 * @param {Commands} commands
 */
function listenToClicks(workbench, commands) {
  workbench.root.addEventListener("click", (event) => {
    if (event.detail) hit(event, "button, a, summary")?.blur(); // so that Enter approves
    const button = hit(event, "[data-do]");
    if (button) commands[button.dataset.do ?? ""](button.dataset);
    const link = hit(event, "[data-opens-cycle]");
    if (link instanceof HTMLAnchorElement && !event.ctrlKey && !event.metaKey) {
      event.preventDefault();
      workbench.look("here", () => Object.fromEntries(new URL(link.href).searchParams));
    }
  }, { signal: workbench.signal });
}

/** @param {Workbench} workbench */
function listenToKeys(workbench) {
  const keys = chartKeys(workbench);
  document.addEventListener("keydown", (event) => {
    const { key } = event;
    const isShortcut = event.metaKey || event.ctrlKey !== event.altKey; // both at once is AltGr
    if (isShortcut || document.querySelector('dialog[open], [role="dialog"]')) return;
    const typingIn = hit(event, "textarea, select, input:not([type=range])");
    if (typingIn) return keyInField(workbench, typingIn, event);
    if (key === "Enter" && hit(event, "a, button, summary")) return;
    if (key.startsWith("Arrow") && hit(event, "input")) return;
    const button = workbench.root.querySelector(`[data-key="${CSS.escape(key)}"]`);
    if (button instanceof HTMLElement) {
      if (!event.repeat || REPEATING_KEYS.includes(key)) button.click();
    } else if (workbench.view.cycle && key in keys) keys[key](event);
    else return;
    event.preventDefault();
  }, { signal: workbench.signal });
}

/**
 * Enter and Escape leave a field. Enter in the note's box also saves the note or question.
 * @param {Workbench} workbench
 * @param {HTMLElement} typingIn
 * @param {KeyboardEvent} event
 */
function keyInField(workbench, typingIn, event) {
  const isEnter = event.key === "Enter" && !event.shiftKey && !event.isComposing;
  if (!isEnter && event.key !== "Escape") return;
  event.preventDefault();
  if (isEnter && typingIn === part("reason") && workbench.draft?.text) {
    workbench.decide({ do: "decide", action: workbench.draft.intent });
  }
  typingIn.blur();
}

/**
 * @param {Workbench} workbench
 * @param {(changes: Query) => void} amend
 * @param {(filter: Query) => void} filterBy
 */
function listenToOptions({ root, signal }, amend, filterBy) {
  root.addEventListener("change", (event) => {
    if (hit(event, "#review-span") && field("span").reportValidity()) {
      amend({ span: field("span").value });
    }
    if (hit(event, "#review-source")) amend({ source: field("source").value });
    if (hit(event, ".review-filter")) filterBy(filterShown());
    hit(event, "#review-source, .review-filter select")?.blur();
  }, { signal });
}

/** @param {Workbench} workbench */
function listenToDisturbance(workbench) {
  const form = /** @type {HTMLFormElement} */ (part("disturbance").querySelector("form"));
  const lastDay = /** @type {HTMLInputElement} */ (form.elements.namedItem("end_date"));
  const values = () => Object.fromEntries(new FormData(form));
  form.addEventListener("change", () => (lastDay.disabled = values().subject === "sensor_step"));
  form.addEventListener("submit", () => {
    workbench.decide({ do: "decide", action: "disturbance", ...values() });
  });
}

/**
 * A click on a model's lane explains it, for a forecast on that morning. A click on one of the
 * nights that it read leaves that night out.
 * @param {Workbench} workbench
 */
function listenToExplanation(workbench) {
  const { chart, why, signal } = workbench;
  part("canvas").addEventListener("click", (event) => {
    const night = event.target instanceof Element && event.target.closest("[data-night]");
    if (night) return why.switchNight(Number(night.getAttribute("data-night")));
    const lane = hit(event, ".lane[data-lane]")?.dataset.lane;
    if (!lane) return;
    const day = Math.floor(chart.dayUnder(event) ?? 0);
    workbench.explain(lane, day >= 1 && day <= chart.cycle.days ? day : chart.morning);
  }, { signal });
  field("why-lane").addEventListener("change", () => {
    workbench.explain(field("why-lane").value);
    field("why-lane").blur();
  }, { signal });
}

/**
 * Shows the morning, the goal and the explanation that an address's fragment names.
 * @param {Workbench} workbench
 * @param {URL} address
 */
function resumeReplay({ chart, why }, { hash }) {
  const fragment = new URLSearchParams(hash.slice(1));
  const morning = parseInt(fragment.get("morning") ?? "");
  const goal = fragment.get("goal") === "conceive" ? "conceive" : "avoid";
  const without = fragment.get("without")?.split("_").map(Number).filter(Number.isInteger);
  if (goal !== chart.goal) chart.aimFor(goal);
  chart.morning = morning >= 1 && morning <= chart.cycle.days ? morning : null;
  why.open(fragment.get("why") ?? "", without ?? []);
}

/**
 * Shows the day that the models were scored against, if the address names it.
 * @param {Workbench} workbench
 * @param {URL} address
 */
function showKnownDay({ chart }, { searchParams }) {
  const knownDay = parseInt(searchParams.get("known_day") ?? "");
  if (!knownDay) return;
  chart.choose(knownDay);
  say(`The models were scored against ovulation on day ${knownDay}.`);
}
