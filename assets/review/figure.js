// One whole picture of a cycle: its plot, with the lanes' words and the legend over it. A chart has
// two, which take turns at being shown. The shown one has the ids.
import { Plot } from "./plot.js";

/** @import { Span } from "./types.d.ts" */

export class Figure {
  /**
   * @param {HTMLElement} element as in templates/review/frame.html
   * @param {object} config Plotly's
   * @param {(range: Span) => void} zoomed
   */
  constructor(element, config, zoomed) {
    this.element = element;
    this.lanes = element.children[0];
    this.legend = element.children[1];
    this.plot = new Plot(config, zoomed);
    element.prepend(this.plot.element);
  }

  /** The elements that have ids while it is shown. */
  get #named() {
    return [this.element, this.lanes, this.legend];
  }

  /** Takes it out of the document, to wait for its turn. */
  retire() {
    this.element.remove();
    this.element.ariaHidden = "true";
    this.#named.forEach((each) => each.removeAttribute("id"));
  }

  /**
   * Puts it unseen behind the shown one, where the browser lays it out and text can be measured.
   * @param {Figure} shown
   */
  standBehind(shown) {
    if (!this.element.isConnected) shown.element.after(this.element);
  }

  /**
   * Shows it in place of the other. It stays where it stands, or it would be laid out again.
   * @param {Figure} shown
   */
  takeOver(shown) {
    this.standBehind(shown);
    this.#named.forEach((each, index) => (each.id = shown.#named[index].id));
    this.element.ariaHidden = null;
    shown.retire();
  }
}
