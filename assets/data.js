// /data: files go up as a stream with a progress bar, and a page that waits for a job loads again when it ends.
(() => {
  if (!location.pathname.startsWith("/data")) return;

  const POLL_MS = 500;
  const byId = (id) => document.getElementById(id);

  function showProgress(share) {
    byId("choose-files").hidden = share !== null;
    byId("upload-progress").hidden = share === null;
    byId("upload-progress").querySelector("progress").value = share ?? 0;
    byId("upload-progress").querySelector("span").textContent = share < 1 ? `Uploading ${Math.floor(100 * share)}%` : "Reading";
  }

  // `files` are pairs of a name, with its folder if it came in one, and the file.
  function upload(files) {
    const { maxBytes, maxFiles, limits } = byId("drop-zone").dataset;
    const bytes = files.reduce((sum, [, file]) => sum + file.size, 0);
    if (!files.length || byId("choose-files").hidden) return;
    if (bytes > Number(maxBytes) || files.length > Number(maxFiles)) return cyclescope.alarm(`That is too much at once. ${limits}`);

    const body = new FormData();
    files.forEach(([name, file]) => body.append("file", file, name));
    // Not fetch, which cannot tell how much has been sent.
    const request = Object.assign(new XMLHttpRequest(), { responseType: "json" });
    request.upload.onprogress = (event) => showProgress(event.loaded / event.total);
    request.onloadend = () => {
      showProgress(null);
      if (request.response?.url) location.assign(request.response.url);
      else cyclescope.alarm(request.response?.error ?? "The upload did not arrive. Reload the page and try again.");
    };
    showProgress(0);
    request.open("POST", "/data/upload");
    request.send(body);
  }

  async function filesIn(entry) {
    if (entry.isFile) return [[entry.fullPath.slice(1), await new Promise((...ends) => entry.file(...ends))]];
    const reader = entry.createReader();
    const entries = [];
    for (let more; (more = await new Promise((...ends) => reader.readEntries(...ends))).length; ) entries.push(...more);
    return (await Promise.all(entries.map(filesIn))).flat();
  }

  const named = (files) => [...files].map((file) => [file.name, file]);

  // Dash has no plain file input, and its Upload reads whole files into the page.
  const picker = Object.assign(document.createElement("input"), { type: "file", multiple: true, hidden: true });
  picker.onchange = () => {
    upload(named(picker.files));
    picker.value = "";
  };
  if (location.pathname === "/data") document.body.append(picker);
  document.addEventListener("click", ({ target }) => target.id === "choose-files" && picker.click());

  // The downloads always hold what the filters show.
  document.addEventListener("change", ({ target }) => target.form?.id === "export-filters" && target.form.submit());

  for (const type of ["dragover", "dragleave", "drop"]) {
    document.addEventListener(type, async (event) => {
      if (!byId("drop-zone")) return;
      event.preventDefault();
      byId("drop-zone").classList.toggle("over", type === "dragover");
      if (type !== "drop") return;
      const entries = [...event.dataTransfer.items].map((item) => item.webkitGetAsEntry()).filter(Boolean);
      const hasFolder = entries.some((entry) => entry.isDirectory);
      upload(hasFolder ? (await Promise.all(entries.map(filesIn))).flat() : named(event.dataTransfer.files));
    });
  }

  // What is imported is what was previewed, so changed answers have to be read again first.
  document.addEventListener("input", ({ target }) => {
    if (!byId("confirm") || !target.form) return;
    Object.assign(byId("confirm"), { disabled: true, title: "Press Read again first" });
    target.form.querySelector("button.button").classList.add("primary");
  });

  const watching = setInterval(async () => {
    const waiting = document.querySelector("[data-reload-after]");
    if (!waiting) return;
    const response = await fetch("/jobs").catch(() => null);
    const job = response?.ok && (await response.json()).find(({ id }) => id === Number(waiting.dataset.reloadAfter));
    if (job && !job.finished) return;
    clearInterval(watching);
    if (response?.ok) location.reload();
  }, POLL_MS);
})();
