// Sends the forms and buttons of dashboard/components/forms.py, and shows their answers.
(() => {
  const DOUBLE_CLICK_MS = 600; // a little over the 500 ms that systems allow by default
  const DOUBLE_CLICK_PX = 8;

  /**
   * @typedef {object} ActionResult As in dashboard/web/actions.py.
   * @property {string} [message]
   * @property {string} [go]
   * @property {string} [download]
   * @property {boolean} [redraw]
   * @property {string} [refusal]
   * @property {string} [field]
   */

  /** @type {Map<string, HTMLElement>} The form or button that waits for an answer, by action. */
  const waiting = new Map();
  let refusedId = "";
  let sendings = 0;
  let sentFrom = ""; // the path of the page that sent the last action
  /** @type {string | null} An action's message, while the page that shows its effect is awaited. */
  let dueMessage = null;
  /** @type {Map<string, string>} What was typed and not yet sent, by the id of its field. */
  const typedTexts = new Map();

  /**
   * Returns the fixed values of a form or a button, as pairs of name and text.
   * @param {HTMLElement | null} element
   */
  function fixedValues(element) {
    const values = Object.entries(JSON.parse(element?.dataset.values ?? "{}"));
    return values.flatMap(([name, texts]) => [texts].flat().map((text) => [name, `${text ?? ""}`]));
  }

  /**
   * Returns what a form shows, and then the fixed values that no field replaces.
   * @param {HTMLFormElement} form
   * @param {HTMLElement | null} submitter
   */
  function valuesOf(form, submitter) {
    const typed = [...new FormData(form)].map(([name, text]) => [name, String(text)]);
    const fixed = fixedValues(form).filter(([name]) => !form.elements.namedItem(name));
    return [...fixedValues(submitter), ...typed, ...fixed];
  }

  /**
   * @param {HTMLElement} source
   * @param {string[][]} values
   */
  function send(source, values) {
    const action = source.dataset.action ?? "";
    if (waiting.has(action) || dueMessage !== null) return;
    sentFrom = location.pathname;
    waiting.set(action, source);
    source.ariaBusy = "true";
    cyclescope.clearAlarm();
    cyclescope.say("");
    if (document.getElementById(refusedId)) dash_clientside.set_props(refusedId, { error: null });
    dash_clientside.set_props({ sent: action }, { data: { values, sending: ++sendings } });
  }

  /** @param {string} action */
  function release(action) {
    waiting.get(action)?.removeAttribute("aria-busy");
    waiting.delete(action);
  }

  /**
   * @param {string} fieldId
   * @param {string} message
   */
  function refuse(fieldId, message) {
    const field = document.getElementById(fieldId);
    if (!field) return cyclescope.alarm(message);
    refusedId = fieldId;
    dash_clientside.set_props(fieldId, { error: message });
    field.focus();
  }

  /**
   * @param {ActionResult | undefined} answer
   * @param {{answered: string}} id
   */
  function answered(answer, { answered: action }) {
    if (!answer || !waiting.has(action)) return;
    release(action);
    if (answer.refusal) return refuse(`${action}-${answer.field}`, answer.refusal);
    if (answer.download) location.assign(answer.download);
    const isStillHere = location.pathname === sentFrom;
    if (isStillHere && (answer.go || answer.redraw)) {
      typedTexts.clear();
      dueMessage = answer.message ?? "";
      if (answer.go) cyclescope.go(answer.go);
      else cyclescope.redraw();
    } else {
      cyclescope.say(answer.message ?? "");
    }
    cyclescope.watchJobs();
  }

  /**
   * @param {HTMLFormElement} form
   * @param {HTMLElement | null} submitter
   */
  function applyFilters(form, submitter) {
    const given = valuesOf(form, submitter).filter(([, text]) => text !== "");
    const query = given.length ? `?${new URLSearchParams(given)}` : "";
    cyclescope.go(form.dataset.filters + query);
  }

  /**
   * @param {string} value
   * @param {{value: string}[]} options
   * @param {{filter: string, shown: number}} id
   */
  function filterChosen(value, options, { filter: name, shown }) {
    const field = document.querySelector(`form[data-filters] [name="${CSS.escape(name)}"]`);
    if (!(field instanceof HTMLInputElement) || !field.form) return;
    // Dash also calls when the field is drawn, which is no choice.
    if (value !== options[shown]?.value) applyFilters(field.form, null);
  }

  document.addEventListener("submit", (event) => {
    const form = /** @type {HTMLFormElement} */ (event.target);
    if (!form.dataset.action && !form.dataset.filters) return;
    event.preventDefault();
    if (form.dataset.filters) applyFilters(form, event.submitter);
    else send(form, valuesOf(form, event.submitter));
  });

  document.addEventListener("click", ({ target }) => {
    const button = target instanceof Element ? target.closest("button") : null;
    if (button?.dataset.action) send(button, fixedValues(button));
    if (button?.dataset.closesDialog) dash_clientside.set_props("dialog", { opened: false });
  });

  /** @type {Shell["dropSecondClicks"]} */
  function dropSecondClicks(controls, signal) {
    /** @type {MouseEvent | null} */
    let first = null;

    /** @param {MouseEvent} click */
    function check(click) {
      if (!click.detail) return; // made by a key
      const control = click.target instanceof Element ? click.target.closest(controls) : null;
      const isSoon = first && click.timeStamp - first.timeStamp < DOUBLE_CLICK_MS;
      const isNear = first && Math.hypot(click.x - first.x, click.y - first.y) < DOUBLE_CLICK_PX;
      // The system counts clicks by the person's own setting, which may be slower.
      if (isNear && (isSoon || click.detail === 2)) {
        click.preventDefault();
        click.stopImmediatePropagation();
        if (control instanceof HTMLElement) control.blur();
      } else first = control ? click : null;
    }

    window.addEventListener("click", check, { capture: true, signal });
    window.addEventListener("input", () => (first = null), { signal });
  }

  dropSecondClicks('button[data-action], form[data-action] button[type="submit"]');

  window.addEventListener("input", ({ target }) => {
    const isText = target instanceof HTMLInputElement && target.matches(".mantine-TextInput-input");
    if (isText && target.closest("#page")) typedTexts.set(target.id, target.value);
  });
  window.addEventListener("cyclescope:left", () => typedTexts.clear());

  window.addEventListener("cyclescope:drawn", () => {
    if (dueMessage !== null) cyclescope.say(dueMessage);
    dueMessage = null;
    // The end of a job draws the page again, and must not take what someone is typing.
    for (const [id, value] of typedTexts) {
      if (document.getElementById(id)) dash_clientside.set_props(id, { value });
    }
  });

  window.addEventListener("cyclescope:failed", (event) => {
    if (event.detail.kind === "refused") return;
    [...waiting.keys()].forEach(release);
    dueMessage = null;
  });

  window.cyclescope = { ...window.cyclescope, dropSecondClicks };
  window.dash_clientside = { ...window.dash_clientside, forms: { answered, filterChosen } };
})();
