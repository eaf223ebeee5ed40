function render({ model, el }) {
  prepare(model, el);
  const closeMenus = (event) =>
    document.querySelectorAll("details.ex-menu[open]").forEach((menu) => (menu.open = menu.contains(event.target)));
  document.addEventListener("pointerdown", closeMenus);
  // ipywidgets does not tie a slider's handle to its label.
  const labeller = new MutationObserver(() =>
    document.querySelectorAll(".ex-app .widget-slider [role=slider]:not([aria-label])").forEach((handle) => {
      handle.ariaLabel = handle.closest(".widget-slider").querySelector("label").textContent || null;
    }),
  );
  const starting = setTimeout(() => labeller.observe(el.closest(".ex-app") ?? document.body, { childList: true, subtree: true }));
  if (document.body.dataset.voila) {
    model.on("change:address", () => history.replaceState(null, "", `${location.pathname}?${model.get("address")}`));
    const kernel = model.widget_manager.kernel;
    let warning;
    const check = () => {
      if (kernel.connectionStatus === "connected" && !/dead|restarting/.test(kernel.status)) return warning?.remove();
      warning = toast("This page has lost Explorer. If that is still running, reload: the address keeps your place.");
      if (kernel.connectionStatus === "connected") kernel.statusChanged.disconnect(check); // A new kernel has no page.
    };
    kernel.connectionStatusChanged.connect(check);
    kernel.statusChanged.connect(check);
  }
  model.send({ connected: true });
  return () => {
    document.removeEventListener("pointerdown", closeMenus);
    clearTimeout(starting);
    labeller.disconnect();
  };
}
export default { render };
