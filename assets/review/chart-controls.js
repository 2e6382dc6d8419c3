// The controls that follow the chart: its cursor, the starts' handles, and the replay's slider.
import { dayText, field, hit, part } from "./dom.js";

/** @import { CycleChart } from "./chart.js" */

const MIN_DRAG_PX = 3;

/** @param {CycleChart} chart */
function paintCursor({ day, from, cycle, pixelOf, dateOf }) {
  const cursor = part("cursor");
  cursor.hidden = day === null;
  part("day").classList.toggle("chosen", day !== null);
  part("day").textContent = "Click a day";
  if (day === null) return;
  const left = pixelOf(Math.min(day, from ?? day));
  cursor.style.left = `${left}px`;
  cursor.style.width = `${pixelOf(Math.max(day, from ?? day) + 1) - left}px`;
  cursor.classList.toggle("range", from !== null);
  const isInside = day >= 1 && day <= cycle.days;
  part("day").textContent = `${isInside ? `Day ${day}, ` : ""}${dayText(dateOf(day))}`;
}

/** @param {CycleChart} chart */
function paintHandles({ startDays, range, msOf, pixelOf }) {
  part("canvas").querySelectorAll(".review-handle").forEach((handle, edge) => {
    const day = startDays[edge];
    const isInView = day !== undefined && msOf(day) >= range[0] && msOf(day) <= range[1];
    handle.toggleAttribute("hidden", !isInView);
    if (isInView) /** @type {HTMLElement} */ (handle).style.left = `${pixelOf(day)}px`;
  });
}

/** @param {CycleChart} chart */
function asOf({ morning, goal, shown, dateOf }) {
  if (!morning) return "Each day as forecast at its noon.";
  const when = `As of noon on day ${morning}, ${dayText(dateOf(morning), true)}`;
  const lane = shown?.drawing.lanes.find((each) => each.mornings.length);
  const said = lane?.mornings[morning - 1];
  if (!said) return `${when}.`;
  const [verdict, detail] = said.says[goal];
  const ovulation = said.day ? ` Ovulation day ${said.day} (${said.low}–${said.high}).` : "";
  return `${when}, ${lane.name}: ${verdict.toLowerCase()}${detail && ` (${detail})`}.${ovulation}`;
}

/**
 * Shows the chosen day, and the way out of a zoom.
 * @param {CycleChart} chart
 */
export function paintChoice(chart) {
  paintCursor(chart);
  part("unzoom").hidden = !chart.zoom;
}

/**
 * Brings the controls up to date with the chart.
 * @param {CycleChart} chart
 */
export function paintChartControls(chart) {
  paintChoice(chart);
  paintHandles(chart);
  const hindsight = chart.cycle.days + 1; // the slider's last stop replays no morning
  Object.assign(field("morning"), { max: hindsight, value: chart.morning ?? hindsight });
  part("replay").classList.toggle("replaying", Boolean(chart.morning));
  part("as-of").textContent = asOf(chart);
  for (const button of part("replay").querySelectorAll("[data-goal]")) {
    button.ariaPressed = String(button.getAttribute("data-goal") === chart.goal);
  }
}

/**
 * @param {CycleChart} chart
 * @param {HTMLElement} handle
 * @param {PointerEvent} down
 * @param {(from: number, to: number) => void} moveStart
 */
function dragStart(chart, handle, down, moveStart) {
  const from = chart.startDays[Number(handle.dataset.edge)];
  handle.setPointerCapture(down.pointerId);
  handle.onpointermove = (move) => {
    const day = chart.dayUnder(move);
    if (day === null) return;
    chart.choose(Math.round(day), null);
    handle.style.left = `${chart.pixelOf(chart.day ?? from)}px`;
  };
  handle.onpointerup = (up) => {
    handle.onpointermove = null;
    const to = chart.day;
    chart.choose(null);
    const wasDragged = Math.abs(up.clientX - down.clientX) > MIN_DRAG_PX;
    if (to !== null && to !== from && wasDragged) moveStart(from, to);
  };
}

/**
 * Lets the pointer choose days, drag starts and move the slider.
 * @param {CycleChart} chart
 * @param {(from: number, to: number) => void} moveStart
 * @param {AbortSignal} signal
 */
export function listenToChart(chart, moveStart, signal) {
  const early = { capture: true, signal }; // Plotly keeps some events to itself

  part("canvas").addEventListener("pointerdown", (event) => {
    // Plotly also stops the focus from moving, and her next key would be typed into the note.
    if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
    const handle = hit(event, ".review-handle");
    if (handle) dragStart(chart, handle, event, moveStart);
  }, early);

  part("canvas").addEventListener("click", (event) => {
    const isOnChart = hit(event, "#cycle-chart") && !hit(event, ".lane[data-lane]");
    const day = isOnChart ? chart.dayUnder(event) : null;
    if (day === null) return;
    if (event.detail > 1) chart.zoomBy(Infinity);
    else chart.choose(Math.floor(day), chart.from ?? (event.shiftKey ? chart.day : null));
  }, early);

  const slider = field("morning"); // a blind reader has none
  slider?.addEventListener("input", () => {
    chart.replay(slider.value === slider.max ? null : Number(slider.value));
  }, { signal });
}
