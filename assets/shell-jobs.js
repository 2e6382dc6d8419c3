// Shows the progress of background jobs. Its polling also notices that a sign-in has ended.
(() => {
  const SOON_MS = 150;
  const BUSY_POLL_MS = 700;
  const IDLE_POLL_MS = 20000;
  const UNAUTHORIZED = 401;
  const AWAY_AFTER_MS = 120000; // without a key, a touch or a move of the pointer

  /** @type {Set<number> | null} The ended jobs that the page knows of. */
  let announced = null;
  let timer = 0;
  let lastInputAt = Date.now();

  const isAway = () => Date.now() - lastInputAt > AWAY_AFTER_MS;

  /** @param {Job} job */
  function progressText(job) {
    if (job.state === "waiting") return "Waiting for its turn";
    return job.total ? `${job.stage} ${Math.floor((100 * job.done) / job.total)}%` : job.stage;
  }

  /** @param {Job} job */
  function namedProgress(job) {
    const text = progressText(job);
    return text.startsWith(job.name) ? text : `${job.name}: ${text}`;
  }

  /**
   * @param {Element} element
   * @param {Job} job
   */
  function paintBar(element, job) {
    const bar = /** @type {HTMLProgressElement} */ (element.querySelector("progress"));
    const text = /** @type {HTMLElement} */ (element.querySelector("span"));
    /** @type {Partial<Record<Job["state"], string>>} */
    const endings = { done: "Finished", cancelled: "Cancelled", failed: job.error };
    text.textContent = endings[job.state] ?? progressText(job);
    if (job.finished) bar.value = job.state === "done" ? 1 : 0;
    else if (job.total) bar.value = job.done / job.total;
    else bar.removeAttribute("value");
  }

  /** @param {Job[]} jobs */
  function paintTopBar(jobs) {
    const indicator = /** @type {HTMLElement} */ (document.getElementById("job-indicator"));
    const running = jobs.findLast((job) => job.state === "running");
    const analysis = jobs.findLast((job) => job.kind === "analysis");
    let text = "";
    if (running) text = namedProgress(running);
    else if (analysis?.state === "failed") text = `Analysis stopped. ${analysis.error}`;
    indicator.hidden = !text;
    indicator.classList.toggle("failed", !running);
    indicator.textContent = indicator.title = text;
  }

  /** @param {Job} job */
  const isAwaited = ({ id }) => document.querySelector(`[data-job="${id}"][data-redraws="true"]`);

  /** @param {Job} job */
  const changesPage = ({ kind }) => document.querySelector(`[data-redraw-after~="${kind}"]`);

  /** @param {Job[]} ended */
  function announce(ended) {
    const known = (announced ??= new Set(ended.map((job) => job.id)));
    const news = ended.filter((job) => !known.has(job.id));
    for (const job of news) {
      known.add(job.id);
      window.dispatchEvent(new CustomEvent("cyclescope:job-finished", { detail: job }));
    }
    if (ended.some(isAwaited) || news.some(changesPage)) cyclescope.redraw();
  }

  /** @param {Job[]} jobs */
  function show(jobs) {
    paintTopBar(jobs);
    if (document.querySelector('#page[aria-busy="true"]')) return pollIn(BUSY_POLL_MS);
    for (const job of jobs) {
      document.querySelectorAll(`[data-job="${job.id}"]`).forEach((bar) => paintBar(bar, job));
    }
    const ended = jobs.filter((job) => job.finished);
    // What a page asks for on this news would keep an idle sign-in alive, so it waits for her.
    if (!isAway()) announce(ended);
    pollIn(ended.length < jobs.length ? BUSY_POLL_MS : IDLE_POLL_MS);
  }

  /** Asks the server for its jobs. Returns nothing if it cannot tell. */
  async function fetchJobs() {
    const response = await fetch("/jobs").catch(() => null);
    if (response?.status === UNAUTHORIZED) {
      // Nobody is there, so the health data leaves the screen too.
      document.getElementById("page")?.setAttribute("hidden", "");
      dash_clientside.set_props("dialog", { opened: false });
      cyclescope.signedOut();
    }
    return response?.ok ? /** @type {Job[]} */ (await response.json()) : undefined;
  }

  async function poll() {
    const thisTimer = timer;
    const jobs = await fetchJobs();
    if (timer !== thisTimer) return; // a job may have started meanwhile, and a newer poll is due
    if (!jobs) return pollIn(IDLE_POLL_MS);
    document.getElementById("page")?.removeAttribute("hidden");
    show(jobs);
  }

  /** @param {number} delayMs */
  function pollIn(delayMs) {
    clearTimeout(timer);
    timer = window.setTimeout(poll, delayMs);
  }

  // Jobs that ended before the first page was asked for are no news to it.
  fetchJobs().then((jobs = []) => {
    announced ??= new Set(jobs.filter((job) => job.finished).map((job) => job.id));
  });

  const watchJobs = () => pollIn(SOON_MS);
  window.addEventListener("cyclescope:drawn", watchJobs);

  function noteInput() {
    if (isAway()) watchJobs();
    lastInputAt = Date.now();
  }

  for (const input of ["keydown", "pointerdown", "pointermove", "wheel"]) {
    window.addEventListener(input, noteInput, { capture: true, passive: true });
  }
  window.cyclescope = { ...window.cyclescope, watchJobs };
})();
