// The cycle chart in the browser: drawing, zoom, the chosen day, and dragging a start. Days count from 1.
//
// It drives Plotly itself rather than through dcc.Graph, so that the next cycle can be drawn off screen while the
// reviewer looks at this one. Stepping then only swaps two finished plots.
window.cycleChart = (() => {
  const DAY_MS = 86400000;
  const MIN_ZOOM_MS = 3600000;
  const byId = (id) => document.getElementById(id);
  const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

  const state = { cycle: null, zoom: null, day: null, from: null, morning: null, goal: "avoid" };
  const hooks = { changed() {}, startDragged() {} };
  let [shown, spare] = [{}, {}]; // each holds a plot element, its figure, and the server's key for that figure
  let config;

  const axis = () => shown.plot._fullLayout.xaxis;
  const limits = () => shown.figure.layout.xaxis.range;
  const msOf = (day) => Date.parse(state.cycle.start) + (day - 1) * DAY_MS;
  const dayAt = (ms) => (ms - msOf(1)) / DAY_MS + 1;
  const dateOf = (day) => new Date(msOf(day)).toISOString().slice(0, 10);
  const pixelOf = (day) => axis()._offset + clamp(axis().l2p(msOf(day)), -1, axis()._length + 1);
  const dayUnder = (event) => dayAt(axis().p2l(event.clientX - shown.plot.getBoundingClientRect().left - axis()._offset));
  const startDays = () => (state.cycle.open ? [1] : [1, state.cycle.days + 1]);

  // ---- Drawing

  function start(settings) {
    config = settings;
    let size;
    new ResizeObserver(([{ contentRect }]) => {
      if (size && shown.figure) {
        spare.key = null;
        redraw();
      }
      size = contentRect;
    }).observe(byId("cycle-chart"));
  }

  function draw(slot, zoom) {
    const { data, layout } = slot.figure;
    const { clientWidth: width, clientHeight: height } = byId("cycle-chart");
    const traces = data.filter((trace) => !trace.meta || trace.meta === state.goal);
    const reach = [...layout.xaxis.range, ...(zoom ?? [])]; // a zoom that was kept may stick out of a moved cycle
    const xaxis = { ...layout.xaxis, range: reach.slice(-2), minallowed: Math.min(...reach), maxallowed: Math.max(...reach) };
    const isNew = !slot.plot.on;
    Plotly.react(slot.plot, traces, { ...layout, xaxis, width, height }, config);
    if (isNew) slot.plot.on("plotly_relayout", noteZoom);
  }

  function redraw() {
    draw(shown, state.zoom);
    overlay();
  }

  function prepare({ key, figure }) {
    if (key === spare.key || key === shown.key) return;
    spare = { key, figure, plot: spare.plot ?? document.createElement("div") };
    byId("review-offscreen").append(spare.plot); // Plotly measures text, so it draws only in the document
    draw(spare, null);
    spare.plot.remove();
  }

  // With `stay`, this is the same cycle after a decision: the zoom, the chosen date and the morning are kept.
  function show({ key, figure }, cycle, stay) {
    const moved = stay ? (msOf(1) - Date.parse(cycle.start)) / DAY_MS : 0;
    const day = stay && state.day !== null ? state.day + moved : null;
    const morning = stay && state.morning ? clamp(state.morning + moved, 1, cycle.days) : null;
    Object.assign(state, { cycle, day, morning, from: null, zoom: stay ? state.zoom : null });
    if (key === spare.key && !state.zoom) {
      shown.plot.replaceWith(spare.plot);
      [shown, spare] = [spare, { plot: shown.plot }];
      return overlay();
    }
    shown = { key, figure, plot: shown.plot ?? byId("cycle-chart").appendChild(document.createElement("div")) };
    redraw();
  }

  // ---- What lies over the plot is plain HTML, so it moves without a redraw.

  function overlay() {
    const [left, right] = [axis()._offset, axis()._offset + axis()._length];
    const cursor = byId("review-cursor");
    cursor.hidden = state.day === null;
    if (!cursor.hidden) {
      const days = [state.day, state.from ?? state.day];
      const [from, to] = [Math.min(...days), Math.max(...days) + 1].map(pixelOf);
      Object.assign(cursor.style, { left: `${from}px`, width: `${to - from}px` });
      cursor.classList.toggle("fever", state.from !== null);
    }
    for (const handle of document.querySelectorAll(".review-handle")) {
      const x = pixelOf(startDays()[handle.dataset.edge] ?? Infinity);
      handle.hidden = !(x >= left && x <= right);
      handle.style.left = `${x}px`;
    }
    window.cycleLanes.paint(shown.figure.layout.meta, shown.plot._fullLayout, state, pixelOf);
    hooks.changed();
  }

  function choose(day, from = state.from) {
    const [first, last] = limits().map(dayAt);
    Object.assign(state, { day: day === null ? null : clamp(day, first, last - 1), from });
    const outside = state.zoom && day !== null && (msOf(state.day + 1) < state.zoom[0] || msOf(state.day) > state.zoom[1]);
    if (outside) zoomBy(1);
    else overlay();
  }

  function zoomBy(factor) {
    const [low, high] = state.zoom ?? limits();
    const half = Math.max((high - low) * factor, MIN_ZOOM_MS) / 2;
    const wanted = state.day === null ? (low + high) / 2 : msOf(state.day + 0.5);
    const middle = clamp(wanted, limits()[0] + half, limits()[1] - half);
    state.zoom = 2 * half < limits()[1] - limits()[0] ? [middle - half, middle + half] : null;
    redraw();
  }

  function noteZoom() {
    const range = axis().range.map(axis().r2l);
    state.zoom = range[1] - range[0] < limits()[1] - limits()[0] - 1000 ? range : null;
    overlay();
  }

  function dragStart(down) {
    const handle = down.target;
    const from = startDays()[handle.dataset.edge];
    handle.setPointerCapture(down.pointerId);
    handle.onpointermove = (move) => {
      choose(Math.round(dayUnder(move)), null);
      handle.style.left = `${pixelOf(state.day)}px`;
    };
    handle.onpointerup = (up) => {
      handle.onpointermove = null;
      const to = state.day;
      choose(null);
      if (to !== null && to !== from && Math.abs(up.clientX - down.clientX) > 3) hooks.startDragged(from, to);
    };
  }

  document.addEventListener("pointerdown", (event) => event.target.matches(".review-handle") && dragStart(event));
  document.addEventListener("click", (event) => {
    if (!event.target.matches("#cycle-chart .nsewdrag")) return;
    if (event.detail > 1) zoomBy(Infinity);
    else choose(Math.floor(dayUnder(event)));
  }, true);

  return {
    state, hooks, start, prepare, show, choose, zoomBy, dateOf, startDays,
    inHand: () => [shown, spare].filter(({ key }) => key).map(({ key, figure }) => ({ key, figure })),
    replay(morning) {
      state.morning = morning;
      overlay();
    },
    aimFor(goal) {
      state.goal = goal;
      spare.key = null;
      redraw();
    },
  };
})();
