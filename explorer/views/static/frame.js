function render({ model, el }) {
  prepare(model, el);
  const closeMenus = (event) =>
    document.querySelectorAll("details.ex-menu[open]").forEach((menu) => (menu.open = menu.contains(event.target)));
  document.addEventListener("pointerdown", closeMenus);
  if (document.body.dataset.voila) {
    model.on("change:address", () => history.replaceState(null, "", `${location.pathname}?${model.get("address")}`));
  }
  model.send({ connected: true });
  return () => document.removeEventListener("pointerdown", closeMenus);
}
export default { render };
