// A user's page: the timeline's zoom and clicks, and the choices that its URL holds.
(() => {
  const dash = (window.dash_clientside ??= {});
  const YEAR_SECONDS = 365 * 86400;

  function withQuery(changes) {
    const url = new URL(location);
    for (const [name, value] of Object.entries(changes)) url.searchParams.set(name, value);
    return url;
  }

  // Plotly's own click event needs a hovered point, so it misses gaps and any click that a redraw interrupts.
  document.addEventListener("click", ({ target, clientX }) => {
    if (!target.matches?.("#timeline .nsewdrag")) return;
    const { left, width } = target.getBoundingClientRect();
    const { range } = target.closest(".js-plotly-plot").layout.xaxis;
    const [first, last] = range.map((time) => Date.parse(`${time.slice(0, 10)}T${time.slice(11, 16) || "00:00"}Z`));
    const date = new Date(first + ((clientX - left) / width) * (last - first)).toISOString().slice(0, 10);
    dash.set_props("timeline-click", { data: { date, at: Date.now() } });
  });

  document.addEventListener("click", ({ target }) => {
    const { choice, option, from, to, prints } = target.closest?.(".page button")?.dataset ?? {};
    if (choice === "unit") document.cookie = `unit=${option}; path=/; max-age=${YEAR_SECONDS}; SameSite=Lax`;
    if (choice) location.assign(withQuery({ [choice]: option }));
    if (from) dash.set_props("timeline", { relayoutData: { "xaxis.range[0]": from, "xaxis.range[1]": to } });
    if (prints !== undefined) window.print();
  });

  dash.users = {
    go: (url) => location.assign(url),

    zoomed(change, query) {
      if (!change?.["xaxis.range[0]"] || !change["xaxis.range[1]"]) return dash.no_update;
      const range = { from: change["xaxis.range[0]"].slice(0, 10), to: change["xaxis.range[1]"].slice(0, 10) };
      history.replaceState(null, "", withQuery(range));
      return { ...query, ...range };
    },

    openCycle({ date }, shown) {
      const start = Object.keys(shown.links).sort().findLast((each) => each <= date);
      if (start) return location.assign(shown.links[start]);
      const dialog = document.getElementById("start-dialog");
      if (dialog) dash.set_props("start-date", { value: date });
      dialog?.showModal();
    },

    reloadWhenAnalysed(job) {
      if (job.name === "Analysis" && job.state === "done") location.reload();
      return dash.no_update;
    },
  };
})();
