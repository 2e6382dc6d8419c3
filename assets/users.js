// The list of users and a user's page: the choices that their addresses hold, and the timeline.
(() => {
  const YEAR_SECONDS = 365 * 86400;
  const MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");

  /**
   * Returns the current address with these parameters. An empty one is left out.
   * @param {Record<string, string>} changes
   */
  function withQuery(changes) {
    const url = new URL(location.href);
    for (const [name, value] of Object.entries(changes)) {
      if (value) url.searchParams.set(name, value);
      else url.searchParams.delete(name);
    }
    return url;
  }

  /**
   * Returns one end of a Plotly date axis, such as "2026-03-12 06:30:15", in milliseconds.
   * @param {string} time
   */
  function axisMs(time) {
    const [date, clock = "00:00"] = time.split(" ");
    return Date.parse(`${date}T${clock.slice(0, "00:00".length)}Z`);
  }

  /** @param {string} time An ISO time, or one of Plotly's. */
  function dateOf(time) {
    return time.split(/[ T]/)[0];
  }

  // Plotly's own click event needs a hovered point, so it misses gaps in the readings.
  document.addEventListener("click", ({ target, clientX }) => {
    if (!(target instanceof Element) || !target.matches("#timeline .nsewdrag")) return;
    const { left, width } = target.getBoundingClientRect();
    const plot = /** @type {any} */ (target.closest(".js-plotly-plot"));
    const [first, last] = plot.layout.xaxis.range.map(axisMs);
    const clicked = new Date(first + ((clientX - left) / width) * (last - first));
    const data = { date: dateOf(clicked.toISOString()), at: Date.now() };
    dash_clientside.set_props("timeline-click", { data });
  });

  document.addEventListener("click", ({ target }) => {
    const button = target instanceof Element ? target.closest("button") : null;
    if (!button?.closest(".page:has(#timeline), .page.report")) return;
    const { choice, option = "", from, to, prints } = button.dataset;
    if (choice === "unit") {
      document.cookie = `unit=${option}; path=/; max-age=${YEAR_SECONDS}; SameSite=Lax`;
    }
    if (choice) cyclescope.go(withQuery({ [choice]: option }));
    if (from) {
      const relayoutData = { "xaxis.range[0]": from, "xaxis.range[1]": to };
      dash_clientside.set_props("timeline", { relayoutData });
    }
    if (prints) printIfSaved();
  });

  /** The letter holds the saved assessment, so one that is only typed would be missing from it. */
  function printIfSaved() {
    const form = document.querySelector(".report [data-saved]");
    const saved = form instanceof HTMLElement ? JSON.parse(form.dataset.saved ?? "{}") : {};
    const isEdited = Object.entries(saved).some(([id, text]) => {
      return /** @type {HTMLInputElement} */ (document.getElementById(id)).value !== text;
    });
    if (isEdited) cyclescope.alarm("Save the assessment first, so that the letter carries it.");
    else window.print();
  }

  // Only CSS can write in the margin of each sheet. Escaping keeps her id a string there.
  window.addEventListener("beforeprint", () => {
    const report = document.querySelector(".page.report");
    document.documentElement.classList.toggle("bare-margins", !("CSSMarginRule" in window));
    for (const name of ["printed-id", "printed-date"]) {
      const text = report?.getAttribute(`data-${name}`) ?? "";
      document.documentElement.style.setProperty(`--${name}`, `"${CSS.escape(text)}"`);
    }
  });

  /**
   * Returns whether to hide the amount and the last day of the entry that is being typed in.
   * @param {string | null} choice
   * @param {Record<string, boolean[]>} hidden By choice.
   */
  function entryChosen(choice, hidden) {
    return hidden[choice ?? ""] ?? [true, true];
  }

  /**
   * @param {Record<string, string> | null} change Plotly's relayout data.
   * @param {Record<string, string>} query
   */
  function zoomed(change, query) {
    const [from, to] = [change?.["xaxis.range[0]"], change?.["xaxis.range[1]"]];
    if (!from || !to) return dash_clientside.no_update;
    const range = { from: dateOf(from), to: dateOf(to) };
    cyclescope.setAddress(withQuery(range));
    return { ...query, ...range };
  }

  /**
   * Opens the cycle that was clicked or, before the first, offers to add a start on that day.
   * @param {{date: string} | null} click
   * @param {Record<string, string>} links The address of each cycle, by its start.
   */
  function openCycle(click, links) {
    if (!click) return;
    const earlier = Object.keys(links).filter((start) => start <= click.date);
    const start = earlier.toSorted().at(-1);
    if (start) return cyclescope.go(links[start]);
    const button = document.querySelector('button[data-action="add-start"]');
    if (!(button instanceof HTMLElement)) return;
    const { values = "{}" } = button.dataset;
    button.dataset.values = JSON.stringify({ ...JSON.parse(values), date: click.date });
    button.click();
    button.dataset.values = values;
  }

  /**
   * Keeps the list's order and page in the address, and its order through the next search.
   * @param {{colId: string, sort: string | null}[] | undefined} columns
   * @param {{currentPage: number, rowCount: number} | undefined} paging
   */
  function listChanged(columns, paging) {
    const form = document.querySelector('form[data-filters="/users"]');
    if (!columns || !paging?.rowCount || !(form instanceof HTMLElement)) return;
    if (form.closest('#page[aria-busy="true"]')) return; // the address is already the next page's
    const sorted = columns.find((column) => column.sort);
    const order = { sort: sorted?.colId ?? "", order: sorted?.sort === "desc" ? "down" : "" };
    form.dataset.values = JSON.stringify(order);
    const page = paging.currentPage ? String(paging.currentPage + 1) : "";
    cyclescope.setAddress(withQuery({ ...order, page }));
  }

  /**
   * Returns an ISO date as every screen writes it: 3 Mar 2026.
   * @param {string | null} iso
   */
  function isoDay(iso) {
    if (!iso) return "";
    const [year, month, day] = iso.split("-").map(Number);
    return `${day} ${MONTHS[month - 1]} ${year}`;
  }

  /** @param {{value: string, tones: Record<string, string>}} cell */
  function UserStatus({ value, tones }) {
    return React.createElement("span", { className: `badge ${tones[value]}` }, value);
  }

  const users = { zoomed, openCycle, listChanged, entryChosen };
  window.dash_clientside = { ...window.dash_clientside, users };
  window.dashAgGridFunctions = { ...window.dashAgGridFunctions, isoDay };
  window.dashAgGridComponentFunctions = { ...window.dashAgGridComponentFunctions, UserStatus };
})();
