// What every page shares: its embedded layout, the alarm for failed requests, job progress and dialogs.
(() => {
  const REFUSAL_MS = 2000;
  const BUSY_POLL_MS = 1000;
  const IDLE_POLL_MS = 20000;

  const byId = (id) => document.getElementById(id);
  const send = window.fetch.bind(window);
  const embedded = JSON.parse(byId("embedded").textContent);
  const answers = { "/_dash-layout": embedded.layout, "/_dash-dependencies": JSON.parse(byId("dependencies").textContent) };

  // ---- The alarm. Dash shows nothing when a callback fails, so a lost correction would look saved.

  let refused; // the last refusal, which may fade once the same callback has succeeded
  let fading;

  function alarm(kind, title, message) {
    byId("alarm-title").textContent = title;
    byId("alarm-message").textContent = message;
    byId("alarm-action").hidden = kind !== "signed-out";
    byId("alarm-action").href = `/login?next=${encodeURIComponent(location.pathname + location.search)}`;
    refused = undefined;
    clearTimeout(fading);
    byId("alarm").togglePopover(false);
    byId("alarm").showPopover(); // anew, so that it lies above any open dialog
  }

  function fail(kind, title, message) {
    alarm(kind, title, message);
    window.dispatchEvent(new CustomEvent("cyclescope:failed", { detail: { kind, message } }));
  }

  async function explain(response) {
    const body = await response.clone().json().catch(() => ({}));
    const message = body.error ?? `The server answered ${response.status}.`;
    if (response.status === 401) fail("signed-out", "Not saved.", "Your sign-in has ended.");
    else if (response.ok || response.status === 422) fail("refused", "Not done.", message);
    else fail("failed", "That did not work.", message);
  }

  window.fetch = async (url, options) => {
    if (url in answers) {
      return Object.assign(Response.json(null), { json: async () => answers[url] });
    }
    const response = await send(url, options).catch((error) => {
      if (error.name !== "AbortError") {
        fail("failed", "Not saved.", "The server cannot be reached. Reload, and check your last change.");
      }
      throw error;
    });
    const callback = String(options?.body).match(/^{"output":"(.*?)","outputs"/)?.[1];
    if (!response.ok || response.headers.has("X-Refused")) {
      await explain(response);
      refused = response.ok ? { callback, until: Date.now() + REFUSAL_MS } : undefined;
    } else if (refused && refused.callback === callback) {
      fading = setTimeout(() => byId("alarm").togglePopover(false), refused.until - Date.now());
      refused = undefined;
    }
    if (Number(response.headers.get("X-Newest-Job")) > newestJob) pollIn(150);
    // The alarm has said it all, so to Dash this is a callback that changed nothing.
    return callback && !response.ok ? new Response(null, { status: 204 }) : response;
  };

  byId("alarm-close").addEventListener("click", () => byId("alarm").hidePopover());

  // ---- Jobs

  const announced = new Set(embedded.jobs.filter((job) => job.finished).map((job) => job.id));
  let newestJob = 0;
  let timer;

  const share = (job) => (job.total ? ` ${Math.floor((100 * job.done) / job.total)}%` : "");
  const doing = (job) => (job.state === "waiting" ? "Waiting for its turn" : job.stage + share(job));

  function paint(element, job) {
    const bar = element.querySelector("progress");
    const endings = { done: "Finished", cancelled: "Cancelled", failed: job.error };
    element.querySelector("span").textContent = endings[job.state] ?? doing(job);
    if (job.finished) bar.value = job.state === "done" ? 1 : 0;
    else if (job.total) bar.value = job.done / job.total;
    else bar.removeAttribute("value");
  }

  function indicate(jobs) {
    const latest = [...new Map(jobs.map((job) => [job.name, job])).values()];
    const running = jobs.findLast((job) => job.state === "running");
    const failed = latest.findLast((job) => job.state === "failed" && job.name === "Analysis");
    const indicator = byId("job-indicator");
    indicator.hidden = !running && !failed;
    indicator.classList.toggle("failed", !running);
    indicator.textContent = running ? `${running.name}: ${doing(running)}` : `Analysis stopped. ${failed?.error}`;
    indicator.title = indicator.textContent;
  }

  function show(jobs) {
    newestJob = jobs.at(-1)?.id ?? 0;
    indicate(jobs);
    for (const job of jobs) {
      const bars = [...document.querySelectorAll(`[data-job="${job.id}"]`)];
      bars.forEach((bar) => paint(bar, job));
      if (job.finished && !announced.has(job.id)) {
        announced.add(job.id);
        window.dash_clientside.set_props("job-finished", { data: job });
        return pollIn(150); // one at a time, or Dash would merge them
      }
    }
    pollIn(jobs.some((job) => !job.finished) ? BUSY_POLL_MS : IDLE_POLL_MS);
  }

  async function poll() {
    const response = await send("/jobs").catch(() => null);
    if (response?.ok) return show(await response.json());
    if (response?.status !== 401) return pollIn(IDLE_POLL_MS);
    // Nobody is there, so the health data leaves the screen too.
    byId("react-entry-point").hidden = true;
    const isSaid = byId("alarm").matches(":popover-open") && !byId("alarm-action").hidden;
    if (!isSaid) alarm("signed-out", "Signed out.", "Your sign-in has ended.");
  }

  function pollIn(delayMs) {
    clearTimeout(timer);
    timer = setTimeout(poll, delayMs);
  }

  // ---- Native dialogs: data-opens="id" on a button opens one, and data-closes inside it closes it.

  document.addEventListener("click", ({ target }) => {
    const opener = target.closest?.("[data-opens]");
    if (opener) byId(opener.dataset.opens).showModal();
    target.closest?.("[data-closes]")?.closest("dialog").close();
  });

  // Dash's Select does not report its value.
  document.addEventListener("change", ({ target }) => {
    if (target.matches("select[id][data-value]")) {
      window.dash_clientside.set_props(target.id, { "data-value": target.value });
    }
  });

  // Started from here, after every other script, so that the page needs no inline script.
  document.addEventListener("DOMContentLoaded", () => {
    new DashRenderer();
    show(embedded.jobs);
  });

  window.cyclescope = { alarm: (message) => fail("refused", "Not done.", message) };
})();
