// Saves a chart as SVG, or a table as CSV. dashboard/components/basics.py makes the buttons.
(() => {
  // A spreadsheet runs text that starts like this, as FORMULA in core/importers/cells says.
  const FORMULA = /^'*[=+\-@\t\r]/;
  const NUMBER = /^[+−-]?\d{1,3}(,?\d{3})*(\.\d+)?%?$/;
  const BYTE_ORDER_MARK = "\ufeff"; // without it, Excel misreads UTF-8
  const BARS_SIZE = { width: 720, height: 360 };
  const WHOLE_WIDTH_PX = 1100;
  const DATES = new Set(["from", "to"]);

  /**
   * Names a file after the heading above what is saved.
   * @param {Element} button
   */
  function fileName(button) {
    const heading = button.closest(".card")?.querySelector("h2")?.textContent;
    const words = (heading ?? document.title).toLowerCase().match(/[\p{L}\p{N}]+/gu);
    return words?.join("-") ?? "cyclescope";
  }

  /** @param {string} text */
  const asTextOnly = (text) => (FORMULA.test(text) ? `'${text}` : text);

  /** @param {HTMLTableCellElement} cell */
  function csvCell(cell) {
    const chosen = cell.querySelector("[aria-pressed=true]"); // of a row of choices
    const shown = chosen instanceof HTMLElement ? chosen : cell;
    const text = shown.innerText.replace(/\s+/g, " ").trim();
    const isNumber = cell.matches(".number") && NUMBER.test(text);
    if (isNumber) return text.replaceAll(",", "").replace("−", "-");
    return `"${asTextOnly(text).replaceAll('"', '""')}"`;
  }

  /**
   * @param {string} csv
   * @param {string} name
   */
  function saveCsv(csv, name) {
    const link = document.createElement("a");
    link.href = URL.createObjectURL(new Blob([BYTE_ORDER_MARK, csv], { type: "text/csv" }));
    link.download = `${name}.csv`;
    link.click();
    URL.revokeObjectURL(link.href);
  }

  /** @param {HTMLTableElement} table */
  function tableCsv(table) {
    const rows = [...table.rows].map((row) => [...row.cells]);
    const isActions = rows[0].map((heading) => heading.textContent === "Actions");
    const lines = rows.map((cells) => cells.filter((_, column) => !isActions[column]).map(csvCell));
    return lines.map((line) => `${line.join(",")}\r\n`).join("");
  }

  /**
   * Returns all of a grid's rows in their order, also those on its other pages.
   * @param {string} id
   */
  function gridCsv(id) {
    /** @param {{value: unknown}} cell */
    const processCellCallback = ({ value }) =>
      typeof value === "string" ? asTextOnly(value) : value;
    return dash_ag_grid.getApi(id).getDataAsCsv({ processCellCallback });
  }

  /** @type {Shell["saveFigure"]} */
  async function saveFigure(path, request, filename, times) {
    const figure = await cyclescope.post(path, request);
    if (!figure) return;
    if (times) figure.layout.xaxis.range = [...times];
    const size = { width: WHOLE_WIDTH_PX, height: figure.layout.height };
    await Plotly.downloadImage(figure, { format: "svg", filename, ...size });
  }

  /**
   * Saves a chart over time as the server draws it whole, for the dates in the page's address.
   * @param {string} address
   * @param {string} filename
   */
  function saveWhole(address, filename) {
    const dates = [...new URLSearchParams(location.search)].filter(([name]) => DATES.has(name));
    return saveFigure(`${address}&${new URLSearchParams(dates)}`, {}, filename);
  }

  /** @param {HTMLElement} button */
  function save(button) {
    const { saves, target = "", figure, whole } = button.dataset;
    const holder = document.getElementById(target) ?? button.parentElement;
    const filename = fileName(button);
    const table = holder?.querySelector("table");
    if (saves === "grid") return saveCsv(gridCsv(target), filename);
    if (saves === "table" && table) return saveCsv(tableCsv(table), filename);
    if (whole) return saveWhole(whole, filename);
    const options = { format: "svg", filename };
    if (figure) return Plotly.downloadImage(JSON.parse(figure), { ...options, ...BARS_SIZE });
    return Plotly.downloadImage(holder?.querySelector(".js-plotly-plot"), options);
  }

  document.addEventListener("click", ({ target }) => {
    const button = target instanceof Element ? target.closest("button[data-saves]") : null;
    if (button instanceof HTMLElement) save(button);
  });

  window.cyclescope = { ...window.cyclescope, saveFigure };
})();
