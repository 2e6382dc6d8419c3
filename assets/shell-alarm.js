// What the last action came to: the red banner for a failure, a passing line for a success.
(() => {
  const STATUS_MS = 6000;
  const UNAUTHORIZED = 401;
  const UNPROCESSABLE = 422;

  /** @param {string} id */
  const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
  let fading = 0;

  /** @type {Shell["say"]} */
  function say(message) {
    clearTimeout(fading);
    byId("status").textContent = message;
    if (message) fading = window.setTimeout(() => say(""), STATUS_MS);
  }

  /** @type {Shell["clearAlarm"]} */
  function clearAlarm() {
    byId("alarm").togglePopover(false);
  }

  /**
   * @param {Failure["kind"]} kind
   * @param {string} title
   * @param {string} message
   */
  function raise(kind, title, message) {
    const here = encodeURIComponent(location.pathname + location.search);
    byId("alarm-title").textContent = title;
    byId("alarm-message").textContent = message;
    byId("alarm-action").hidden = kind !== "signed-out";
    byId("alarm-action").setAttribute("href", `/login?next=${here}`);
    say("");
    clearAlarm();
    byId("alarm").showPopover(); // anew, so that it lies above any open dialog
    window.dispatchEvent(new CustomEvent("cyclescope:failed", { detail: { kind, message } }));
  }

  /** @type {Shell["alarm"]} */
  function alarm(message) {
    raise("refused", "Not done.", message);
  }

  /** @type {Shell["signedOut"]} */
  function signedOut() {
    const isSaid = byId("alarm").matches(":popover-open") && !byId("alarm-action").hidden;
    if (!isSaid) raise("signed-out", "Signed out.", "Your sign-in has ended.");
  }

  /**
   * Raises the alarm for a request that failed.
   * @param {Response | null} response null if none came
   * @param {string} title says what was lost
   */
  async function explain(response, title = "Not saved.") {
    if (!response) {
      const advice = "The server cannot be reached. Reload, and check your last change.";
      return raise("failed", title, advice);
    }
    if (response.status === UNAUTHORIZED) {
      return raise("signed-out", title, "Your sign-in has ended.");
    }
    const body = await response.json().catch(() => ({}));
    const message = body.error ?? `The server answered ${response.status}.`;
    if (response.status === UNPROCESSABLE) alarm(message);
    else raise("failed", "That did not work.", message);
  }

  /** @type {Shell["post"]} */
  async function post(path, body, { quiet = false } = {}) {
    const headers = { "Content-Type": "application/json", Accept: "application/json" };
    const request = { method: "POST", headers, body: JSON.stringify(body) };
    const response = await fetch(path, request).catch(() => null);
    const answer = response?.ok ? await response.json().catch(() => undefined) : undefined;
    if (answer === undefined && !quiet) await explain(response?.ok ? null : response);
    return answer;
  }

  /** @type {Shell["callbackResolved"]} */
  function callbackResolved(callback, { error }) {
    if (!error) return;
    const isPage = callback.outputs.some(({ id }) => id === "page");
    const title = isPage ? "The page did not load." : undefined;
    if (error instanceof Response) explain(error, title);
    else if (!callback.clientside_function) explain(null, title);
    else raise("failed", "That did not work.", "This page met an error. Reload it.");
  }

  byId("alarm-close").addEventListener("click", clearAlarm);

  const shared = { alarm, clearAlarm, say, signedOut, post, callbackResolved };
  window.cyclescope = { ...window.cyclescope, ...shared };
  window.dash_clientside = {
    ...window.dash_clientside,
    alarm: { refused: (/** @type {{message: string}} */ { message }) => alarm(message) },
  };
})();
