// The workbench's conversation with the server. Only one command is in flight, and none is sent
// before the last answer is on the screen, so no decision lands on a cycle unseen.
import { paintChartControls } from "./chart-controls.js";
import { CycleChart } from "./chart.js";
import { addressOf, nameOf, part } from "./dom.js";
import { DraftBox } from "./drafts.js";
import { paintOptions, paintTrail, say } from "./panes.js";
import { Explanation } from "./why.js";

/** @import { Ahead, Drawing, Following, Opening, Query, View } from "./types.d.ts" */
/** @import { Visit } from "./panes.js" */
/** @typedef {{stays?: boolean, leavesNoTrail?: boolean, movesOn?: boolean}} How */

const POLL_MS = 5000; // for colleagues' questions and answers
const REPLAY_NOTE_MS = 300; // browsers limit how often the address may change
const OVERDUE_MS = 400; // after which the chart fades, until the answer comes
const MISSED = "Your next key came before this was shown, and did nothing.";

const nextFrame = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));

export class Workbench {
  /** @type {Visit[]} The cycles that she came through, oldest first. */
  trail = [];
  why = new Explanation(this);
  /** @type {Following | null} */
  #following = null;
  /** @type {(() => void) | null} A step that she asked for while a command was in flight. */
  #waiting = null;
  #isBusy = false;
  #missedKey = false;
  #lostSave = false; // the red banner says so, and only a good save takes it down
  /** @type {Record<string, string>} */
  #painted = {};
  #polling = 0;
  #noting = 0;
  #fading = 0;

  /**
   * @param {HTMLElement} root
   * @param {Opening} opening
   * @param {AbortSignal} signal
   */
  constructor(root, { frame, config, view }, signal) {
    root.innerHTML = frame;
    this.root = root;
    this.signal = signal;
    this.view = view;
    this.chart = new CycleChart(config, () => this.#chartChanged(), signal);
    const box = part("reason");
    this.draft = box instanceof HTMLTextAreaElement ? new DraftBox(box) : null;
    window.addEventListener("cyclescope:failed", ({ detail }) => {
      this.#lostSave = detail.kind !== "refused";
    }, { signal });
    signal.addEventListener("abort", () => {
      [this.#polling, this.#noting, this.#fading].forEach(clearTimeout);
    });
    this.#setBusy(true);
    this.#paint(new Map(), false);
    this.#settle(false);
  }

  /**
   * Runs a step through the queue now, or once the command in flight has been answered.
   * @param {() => void} step
   */
  whenFree(step) {
    if (this.#isBusy) this.#waiting = step;
    else step();
  }

  /**
   * Opens a lane's explanation, or with no lane closes it. Back undoes either.
   * @param {string} lane
   * @param {number | null} morning
   */
  explain(lane, morning = this.chart.morning) {
    const isNewPage = lane !== this.why.lane;
    this.#noteAddress(false);
    this.chart.morning = morning;
    this.why.open(lane);
    this.#noteAddress(isNewPage);
  }

  /**
   * Shows the cycle that a query names, or its neighbour in the queue.
   * @param {"here" | "next" | "previous"} go
   * @param {() => Query} query is read when the request is sent
   * @param {How} how
   */
  look(go, query = () => this.view.query, how = {}) {
    const movesOn = go === "next";
    this.whenFree(() => this.#send("/review/look", { go, query: query() }, { ...how, movesOn }));
  }

  /**
   * Sends a decision, with what was on the screen.
   * @param {{do: string} & Record<string, unknown>} command
   */
  decide(command) {
    if (this.#isBusy) return void (this.#missedKey = true);
    const { query, cycle } = this.view;
    const isAboutThisCycle = command.do !== "undo_step";
    if (isAboutThisCycle && !cycle) return;
    const reason = isAboutThisCycle ? this.draft?.text : "";
    const request = { query, command, reason, seen: cycle?.seen, following: this.#following };
    this.#send("/review/decide", request, { movesOn: command.action === "approve" });
    say("Saving…", "saving");
  }

  /**
   * @param {string} path
   * @param {{reason?: string} & Record<string, unknown>} request
   * @param {How} how
   */
  async #send(path, request, how) {
    const { inHand } = this.chart;
    const answer = cyclescope.post(path, { ...request, in_hand: [...inHand.keys()] });
    this.#setBusy(true);
    this.chart.expectNext(Boolean(how.movesOn));
    /** @type {View | undefined} */
    const view = await answer;
    if (this.signal.aborted) return;
    if (!view) {
      say("");
      this.#waiting = null;
      this.#missedKey = false;
      return this.#setBusy(false);
    }
    const hadCycle = Boolean(this.view.cycle);
    const isSame = nameOf(view) === nameOf(this.view);
    const stays = hadCycle && Boolean(isSame || view.outcome?.stays || how.stays);
    if (!stays && !how.leavesNoTrail) this.#leave(view);
    if (view.outcome?.took_reason) this.draft?.consume(request.reason ?? "");
    this.view = view;
    this.#following = null;
    this.#paint(inHand, stays);
    this.#report();
    this.#settle(!stays);
  }

  /**
   * Adds the cycle on the screen to the trail, unless an undo leads back along it.
   * @param {View} next
   */
  #leave(next) {
    const last = this.trail.at(-1);
    const { query, cycle } = this.view;
    if (next.outcome && !next.outcome.left_as && last && nameOf(last) === nameOf(next)) {
      next.query = last.query;
      this.trail.pop();
    } else if (cycle) this.trail.push({ query, status: next.outcome?.left_as ?? cycle.status });
  }

  /**
   * @param {Map<string, Drawing>} inHand
   * @param {boolean} stays
   */
  #paint(inHand, stays) {
    const { html, cycle, query } = this.view;
    const drawing = cycle && (cycle.chart.drawing ?? inHand.get(cycle.chart.key));
    this.#fill(html);
    this.root.classList.toggle("vacant", !cycle);
    paintTrail(this.trail, this.view);
    paintOptions(this.view, drawing?.folded ?? 0);
    this.draft?.turnTo(nameOf(this.view), stays);
    if (cycle && drawing) this.chart.show(cycle, drawing, { stays, isUnfolded: !!query.lanes });
  }

  /** @param {Record<string, string>} html */
  #fill(html) {
    for (const [name, markup] of Object.entries(html)) {
      if (this.#painted[name] !== markup) part(name).innerHTML = this.#painted[name] = markup;
    }
  }

  /** Says what came of the command, and nothing about any before it. */
  #report() {
    const { outcome, conflict } = this.view;
    const missed = this.#missedKey ? MISSED : "";
    this.#missedKey = false;
    if (outcome) this.#lostSave = false;
    if (!this.#lostSave) cyclescope.clearAlarm();
    if (outcome) say(`Saved. ${outcome.saved}. ${missed}`.trim(), "saved");
    else say(missed);
    if (conflict) cyclescope.alarm(conflict);
  }

  /**
   * Does what can wait until the view has been painted, and then takes commands again.
   * @param {boolean} isNewPage for the Back button
   */
  async #settle(isNewPage) {
    const { view } = this;
    await nextFrame();
    if (this.signal.aborted) return;
    this.#noteAddress(isNewPage);
    if (this.#missedKey) say(`${part("message").textContent} ${MISSED}`.trim());
    this.#missedKey = false;
    const step = this.#waiting;
    this.#waiting = null;
    this.#setBusy(false);
    if (step) step();
    this.why.follow();
    await nextFrame(); // the browser has the processor until the curve is on the glass
    if (view === this.view && !this.signal.aborted) this.#lookAhead(false);
  }

  /** @param {boolean} isPoll */
  async #lookAhead(isPoll) {
    const { view } = this;
    clearTimeout(this.#polling);
    this.#polling = window.setTimeout(() => this.#lookAhead(true), POLL_MS);
    if (this.#isBusy || (isPoll && document.hidden)) return;
    const request = { query: view.query, in_hand: [...this.chart.inHand.keys()], is_poll: isPoll };
    /** @type {Ahead | undefined} */
    const ahead = await cyclescope.post("/review/ahead", request, { quiet: true });
    if (!ahead || this.signal.aborted || view !== this.view) return;
    this.#fill(ahead.html);
    this.#following = ahead.following;
    if (ahead.chart?.drawing && !this.#isBusy) {
      this.chart.prepare(ahead.chart.key, ahead.chart.drawing);
    }
  }

  #chartChanged() {
    paintChartControls(this.chart);
    this.why.follow();
    clearTimeout(this.#noting);
    this.#noting = window.setTimeout(
      () => this.#isBusy || this.#noteAddress(false),
      REPLAY_NOTE_MS,
    );
  }

  /**
   * A view needs no morning, goal or explanation, so they go in the address's fragment.
   * @param {boolean} push
   */
  #noteAddress(push) {
    const { morning, goal } = this.chart;
    const address = new URL(addressOf(this.view.query), location.href);
    const fragment = new URLSearchParams();
    if (morning) fragment.set("morning", String(morning));
    if (goal !== "avoid") fragment.set("goal", goal);
    if (this.why.lane) fragment.set("why", this.why.lane);
    if (this.why.without.length) fragment.set("without", this.why.without.join("_"));
    address.hash = String(fragment);
    if (address.href !== location.href) cyclescope.setAddress(address, { push });
  }

  /** @param {boolean} isBusy */
  #setBusy(isBusy) {
    this.#isBusy = isBusy;
    this.root.ariaBusy = isBusy ? "true" : null;
    const stage = part("stage").classList;
    clearTimeout(this.#fading);
    if (isBusy) this.#fading = window.setTimeout(() => stage.add("overdue"), OVERDUE_MS);
    else {
      stage.remove("overdue");
      this.chart.expectNext(false);
    }
  }
}
