// The contact sheet in the browser.
(() => {
  let view;
  let busy = false;
  const approveButton = () => document.getElementById("sheet-approve");
  const ticked = () => [...document.querySelectorAll("#sheet input:checked")].map(({ dataset }) => [dataset.user, dataset.start, dataset.state]);

  function send(command) {
    if (busy) return;
    busy = true;
    const data = { query: view.query, following: view.following, ...command, nonce: Math.random() };
    window.dash_clientside.set_props("sheet-do", { data });
  }

  // Opening a cycle leaves the page. The tab remembers what she unticked, by each cycle's state, which names nobody.
  const markOf = (box) => `unticked ${box.dataset.state}`;

  function noteTick({ target }) {
    if (target.checked) sessionStorage.removeItem(markOf(target));
    else sessionStorage.setItem(markOf(target), "yes");
    countTicked();
  }

  function countTicked() {
    const count = ticked().length;
    if (!approveButton()) return;
    approveButton().disabled = !count;
    approveButton().firstElementChild.textContent = `Approve ${count} ${count === 1 ? "cycle" : "cycles"}`;
  }

  function paint(next) {
    if (!document.getElementById("sheet")) return void requestAnimationFrame(() => paint(next));
    view = next;
    document.getElementById("sheet").innerHTML = view.html;
    for (const box of document.querySelectorAll("#sheet input")) box.checked = !sessionStorage.getItem(markOf(box));
    history.replaceState(null, "", `/review/sheet?${new URLSearchParams(view.query)}`);
    if (view.conflict) window.cyclescope.alarm(view.conflict);
    countTicked();
    busy = false;
  }

  window.dash_clientside = { ...window.dash_clientside, sheet: { paint } };

  window.addEventListener("cyclescope:failed", () => (busy = false));
  document.addEventListener("change", (event) => view && noteTick(event));
  document.addEventListener("click", ({ target }) => {
    if (target.closest("#sheet-approve")) send({ approve: ticked() });
    if (target.closest("#sheet [data-undo]")) send({ undo: target.closest("[data-undo]").dataset.undo });
  });
  document.addEventListener("keydown", ({ key, target, repeat, ctrlKey, metaKey }) => {
    if (!view || repeat || ctrlKey || metaKey) return;
    if (key === "Enter" && !target.matches("a, button")) approveButton()?.click();
    if (key === "u") document.querySelector("#sheet [data-undo]")?.click();
  });
})();
