// /data: files go up as a stream with a progress bar. Dash's Upload would read them into the page.
(() => {
  /** @typedef {[string, File]} NamedFile A file, and its name with the folder that it came in. */

  const dropZone = () => document.getElementById("drop-zone");

  /**
   * @param {HTMLElement} zone
   * @param {number} share
   */
  function showProgress(zone, share) {
    zone.classList.add("uploading");
    zone.querySelector("progress")?.setAttribute("value", String(share));
    const words = share < 1 ? `Uploading ${Math.floor(100 * share)}%` : "Reading";
    zone.querySelector("#upload-progress span")?.replaceChildren(words);
  }

  /** @param {NamedFile[]} files */
  function upload(files) {
    const zone = dropZone();
    if (!zone || !files.length || zone.classList.contains("uploading")) return;
    const { maxBytes, maxFiles, limits } = zone.dataset;
    const bytes = files.reduce((sum, [, file]) => sum + file.size, 0);
    if (bytes > Number(maxBytes) || files.length > Number(maxFiles)) {
      cyclescope.alarm(`That is too much at once. ${limits}`);
      return;
    }
    const body = new FormData();
    for (const [name, file] of files) body.append("file", file, name);
    const request = new XMLHttpRequest(); // fetch cannot tell how much has been sent
    request.responseType = "json";
    request.upload.onprogress = (event) => showProgress(zone, event.loaded / event.total);
    request.onloadend = () => {
      zone.classList.remove("uploading");
      const { url, error } = request.response ?? {};
      if (!url) cyclescope.alarm(error ?? "The upload did not arrive. Reload the page and retry.");
      else if (zone.isConnected) cyclescope.go(url);
      else cyclescope.say("The upload has arrived. Open it under Data.");
    };
    cyclescope.clearAlarm();
    showProgress(zone, 0);
    request.open("POST", "/data/upload");
    request.send(body);
  }

  /**
   * @param {FileSystemEntry} entry
   * @returns {Promise<NamedFile[]>}
   */
  async function filesIn(entry) {
    if (entry.isFile) {
      const fileEntry = /** @type {FileSystemFileEntry} */ (entry);
      const file = await new Promise((resolve, reject) => fileEntry.file(resolve, reject));
      return [[entry.fullPath.slice(1), file]];
    }
    const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
    const files = [];
    while (true) {
      /** @type {FileSystemEntry[]} */
      const batch = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
      if (!batch.length) return files;
      files.push(...(await Promise.all(batch.map(filesIn))).flat());
    }
  }

  /**
   * @param {FileList | null} files
   * @returns {NamedFile[]}
   */
  const named = (files) => Array.from(files ?? [], (file) => [file.name, file]);

  const picker = Object.assign(document.createElement("input"), { type: "file", multiple: true });
  picker.onchange = () => {
    upload(named(picker.files));
    picker.value = "";
  };
  document.addEventListener("click", ({ target }) => {
    if (target instanceof Element && target.closest("#choose-files")) picker.click();
  });

  /** @param {DragEvent} event */
  async function onDrag(event) {
    const zone = dropZone();
    if (!zone || !event.dataTransfer) return;
    event.preventDefault();
    zone.classList.toggle("over", event.type === "dragover");
    if (event.type !== "drop") return;
    const dropped = Array.from(event.dataTransfer.items, (item) => item.webkitGetAsEntry());
    const entries = dropped.filter((entry) => entry !== null);
    if (entries.some((entry) => entry.isDirectory)) {
      upload((await Promise.all(entries.map(filesIn))).flat());
    } else {
      upload(named(event.dataTransfer.files));
    }
  }
  document.addEventListener("dragover", onDrag);
  document.addEventListener("dragleave", onDrag);
  document.addEventListener("drop", onDrag);
})();
