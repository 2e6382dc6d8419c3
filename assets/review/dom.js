// Small helpers for the document, and for dates as the workbench writes them.

const MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");

/**
 * Returns the workbench's element `review-<name>`.
 * @param {string} name
 */
export const part = (
  name,
) => /** @type {HTMLElement} */ (document.getElementById(`review-${name}`));

/**
 * Returns the workbench's field `review-<name>`.
 * @param {string} name
 */
export const field = (name) => /** @type {HTMLInputElement} */ (part(name));

/**
 * Makes an element. Strings among its children stay text.
 * @param {string} tag
 * @param {object} properties
 * @param {(Node | string)[]} children
 */
export function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/**
 * Returns the event's target, or its nearest ancestor, that matches a selector.
 * @param {Event} event
 * @param {string} selector
 */
export function hit({ target }, selector) {
  const found = target instanceof Element ? target.closest(selector) : null;
  return found instanceof HTMLElement ? found : null;
}

/**
 * @param {number} value
 * @param {number} low
 * @param {number} high
 */
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/**
 * Writes an ISO date as "3 Mar", or as "3 Mar 2026".
 * @param {string} iso
 */
export function dayText(iso, withYear = false) {
  const [year, month, day] = iso.split("-").map(Number);
  return `${day} ${MONTHS[month - 1]}${withYear ? ` ${year}` : ""}`;
}

/** @param {Record<string, string>} query */
export const addressOf = (query) => `/review?${new URLSearchParams(query)}`;

/**
 * Returns what tells one cycle from another.
 * @param {{query: Record<string, string>}} view
 */
export const nameOf = ({ query }) => `${query.start} ${query.user}`;
