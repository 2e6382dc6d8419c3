// The cycle chart in the browser: replay, zoom, the chosen day, and dragging a start. Days count from 1.
window.cycleChart = (() => {
  const DAY_MS = 86400000;
  const MIN_ZOOM_MS = 3600000;
  const byId = (id) => document.getElementById(id);
  const plot = () => document.querySelector("#cycle-chart .js-plotly-plot");
  const axis = () => plot()?._fullLayout?.xaxis;
  const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

  const state = { figure: null, cycle: null, zoom: null, day: null, from: null, morning: null, goal: "avoid" };
  const hooks = { changed() {}, painted() {}, startDragged() {} };

  const msOf = (day) => Date.parse(state.cycle.start) + (day - 1) * DAY_MS;
  const dayAt = (ms) => (ms - msOf(1)) / DAY_MS + 1;
  const dateOf = (day) => new Date(msOf(day)).toISOString().slice(0, 10);
  const limits = () => state.figure.layout.xaxis.range;
  const pixelOf = (day) => axis()._offset + axis().l2p(msOf(day));
  const dayUnder = (event) => dayAt(axis().p2l(event.clientX - plot().getBoundingClientRect().left - axis()._offset));

  // ---- Replay: the server sent every morning's answers, so moving the slider asks it nothing.

  function saying(replay, lane, index) {
    const [day, percent, doubt] = ["day", "percent", "doubt"].map((name) => replay[name][lane][index]);
    const chance = percent < 0 ? "" : `<b>${percent}%</b> · `;
    if (doubt) return `${chance}${replay.doubts[doubt]}`;
    return `${chance}day ${day} (${replay.low[lane][index]}–${replay.high[lane][index]})`;
  }

  function replayTraces(replay, layout) {
    const index = state.morning - 1;
    const veil = (yaxis, [low, high], from) => ({
      yaxis, x: [from, limits()[1], limits()[1], from], y: [low, low, high, high],
      mode: "none", fill: "toself", fillcolor: "rgba(255,255,255,0.86)", hoverinfo: "skip",
    });
    const dated = replay.lanes.map((y, lane) => ({ y, lane })).filter(({ lane }) => replay.day[lane][index]);
    const at = (name, lane, part) => msOf(replay[name][lane][index] + part);
    const [bottom, top] = [replay.lanes.at(-1) + 0.6, replay.lanes[0] - 0.5];
    return [
      veil("y", layout.yaxis.range, msOf(state.morning + 0.5)),
      veil("y2", [bottom, top], msOf(state.morning + 1)),
      {
        yaxis: "y2", mode: "lines", line: replay.line, hoverinfo: "skip",
        x: dated.flatMap(({ lane }) => [at("low", lane, 0), at("high", lane, 1), null]),
        y: dated.flatMap(({ y }) => [y, y, null]),
      },
      {
        yaxis: "y2", mode: "markers", marker: replay.marker, hoverinfo: "skip",
        x: dated.map(({ lane }) => at("day", lane, 0.5)), y: dated.map(({ y }) => y),
      },
    ];
  }

  function composed() {
    const { data, layout: given } = state.figure;
    const layout = { ...given, xaxis: { ...given.xaxis, range: [...(state.zoom ?? limits())] } };
    const replay = given.meta;
    const traces = data.filter((trace) => !trace.meta || trace.meta === state.goal);
    if (!replay) return { data: traces, layout };
    const said = state.morning
      ? replay.lanes.map((_, lane) => saying(replay, lane, state.morning - 1))
      : replay.totals[state.goal];
    const heading = state.morning ? "fertile today · ovulation" : "days in this cycle";
    layout.yaxis3 = { ...given.yaxis3, ticktext: [...given.yaxis3.ticktext.slice(0, -said.length - 1), heading, ...said] };
    return { data: state.morning ? [...traces, ...replayTraces(replay, layout)] : traces, layout };
  }

  function draw() {
    window.dash_clientside.set_props("cycle-chart", { figure: composed() });
    hooks.changed();
  }

  // ---- What lies over the chart. It is plain HTML, so it moves without a redraw.

  function placeOverlay() {
    if (!state.cycle || axis()?.type !== "date") return;
    const [left, right] = [axis()._offset, axis()._offset + axis()._length];
    const cursor = byId("review-cursor");
    cursor.hidden = state.day === null;
    if (!cursor.hidden) {
      const days = [state.day, state.from ?? state.day];
      const [from, to] = [Math.min(...days), Math.max(...days) + 1].map((day) => clamp(pixelOf(day), left, right));
      Object.assign(cursor.style, { left: `${from}px`, width: `${to - from}px` });
      cursor.classList.toggle("fever", state.from !== null);
    }
    for (const handle of document.querySelectorAll(".review-handle")) {
      const x = pixelOf(startDays()[handle.dataset.edge] ?? NaN);
      handle.hidden = !(x >= left && x <= right);
      handle.style.left = `${x}px`;
    }
  }

  const startDays = () => (state.cycle.open ? [1] : [1, state.cycle.days + 1]);

  function choose(day, from = state.from) {
    const [first, last] = limits().map(dayAt);
    Object.assign(state, { day: day === null ? null : clamp(day, first, last - 1), from });
    const outside = state.zoom && day !== null && (msOf(state.day + 1) < state.zoom[0] || msOf(state.day) > state.zoom[1]);
    if (outside) zoomBy(1);
    placeOverlay();
    hooks.changed();
  }

  function zoomBy(factor) {
    const [low, high] = state.zoom ?? limits();
    const half = Math.max((high - low) * factor, MIN_ZOOM_MS) / 2;
    const wanted = state.day === null ? (low + high) / 2 : msOf(state.day + 0.5);
    const middle = clamp(wanted, limits()[0] + half, limits()[1] - half);
    state.zoom = 2 * half < limits()[1] - limits()[0] ? [middle - half, middle + half] : null;
    draw();
  }

  function noteZoom() {
    const range = axis().range.map(axis().r2l);
    state.zoom = range[1] - range[0] < limits()[1] - limits()[0] - 1000 ? range : null;
    hooks.changed();
  }

  function dragStart(down) {
    const handle = down.target;
    const from = startDays()[handle.dataset.edge];
    handle.setPointerCapture(down.pointerId);
    handle.onpointermove = (move) => {
      choose(Math.round(dayUnder(move)), null);
      handle.style.left = `${pixelOf(state.day)}px`;
    };
    handle.onlostpointercapture = (up) => {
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

  // dcc.Graph makes its plot only once Plotly has loaded.
  function listen() {
    if (!plot()?.on) return requestAnimationFrame(listen);
    plot().on("plotly_afterplot", () => { placeOverlay(); hooks.painted(); });
    plot().on("plotly_relayout", (change) => "xaxis.range[0]" in change && noteZoom());
    placeOverlay();
    hooks.painted();
  }

  return {
    state, hooks, choose, zoomBy, dateOf, startDays,
    set(changes) {
      Object.assign(state, changes);
      draw();
    },
    // With `stay`, this is the same cycle after a decision: the zoom, the chosen date and the morning are kept.
    show(figure, cycle, stay) {
      if (!state.figure) listen();
      const moved = stay ? (msOf(1) - Date.parse(cycle.start)) / DAY_MS : 0;
      const day = stay && state.day !== null ? state.day + moved : null;
      const morning = stay && state.morning ? clamp(state.morning + moved, 1, cycle.days) : null;
      Object.assign(state, { figure, cycle, day, morning, from: null, zoom: stay ? state.zoom : null });
      draw();
    },
  };
})();
