// The explanation of one lane. It takes the queue's place beside the curve, and follows the cycle
// and the replayed morning. Nothing is asked of the server while it is closed.
import { field, part } from "./dom.js";
import { paintNights } from "./why-nights.js";

/** @import { Why } from "./types.d.ts" */
/** @import { Workbench } from "./workbench.js" */

export class Explanation {
  /** The lane that is explained, such as "forecast.lstm" or "estimate.bayesian". */
  lane = "";
  /** @type {number[]} The cycle days whose nights she has left out. */
  without = [];
  /** @type {Why | null} */
  #shown = null;
  #shownFor = ""; // the request that `#shown` answers
  #cycle = "";
  #isAsking = false;
  #workbench;

  /** @param {Workbench} workbench */
  constructor(workbench) {
    this.#workbench = workbench;
  }

  /**
   * Opens a lane's explanation, or closes it if the lane is empty or unknown.
   * @param {string} lane
   * @param {number[]} without
   */
  open(lane, without = this.without) {
    const { chart, root } = this.#workbench;
    field("why-lane").value = lane;
    this.lane = field("why-lane").value;
    this.without = this.lane ? without : [];
    root.classList.toggle("explaining", Boolean(this.lane));
    if (!this.lane) this.#clear();
    // An estimate has the whole cycle in view, so none of it stays veiled.
    chart.replay(this.lane.startsWith("estimate") ? null : chart.morning);
  }

  /**
   * Leaves a night out, or puts it back.
   * @param {number} day
   */
  switchNight(day) {
    const others = this.without.filter((each) => each !== day);
    this.open(this.lane, others.length < this.without.length ? others : [...others, day]);
  }

  /** Brings the explanation up to date with the chart. */
  follow() {
    const { chart, view, root } = this.#workbench;
    const cycle = `${view.query.user} ${view.query.start}`;
    if (this.#cycle && cycle !== this.#cycle) {
      this.without = [];
      this.#clear();
    }
    this.#cycle = cycle;
    if (!this.lane || !view.cycle) return;
    part("lanes").querySelector(`[data-lane="${this.lane}"]`)?.classList.add("explained");
    const isCurrent = JSON.stringify(this.#request()) === this.#shownFor;
    part("why-body").ariaBusy = isCurrent ? null : "true";
    paintNights(chart, this.#shown, this.without);
    // The next cycle is painted first, so that approving is no slower.
    if (!isCurrent && !root.ariaBusy) this.#ask();
  }

  #request() {
    const { chart, view } = this.#workbench;
    const [kind, model] = this.lane.split(".");
    const morning = kind === "forecast" ? chart.morning ?? chart.cycle.days : null;
    // The chart's key changes with anything that an explanation rests on.
    return { query: view.query, model, morning, without: this.without, key: chart.shown?.key };
  }

  /** One request is in flight at a time. Whatever she chose meanwhile is asked for after it. */
  async #ask() {
    if (this.#isAsking) return;
    const [request, cycle] = [this.#request(), this.#cycle];
    this.#isAsking = true;
    /** @type {Why | undefined} */
    const why = await cyclescope.post("/review/why", request);
    this.#isAsking = false;
    if (this.#workbench.signal.aborted || !this.lane) return;
    if (cycle === this.#cycle) {
      this.#shown = why ?? null;
      this.#shownFor = JSON.stringify(request);
      part("why-body").innerHTML = why?.html ?? "";
    }
    this.follow();
  }

  #clear() {
    [this.#shown, this.#shownFor] = [null, ""];
    part("why-body").replaceChildren();
    part("why-nights").replaceChildren();
  }
}
