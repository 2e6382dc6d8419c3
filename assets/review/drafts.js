// Text that is not saved yet belongs to its cycle. It outlasts a visit to another page.

/** @type {Map<string, string>} By the cycle's name. */
const drafts = new Map();

window.addEventListener("beforeunload", (event) => {
  if (drafts.size) event.preventDefault();
});

/** The box for a note or a reason. */
export class DraftBox {
  /** What Enter makes of the text. It is a note again once she leaves the box. */
  intent = "note";
  #cycle = "";
  #box;

  /** @param {HTMLTextAreaElement} box */
  constructor(box) {
    this.#box = box;
    box.addEventListener("input", () => this.#write(box.value));
    box.addEventListener("blur", () => {
      if (document.hasFocus()) this.intent = "note";
    });
  }

  get text() {
    return this.#box.value.trim();
  }

  /** @param {string} intent */
  ask(intent) {
    this.#box.focus();
    this.intent = intent;
  }

  /**
   * Drops text that has been saved, and keeps whatever she has typed since.
   * @param {string} saved
   */
  consume(saved) {
    if (this.text.startsWith(saved)) this.#write(this.text.slice(saved.length).trim());
  }

  /**
   * Shows a cycle's draft. If it `stays` the same cycle, under a new start, the text goes along.
   * @param {string} cycle
   * @param {boolean} stays
   */
  turnTo(cycle, stays) {
    if (cycle === this.#cycle) return;
    const text = (stays && this.#box.value) || (drafts.get(cycle) ?? "");
    if (stays) drafts.delete(this.#cycle);
    this.#cycle = cycle;
    this.intent = "note";
    this.#write(text);
  }

  /** @param {string} text */
  #write(text) {
    if (this.#box.value !== text) this.#box.value = text;
    if (text.trim()) drafts.set(this.#cycle, text);
    else drafts.delete(this.#cycle);
  }
}
