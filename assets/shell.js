// Native dialogs and lists.
document.addEventListener("click", ({ target }) => {
  const opener = target.closest?.("[data-opens]");
  if (opener) document.getElementById(opener.dataset.opens).showModal();
  target.closest?.("[data-closes]")?.closest("dialog").close();
});

document.addEventListener("change", ({ target }) => {
  if (target.matches("select[id][data-value]")) {
    window.dash_clientside.set_props(target.id, { "data-value": target.value });
  }
});
