// Mounts the two workbenches and the contact sheet, whose modules are in the folder `review`.
(() => {
  /** @typedef {(root: HTMLElement, opening: any, signal: AbortSignal) => void} Mount */

  /**
   * Waits for the empty element that the page has just been given.
   * @param {string} id
   * @param {AbortSignal} signal
   */
  async function emptyRoot(id, signal) {
    while (!signal.aborted) {
      const root = document.getElementById(id);
      if (root && !root.firstChild) return root;
      await new Promise(requestAnimationFrame);
    }
    return null;
  }

  /**
   * Returns the clientside callback that mounts a module.
   * @param {string} id
   * @param {() => Promise<{mount: Mount}>} load
   */
  const mounting = (id, load) => async (/** @type {string} */ opening) => {
    const signal = cyclescope.pageSignal();
    const { mount } = await load();
    const root = await emptyRoot(id, signal);
    if (root) mount(root, JSON.parse(opening), signal);
    return dash_clientside.no_update;
  };

  const workbench = mounting("review", () => import("./review/controls.js"));
  const sheet = mounting("sheet", () => import("./review/sheet.js"));
  const reading = mounting("reading", () => import("./review/reading.js"));
  window.dash_clientside = { ...window.dash_clientside, review: { workbench, sheet, reading } };
})();
