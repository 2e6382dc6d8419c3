// What each button and key of the workbench does.
import { part } from "./dom.js";
import { say } from "./panes.js";

/** @import { Query } from "./types.d.ts" */
/** @import { Workbench } from "./workbench.js" */
/** @typedef {Record<string, (details: Record<string, string | undefined>) => void>} Commands */

const YEAR_SECONDS = 31_536_000;
const WEEK_DAYS = 7;

/**
 * Returns the commands that decide something, by the name in a button's `data-do`.
 * @param {Workbench} workbench
 * @returns {Commands}
 */
export function decidingCommands(workbench) {
  const { chart, draft } = workbench;

  /** @type {(action: string, details?: object) => void} */
  const decide = (action, details) => workbench.decide({ do: "decide", action, ...details });

  /** @param {(day: number) => void} act */
  const onChosenDay = (act) => () => {
    if (chart.day === null) say("First choose a day: click the chart, or press ← or →.");
    else act(chart.day);
  };

  /** @param {number} day */
  function nearerStart(day) {
    const [first, next = Infinity] = chart.startDays;
    return chart.dateOf(Math.abs(next - day) < Math.abs(first - day) ? next : first);
  }

  /** @param {number} day */
  const chosenDates = (day) => [chart.from ?? day, day].map(chart.dateOf).sort();

  /** @type {(action: string, hint: string) => () => void} */
  const withText = (action, hint) => () => {
    if (draft?.text) return decide(action);
    draft?.ask(action);
    say(hint);
  };

  return {
    approve: () => decide("approve"),
    flag: ({ subject }) => decide("flag", { subject }),
    unflag: ({ subject }) => decide("unflag", { subject }),
    accept: ({ suggestion }) => workbench.decide({ do: "accept", suggestion }),
    dismiss: ({ suggestion }) => workbench.decide({ do: "dismiss", suggestion }),
    undoStep: () => workbench.decide({ do: "undo_step", step: workbench.view.undo?.step }),
    undoLine: ({ decision }) => workbench.decide({ do: "undo_line", decision }),
    note: withText("note", "Write the note, then press Enter."),
    secondLook: withText("second_look", "Write your question, then press Enter."),
    moveStart: onChosenDay((day) => {
      decide("move_start", { date: nearerStart(day), new_date: chart.dateOf(day) });
    }),
    addStart: onChosenDay((day) => decide("add_start", { date: chart.dateOf(day) })),
    removeStart: onChosenDay((day) => decide("remove_start", { date: nearerStart(day) })),
    setOvulation: onChosenDay((day) => decide("set_ovulation", { new_date: chart.dateOf(day) })),
    clearOvulation: () => decide("clear_ovulation"),
    fever: onChosenDay((day) => {
      if (chart.from === null) {
        chart.choose(day, day);
        return say("Choose the fever’s last day, then press Fever again.");
      }
      const [date, end_date] = chosenDates(day);
      decide("fever", { date, end_date });
    }),
    disturbance: onChosenDay((day) => {
      const dialog = /** @type {HTMLDialogElement} */ (part("disturbance"));
      const dates = chosenDates(day);
      dialog.querySelectorAll("input").forEach((input, end) => (input.value = dates[end]));
      dialog.showModal();
    }),
  };
}

/**
 * Returns the commands that change what is shown, by the name in a button's `data-do`.
 * @param {Workbench} workbench
 */
export function lookingCommands(workbench) {
  const { chart, trail, why } = workbench;
  const shown = () => workbench.view.query;

  /** @param {Query} changes */
  const amend = (changes) =>
    workbench.look("here", () => ({ ...shown(), ...changes }), { stays: true });

  /** @param {Query} filter */
  function filterBy(filter) {
    const { unit, span, forecasts, lanes } = shown();
    trail.length = 0;
    workbench.look("here", () => ({ unit, span, forecasts, lanes, ...filter }), {
      leavesNoTrail: true,
    });
  }

  function previous() {
    const visit = trail.pop();
    workbench.look(visit ? "here" : "previous", () => visit?.query ?? shown(), {
      leavesNoTrail: true,
    });
  }

  function saveChart() {
    const request = { query: shown(), goal: chart.goal };
    cyclescope.saveFigure("/review/figure", request, `cycle-${shown().start}`, chart.zoom);
  }

  /** @type {Commands} */
  const commands = {
    saveChart,
    next: () => workbench.look("next"),
    previous: () => workbench.whenFree(previous),
    first: () => workbench.look("here", () => ({ ...shown(), user: "" })),
    open: ({ start = "" }) => {
      const query = { ...shown(), start };
      workbench.look("here", () => query);
    },
    switchUnit() {
      const unit = shown().unit === "F" ? "C" : "F";
      rememberUnit(unit);
      amend({ unit });
    },
    switchForecasts: () => amend({ forecasts: shown().forecasts ? "" : "no" }),
    switchLanes: () => amend({ lanes: shown().lanes ? "" : "all" }),
    goal: ({ goal }) => chart.aimFor(goal === "conceive" ? goal : "avoid"),
    explain: ({ lane = "" }) => workbench.explain(lane),
    switchWhy() {
      const recommended = `[label=${chart.morning ? "Forecasts" : "Estimates"}] option`;
      const lane = part("why-lane").querySelector(recommended)?.getAttribute("value") ?? "";
      workbench.explain(why.lane ? "" : lane);
    },
    restoreNights: () => why.open(why.lane, []),
    unzoom: () => chart.zoomBy(Infinity),
    clearFilter: () => filterBy({}),
    listKeys: () => /** @type {HTMLDialogElement} */ (part("keys")).showModal(),
    closeDialog: () => workbench.root.querySelectorAll("dialog").forEach((each) => each.close()),
  };
  return { commands, amend, filterBy };
}

/**
 * Returns what the keys with no button of their own do.
 * @param {Workbench} workbench
 * @returns {Record<string, (event: KeyboardEvent) => void>}
 */
export function chartKeys({ chart, draft, why }) {
  /** @param {number} step */
  const stepMorning = (step) => () => {
    const { days } = chart.cycle;
    const next = (chart.morning ?? (step > 0 ? 0 : days + 1)) + step;
    chart.replay(next > days ? null : Math.max(next, 1));
  };

  return {
    ...dayKeys(chart),
    ",": stepMorning(-1),
    ".": stepMorning(1),
    g: () => chart.aimFor(chart.goal === "avoid" ? "conceive" : "avoid"),
    z: () => why.lane && chart.day !== null && why.switchNight(chart.day),
    n: () => draft?.ask("note"),
  };
}

/**
 * Returns the keys that choose a day and zoom.
 * @param {Workbench["chart"]} chart
 * @returns {Record<string, (event: KeyboardEvent) => void>}
 */
export function dayKeys(chart) {
  /** @type {(step: number) => (event: KeyboardEvent) => void} */
  const stepDay = (step) => ({ shiftKey }) => {
    chart.choose(chart.day === null ? 1 : chart.day + step * (shiftKey ? WEEK_DAYS : 1));
  };

  return {
    ArrowLeft: stepDay(-1),
    ArrowRight: stepDay(1),
    Escape: () => chart.choose(null, null),
    "+": () => chart.zoomBy(1 / 2),
    "=": () => chart.zoomBy(1 / 2),
    "-": () => chart.zoomBy(2),
  };
}

/**
 * Has this browser show temperatures in a unit from now on.
 * @param {string} unit
 */
export function rememberUnit(unit) {
  document.cookie = `unit=${unit}; path=/; max-age=${YEAR_SECONDS}; SameSite=Lax`;
}
