// The cycle chart: drawing, zoom, the chosen day and the replayed morning. Days count from 1.
//
// The next cycle is drawn off screen while the reviewer looks at this one, and laid out while the
// server commits her decision. Stepping then only swaps two finished figures.
import { clamp, part } from "./dom.js";
import { Figure } from "./figure.js";
import { paintOverlay, replayed } from "./overlay.js";

/** @import { Drawing, Frame, Goal, ShownCycle, Span } from "./types.d.ts" */
/** @typedef {{key: string, drawing: Drawing, frame: Frame}} Drawn */

const DAY_MS = 86_400_000;
const MIN_ZOOM_MS = 3_600_000;
const ROUNDING_MS = 1000;
// The room around the curve. The two sides match .lane-name and .lane-says in review-chart.css.
const PX = { left: 108, right: 138, captions: 28, dates: 18, bottom: 2 };
const LANE_PX = { least: 13, most: 17 };
// Of the window's height. Lanes that do not fit beneath it are scrolled to.
const MIN_CURVE_SHARE = { folded: 0.555, unfolded: 0.35 };

/**
 * Returns where a time lies in a frame. One that is out of view lies just beyond the edge.
 * @param {number} ms
 * @param {Span} range
 * @param {Pick<Frame, "left" | "right">} frame
 */
function pixelIn(ms, [first, last], { left, right }) {
  return clamp(left + ((ms - first) / (last - first)) * (right - left), left - 1, right + 1);
}

export class CycleChart {
  /** @type {Pick<ShownCycle, "start" | "days" | "open">} */
  cycle = { start: "1970-01-01", days: 1, open: true };
  /** @type {Span | null} */
  zoom = null;
  /** @type {number | null} The chosen day. */
  day = null;
  /** @type {number | null} The other end, if a range of days is chosen. */
  from = null;
  /** @type {number | null} */
  morning = null;
  /** @type {Goal} */
  goal = "avoid";
  /** @type {Drawn | null} */
  shown = null;
  /** @type {Drawn | null} */
  #ahead = null;
  #isUnfolded = false;
  #figures;
  #changed;

  /**
   * @param {object} config Plotly's
   * @param {() => void} changed is told whenever the overlay has been painted
   * @param {AbortSignal} signal
   */
  constructor(config, changed, signal) {
    const zoomed = (/** @type {Span} */ range) => this.#noteZoom(range);
    const element = /** @type {HTMLElement} */ (part("lanes").parentElement);
    const spare = new Figure(/** @type {HTMLElement} */ (element.cloneNode(true)), config, zoomed);
    spare.retire();
    this.#figures = { shown: new Figure(element, config, zoomed), spare };
    this.#changed = changed;
    const observer = new ResizeObserver(() => this.#fit());
    observer.observe(part("stage"));
    signal.addEventListener("abort", () => {
      observer.disconnect();
      Object.values(this.#figures).forEach(({ plot }) => plot.dispose());
    });
  }

  /** The times at the ends of the whole chart. */
  get limits() {
    return this.shown?.drawing.layout.xaxis.range ?? /** @type {Span} */ ([0, DAY_MS]);
  }

  /** The times at the ends of what is in view. */
  get range() {
    return this.zoom ?? this.limits;
  }

  /** The cycle's start and, once it is closed, the next one's. */
  get startDays() {
    return this.cycle.open ? [1] : [1, this.cycle.days + 1];
  }

  /** The drawings that the browser has, by key. */
  get inHand() {
    return new Map([this.shown, this.#ahead].flatMap((it) => (it ? [[it.key, it.drawing]] : [])));
  }

  /** @param {number} day */
  msOf = (day) => Date.parse(this.cycle.start) + (day - 1) * DAY_MS;

  /** @param {number} ms */
  dayAt = (ms) => (ms - this.msOf(1)) / DAY_MS + 1;

  /** @param {number} day */
  dateOf = (day) => new Date(this.msOf(day)).toISOString().slice(0, 10);

  /** @param {number} day */
  pixelOf = (day) => this.pixelAt(this.msOf(day));

  /** @param {number} ms */
  pixelAt = (ms) => pixelIn(ms, this.range, this.shown?.frame ?? { left: 0, right: 0 });

  /**
   * Returns the day under the pointer, with its fraction, or null beside the plot.
   * @param {MouseEvent} event
   */
  dayUnder(event) {
    if (!this.shown) return null;
    const { left, right } = this.shown.frame;
    const x = event.clientX - part("canvas").getBoundingClientRect().left;
    const [first, last] = this.range;
    const share = (x - left) / (right - left);
    return share >= 0 && share <= 1 ? this.dayAt(first + share * (last - first)) : null;
  }

  /**
   * Draws the chart that is likely to follow, off screen.
   * @param {string} key
   * @param {Drawing} drawing
   */
  prepare(key, drawing) {
    if (this.inHand.has(key)) return;
    const { shown, spare } = this.#figures;
    const [frame, { goal }, { range }] = [this.#frameFor(drawing), this, drawing.layout.xaxis];
    const pixelAt = (/** @type {number} */ ms) => pixelIn(ms, range, frame);
    this.#ahead = { key, drawing, frame };
    spare.standBehind(shown);
    spare.plot.draw(drawing, frame, goal, null);
    spare.retire();
    paintOverlay(spare, { range, zoom: null, morning: null, goal, pixelAt }, drawing, frame);
  }

  /**
   * Says whether the chart that was drawn ahead may be shown in a moment. If so it is laid out.
   * @param {boolean} isExpected
   */
  expectNext(isExpected) {
    const { shown, spare } = this.#figures;
    if (!isExpected || !this.#ahead) return spare.retire();
    spare.standBehind(shown);
    spare.element.getBoundingClientRect(); // now, since the next frame may come with the answer
  }

  /**
   * Shows a cycle. If it `stays` the same one, the zoom, chosen date and morning are kept.
   * @param {ShownCycle} cycle
   * @param {Drawing} drawing
   * @param {{stays: boolean, isUnfolded: boolean}} how
   */
  show(cycle, drawing, { stays, isUnfolded }) {
    const movedDays = (this.msOf(1) - Date.parse(cycle.start)) / DAY_MS;
    this.cycle = cycle;
    this.day = stays && this.day !== null ? this.day + movedDays : null;
    this.morning = stays && this.morning ? clamp(this.morning + movedDays, 1, cycle.days) : null;
    this.from = null;
    const isAsDrawn = stays || !this.zoom;
    this.zoom = stays ? this.zoom : null;
    this.#isUnfolded = isUnfolded;
    const { key } = cycle.chart;
    if (key === this.shown?.key && isAsDrawn) return this.#paint();
    if (key === this.#ahead?.key && !this.zoom) {
      const { shown, spare } = this.#figures;
      spare.takeOver(shown);
      this.#figures = { shown: spare, spare: shown };
      [this.shown, this.#ahead] = [this.#ahead, null];
      return this.morning ? this.#paint() : this.#announce(this.shown.frame);
    }
    this.shown = { key, drawing, frame: this.#frameFor(drawing) };
    this.#redraw();
  }

  /**
   * Chooses a day, or a range from another.
   * @param {number | null} day
   * @param {number | null} from
   */
  choose(day, from = this.from) {
    const [first, last] = this.limits.map(this.dayAt);
    this.day = day === null ? null : clamp(day, first, last - 1);
    this.from = from;
    const [low, high] = this.range.map(this.dayAt);
    const isOutOfView = this.day !== null && (this.day + 1 < low || this.day > high);
    if (isOutOfView) this.zoomBy(1);
    else this.#paint();
  }

  /**
   * Multiplies the span in view, around the chosen day.
   * @param {number} factor
   */
  zoomBy(factor) {
    const [low, high] = this.range;
    const [first, last] = this.limits;
    const half = Math.max((high - low) * factor, MIN_ZOOM_MS) / 2;
    const wanted = this.day === null ? (low + high) / 2 : this.msOf(this.day + 0.5);
    const middle = clamp(wanted, first + half, last - half);
    this.zoom = 2 * half < last - first ? [middle - half, middle + half] : null;
    this.#redraw();
  }

  /** @param {number | null} morning */
  replay(morning) {
    this.morning = morning;
    this.#paint();
  }

  /** @param {Goal} goal */
  aimFor(goal) {
    this.goal = goal;
    this.#ahead = null;
    this.#redraw();
  }

  /** @param {Drawing} drawing */
  #frameFor({ lanes }) {
    const { clientWidth: width, clientHeight: room } = part("stage");
    const share = this.#isUnfolded ? MIN_CURVE_SHARE.unfolded : MIN_CURVE_SHARE.folded;
    const above = PX.captions + Math.ceil(share * window.innerHeight);
    const fitting = Math.floor((room - above - PX.dates - PX.bottom) / Math.max(lanes.length, 1));
    const laneHeight = clamp(fitting, LANE_PX.least, LANE_PX.most);
    const beneath = PX.dates + lanes.length * laneHeight + PX.bottom;
    const height = Math.max(room, above + beneath);
    return {
      width,
      height,
      left: PX.left,
      right: width - PX.right,
      curveTop: PX.captions,
      curveBottom: height - beneath,
      lanesTop: height - beneath + PX.dates,
      laneHeight,
      lanesBottom: height - PX.bottom,
    };
  }

  #fit() {
    if (!this.shown) return;
    const frame = this.#frameFor(this.shown.drawing);
    if (frame.width === this.shown.frame.width && frame.height === this.shown.frame.height) return;
    this.shown.frame = frame;
    this.#ahead = null;
    this.#redraw();
  }

  /** @param {Span} range */
  #noteZoom(range) {
    const [first, last] = this.limits;
    this.zoom = range[1] - range[0] < last - first - ROUNDING_MS ? range : null;
    this.#paint();
  }

  #redraw() {
    if (!this.shown) return;
    this.#figures.shown.plot.draw(this.shown.drawing, this.shown.frame, this.goal, this.zoom);
    this.#paint();
  }

  #paint() {
    if (!this.shown) return;
    const [{ drawing, frame }, figure] = [this.shown, this.#figures.shown];
    paintOverlay(figure, this, drawing, frame);
    figure.lanes.prepend(...replayed(this, drawing, frame));
    this.#announce(frame);
  }

  /**
   * Makes room for the figure, and has the controls follow it.
   * @param {Frame} frame
   */
  #announce({ height }) {
    part("canvas").style.height = `${height}px`;
    this.#changed();
  }
}
