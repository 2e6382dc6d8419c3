// The workbench in the browser: keys and buttons become commands, and each answer is painted whole.
(() => {
  const TRAIL_SHOWN = 3;
  const MESSAGE_MS = 6000;
  const NOTE_MS = 300; // browsers limit how often the address may change
  const byId = (id) => document.getElementById(id);
  const setProps = (id, props) => window.dash_clientside.set_props(id, props);
  const chart = window.cycleChart;
  const dateText = new Intl.DateTimeFormat("en-US", { day: "numeric", month: "short", year: "numeric", timeZone: "UTC" });

  let view;
  let sent = null; // the command in flight: only one is, so that no decision lands on a cycle unseen
  let waiting = null; // a step that was asked for meanwhile
  let fading, noting;
  const trail = []; // the cycles that she came through, oldest first
  const painted = {};
  const drafts = new Map();
  const nameOf = ({ query }) => `${query.start} ${query.user}`;

  function day(iso, withYear) {
    const [month, date, year] = dateText.format(new Date(iso)).split(/,? /);
    return withYear ? `${date} ${month} ${year}` : `${date} ${month}`;
  }

  // ---- Commands

  const request = (details) => ({ query: view.query, in_hand: chart.inHand().map(({ key }) => key), nonce: Math.random(), ...details });

  function send(store, command, how = {}) {
    sent = { ...how, charts: chart.inHand() };
    byId("review").setAttribute("aria-busy", "true");
    setProps(store, { data: request(command) });
  }

  function look(command, how) {
    if (sent) waiting = () => look(command, how);
    else send("review-look", command, how);
  }

  function decide(command) {
    if (sent) return void (sent.missedKey = true);
    if (!(view.cycle || command.do === "undo")) return;
    send("review-do", { seen: view.seen, reason: byId("review-reason").value, ...command });
    say("Saving…", "saving");
  }

  const correct = (action, details) => decide({ do: "decide", action, ...details });
  const amend = (changes) => look({ do: "show", query: { ...view.query, ...changes } }, { stay: true });
  const open = (query, how) => look({ do: "show", query }, how);
  const nearerStart = (to) => chart.startDays().reduce((a, b) => (Math.abs(b - to) < Math.abs(a - to) ? b : a));
  const moveStart = (from, to) => correct("move_start", { date: chart.dateOf(from), new_date: chart.dateOf(to) });

  const onChosenDay = (act) => () =>
    chart.state.day === null ? say("First choose a day: click the chart, or press ← or →.", "hint") : act(chart.state.day);

  const withText = (action, hint) => () => {
    if (byId("review-reason").value.trim()) return correct(action);
    byId("review-reason").dataset.action = action;
    byId("review-reason").focus();
    say(hint, "hint");
  };

  function filterBy(values) {
    const { unit, span, forecasts } = view.query;
    trail.length = 0;
    open({ unit, span, forecasts, ...values }, { untrailed: true });
  }

  const actions = {
    approve: () => decide({ do: "approve" }),
    next: () => look({ do: "next" }),
    previous() {
      if (sent) waiting = actions.previous;
      else if (trail.length) open(trail.pop().query, { untrailed: true });
      else look({ do: "previous" }, { untrailed: true });
    },
    first: () => open({ ...view.query, user: "" }),
    open: ({ start }) => open({ ...view.query, start }),
    decide: ({ action, subject }) => correct(action, { subject }),
    accept: ({ suggestion }) => decide({ do: "accept", suggestion }),
    dismiss: ({ suggestion }) => decide({ do: "dismiss", suggestion }),
    undo: ({ step }) => decide({ do: "undo", step }),
    note: withText("note", "Write the note, then press Enter."),
    secondLook: withText("second_look", "Write your question, then press Enter."),
    moveStart: onChosenDay((to) => moveStart(nearerStart(to), to)),
    addStart: onChosenDay((on) => correct("add_start", { date: chart.dateOf(on) })),
    removeStart: onChosenDay((near) => correct("remove_start", { date: chart.dateOf(nearerStart(near)) })),
    setOvulation: onChosenDay((on) => correct("set_ovulation", { new_date: chart.dateOf(on) })),
    clearOvulation: () => correct("clear_ovulation"),
    fever: onChosenDay((on) => {
      if (chart.state.from === null) return chart.choose(on, on), say("Choose the fever’s last day, then press Fever again.", "hint");
      const [date, end_date] = [chart.state.from, on].map(chart.dateOf).sort();
      correct("fever", { date, end_date });
    }),
    option: ({ name, value }) => amend({ [name]: value }),
    switchUnit() {
      const unit = view.query.unit === "F" ? "C" : "F";
      document.cookie = `unit=${unit}; path=/; max-age=31536000; SameSite=Lax`;
      amend({ unit });
    },
    switchForecasts: () => amend({ forecasts: view.query.forecasts ? "" : "no" }),
    goal: ({ goal }) => chart.aimFor(goal),
    unzoom: () => chart.zoomBy(Infinity),
    clearFilter: () => filterBy({}),
  };

  function replayBy(step) {
    const { morning, cycle } = chart.state;
    const next = morning ? morning + step : step > 0 ? 1 : cycle.days;
    chart.replay(next > cycle.days ? null : Math.max(next, 1));
  }

  const stepDay = (step) => (event) =>
    chart.choose(chart.state.day === null ? 1 : chart.state.day + step * (event.shiftKey ? 7 : 1));

  // Keys with no button of their own.
  const chartKeys = {
    ArrowLeft: stepDay(-1),
    ArrowRight: stepDay(1),
    Escape: () => chart.choose(null, null),
    "+": () => chart.zoomBy(0.5),
    "=": () => chart.zoomBy(0.5),
    "-": () => chart.zoomBy(2),
    ",": () => replayBy(-1),
    ".": () => replayBy(1),
    g: () => chart.aimFor(chart.state.goal === "avoid" ? "conceive" : "avoid"),
    n: () => byId("review-reason")?.focus(),
  };

  // ---- Painting

  function say(text, kind) {
    Object.assign(byId("review-message"), { textContent: text, className: kind });
    clearTimeout(fading);
    if (kind !== "saving") fading = setTimeout(() => (byId("review-message").textContent = ""), MESSAGE_MS);
  }

  function paintTrail() {
    const others = new Map(trail.filter((each) => nameOf(each) !== nameOf(view)).map((each) => [nameOf(each), each]));
    const rows = [...[...others.values()].slice(-TRAIL_SHOWN), ...(view.cycle ? [{ query: view.query, current: true }] : [])];
    byId("review-trail").replaceChildren(...rows.map(({ query, status, current }) => {
      const row = Object.assign(document.createElement("a"), { className: `review-item ${status ?? ""}`, href: address(query) });
      row.append(Object.assign(document.createElement("b"), { textContent: query.user }));
      row.append(Object.assign(document.createElement("span"), { textContent: day(query.start, true) }));
      if (current) row.setAttribute("aria-current", "true");
      return row;
    }));
  }

  function paintOptions() {
    let filters = 0;
    for (const control of document.querySelectorAll(".review-filter [name]")) {
      const value = view.query[control.name] ?? "";
      filters += value !== "";
      if (control !== document.activeElement) {
        control.value = value && control.dataset.scale ? Math.round(value * control.dataset.scale) : value;
      }
    }
    Object.assign(byId("review-filter-count"), { textContent: filters, hidden: !filters });
    byId("review-span").value = Number(view.query.span ?? byId("review-span").dataset.usual);
    byId("review-unit").textContent = `°${view.query.unit ?? "C"}`;
    byId("review-forecasts").setAttribute("aria-pressed", !view.query.forecasts);
    byId("review-replay").classList.toggle("off", Boolean(view.query.forecasts));
  }

  chart.hooks.changed = () => {
    const { day: chosen, morning, cycle, goal, zoom } = chart.state;
    const inside = chosen >= 1 && chosen <= cycle.days;
    byId("review-day").textContent = chosen === null ? "Click a day" : `${inside ? `Day ${chosen}, ` : ""}${day(chart.dateOf(chosen))}`;
    byId("review-day").classList.toggle("chosen", chosen !== null);
    byId("review-unzoom").hidden = !zoom;
    Object.assign(byId("review-morning"), { max: cycle.days + 1, value: morning ?? cycle.days + 1 });
    byId("review-as-of").textContent = morning
      ? `As of noon on day ${morning}, ${day(chart.dateOf(morning), true)}.`
      : "Each day as forecast at its noon.";
    byId("review-replay").dataset.goal = goal;
    document.querySelectorAll("button[data-goal]").forEach((each) => each.setAttribute("aria-pressed", each.dataset.goal === goal));
    clearTimeout(noting);
    noting = setTimeout(noteReplay, NOTE_MS);
  };

  // The server needs neither the morning nor the goal, so they live in the address's fragment.
  function noteReplay() {
    const { morning, goal } = chart.state;
    const hash = String(new URLSearchParams({ ...(morning && { morning }), ...(goal !== "avoid" && { goal }) }));
    if (hash !== location.hash.slice(1)) history.replaceState(null, "", Object.assign(new URL(location), { hash }));
  }

  function resume({ searchParams, hash }) {
    const noted = new URLSearchParams(hash.slice(1));
    const [morning, knownDay] = [noted.get("morning"), searchParams.get("known_day")].map((text) => parseInt(text));
    if (noted.get("goal") === "conceive") chart.aimFor("conceive");
    if (morning >= 1 && morning <= view.cycle.days) chart.replay(morning);
    if (knownDay) chart.choose(knownDay), say(`The models were scored against ovulation on day ${knownDay}.`, "hint");
  }

  chart.hooks.startDragged = moveStart;

  const address = (query) => `/review?${new URLSearchParams(query)}`;

  function settle() {
    sent = null;
    byId("review").removeAttribute("aria-busy");
    const step = waiting;
    waiting = null;
    if (step) setTimeout(step);
  }

  // Text that she has not saved stays with its cycle.
  function keepDraft(before, stay) {
    const box = byId("review-reason");
    if (view.saved) box.value = "";
    if (stay || !before) return;
    drafts.set(nameOf(before), box.value);
    box.value = drafts.get(nameOf(view)) ?? "";
    drafts.delete(nameOf(view));
  }

  function afterPaint() {
    if (!waiting) setProps("review-idle", { data: request({ next: view.next }) });
    settle();
  }

  function paint(next) {
    const [before, how] = [view, sent ?? {}];
    view = next;
    const same = before && nameOf(before) === nameOf(view);
    const stay = Boolean(before?.cycle && (same || view.stay || how.stay));
    if (view.undone && trail.length && nameOf(trail.at(-1)) === nameOf(view)) {
      view.query = trail.pop().query;
    } else if (before?.cycle && !stay && !how.untrailed) {
      trail.push({ query: before.query, status: view.left ?? before.cycle.status });
    }
    history[before && !stay && !how.popped ? "pushState" : "replaceState"](null, "", address(view.query));
    for (const [name, html] of Object.entries(view.html)) {
      if (painted[name] !== html) byId(`review-${name}`).innerHTML = painted[name] = html;
    }
    byId("review").classList.toggle("vacant", !view.cycle);
    paintTrail();
    paintOptions();
    if (view.chart) chart.show(how.charts?.find(({ key }) => key === view.chart.key) ?? view.chart, view.cycle, stay);
    const missed = how.missedKey ? "Your next key came before this was shown, and did nothing." : "";
    if (view.saved) say(`Saved. ${view.saved}. ${missed}`.trim(), "saved");
    else if (missed || byId("review-message").className === "hint") say(missed, "hint");
    if (view.conflict) say("", "hint"), window.cyclescope.alarm(view.conflict);
    if (byId("review-reason")) keepDraft(before, stay);
    requestAnimationFrame(() => setTimeout(afterPaint));
  }

  window.dash_clientside = {
    ...window.dash_clientside,
    review: {
      paint(next) {
        if (!byId("review-help")) return void requestAnimationFrame(() => window.dash_clientside.review.paint(next));
        if (!view) chart.start(next.config);
        const opened = !view && new URL(location);
        paint(next);
        if (opened && view.cycle) resume(opened);
      },
      prepare(ahead) {
        if (ahead?.figure && view.chart && !sent) chart.prepare(ahead);
      },
      jobFinished(job) {
        // A cycle on the screen is left as it is: a decision on it is refused if it has changed.
        if (job?.name === "Analysis" && view && !view.cycle && !sent) actions.first();
        return window.dash_clientside.no_update; // the output only ties this callback to this page
      },
    },
  };

  // ---- Events

  const listen = (target, type, handle) => target.addEventListener(type, (event) => view && handle(event));

  listen(document, "click", (event) => {
    const button = event.target.closest("#review [data-do]");
    const item = event.target.closest("a.review-item");
    if (event.detail) event.target.closest("#review :is(button, a, summary)")?.blur(); // so that Enter approves
    if (button) actions[button.dataset.do](button.dataset);
    if (item && !event.ctrlKey && !event.metaKey) {
      event.preventDefault();
      open(Object.fromEntries(new URL(item.href).searchParams));
    }
  });

  function keyInField(event) {
    const field = event.target;
    if (event.key !== "Escape" && (event.key !== "Enter" || event.shiftKey)) return;
    event.preventDefault();
    if (field.id === "review-reason" && event.key === "Enter" && field.value.trim()) correct(field.dataset.action ?? "note");
    delete field.dataset.action;
    field.blur();
  }

  listen(document, "keydown", (event) => {
    const { key, target } = event;
    if (event.metaKey || event.ctrlKey !== event.altKey || document.querySelector("dialog[open]")) return;
    if (target.matches("textarea, select, input:not([type=range])")) return keyInField(event);
    if (key === "Enter" && target.matches("a, button, summary")) return;
    if (key.startsWith("Arrow") && target.matches("input")) return;
    const button = [...document.querySelectorAll("#review [data-key]")].find((each) => each.dataset.key === key);
    if (button && (!event.repeat || "jk".includes(key))) button.click();
    else if (view.cycle && key in chartKeys) chartKeys[key](event);
    else return;
    event.preventDefault();
  });

  listen(document, "change", ({ target }) => {
    if (target.id === "review-span" && target.reportValidity()) amend({ span: target.value });
    if (!target.closest(".review-filter")) return;
    const controls = [...target.form.querySelectorAll("[name]")].filter((control) => control.value);
    filterBy(Object.fromEntries(controls.map(({ name, value, dataset }) => [name, dataset.scale ? String(value / dataset.scale) : value])));
    if (target.matches("select")) target.blur();
  });

  listen(document, "input", ({ target }) => {
    if (target.id === "review-morning") chart.replay(target.value === target.max ? null : Number(target.value));
  });

  listen(window, "beforeunload", (event) => [byId("review-reason")?.value, ...drafts.values()].some(Boolean) && event.preventDefault());
  listen(window, "popstate", () => open(Object.fromEntries(new URLSearchParams(location.search)), { popped: true, untrailed: true }));
  listen(window, "cyclescope:failed", () => {
    say("", "hint");
    waiting = null;
    settle();
  });
})();
