// Moving between pages. This keeps the address, and dashboard/web/routing.py draws it.
(() => {
  const here = () => location.pathname + location.search;

  let shown = ""; // the address that the page on the screen stands for
  let requests = 0;
  let stay = new AbortController();
  let focusedId = "";
  let scrollsToTop = false;

  /** @type {Shell["redraw"]} */
  function redraw() {
    shown = here();
    focusedId = document.activeElement?.id ?? "";
    stay.abort();
    document.getElementById("page")?.setAttribute("aria-busy", "true");
    dash_clientside.set_props("page-wanted", { data: { address: shown, request: ++requests } });
  }

  /** @type {Shell["setAddress"]} */
  function setAddress(address, { push = false } = {}) {
    if (push) history.pushState(null, "", address);
    else history.replaceState(null, "", address);
    shown = here();
  }

  /** @type {Shell["go"]} */
  function go(address) {
    const next = new URL(address, location.href);
    scrollsToTop = next.pathname !== location.pathname;
    setAddress(next, { push: next.href !== location.href });
    leave();
  }

  function leave() {
    cyclescope.clearAlarm();
    cyclescope.say("");
    dash_clientside.set_props("dialog", { opened: false });
    window.dispatchEvent(new Event("cyclescope:left"));
    redraw();
  }

  /** Draws the first page once Dash is ready, and then those that Back and Forward lead to. */
  function start() {
    window.addEventListener("popstate", () => here() !== shown && leave());
    redraw();
  }

  function markSection() {
    const section = `/${location.pathname.split("/")[1]}`;
    for (const link of document.querySelectorAll(".topbar nav a")) {
      link.ariaCurrent = link.getAttribute("href") === section ? "page" : null;
    }
  }

  /** @param {string} title */
  function drawn(title) {
    if (!title) return;
    document.title = `${title} · Cyclescope`;
    document.getElementById("page")?.removeAttribute("aria-busy");
    markSection();
    if (scrollsToTop) window.scrollTo(0, 0);
    scrollsToTop = false;
    // React paints the new page just after this callback.
    requestAnimationFrame(() => {
      document.getElementById(focusedId)?.focus({ preventScroll: true });
      window.dispatchEvent(new Event("cyclescope:drawn"));
    });
  }

  /** @type {Shell["pageSignal"]} */
  function pageSignal() {
    if (stay.signal.aborted) stay = new AbortController();
    return stay.signal;
  }

  // A link with data-page opens its page without a reload.
  document.addEventListener("click", (event) => {
    const link = event.target instanceof Element && event.target.closest("a[data-page]");
    const opensElsewhere = event.ctrlKey || event.metaKey || event.shiftKey || event.altKey;
    if (!(link instanceof HTMLAnchorElement) || opensElsewhere || event.defaultPrevented) return;
    event.preventDefault();
    go(link.href);
  });

  /** @param {{value: string, data?: Record<string, string>, hrefField: string}} cell */
  function PageLink({ value, data, hrefField }) {
    return React.createElement("a", { href: data?.[hrefField], "data-page": "" }, value);
  }

  window.cyclescope = { ...window.cyclescope, go, redraw, setAddress, pageSignal };
  window.dash_clientside = { ...window.dash_clientside, pages: { start, drawn } };
  window.dashAgGridComponentFunctions = { ...window.dashAgGridComponentFunctions, PageLink };
})();
