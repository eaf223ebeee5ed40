// Put before every part's own script.
function prepare(model, el) {
  // anywidget drops the listener that keeps a view's classes up to date.
  let classes = model.get("_dom_classes");
  model.on("change:_dom_classes", () => {
    el.classList.remove(...classes);
    el.classList.add(...(classes = model.get("_dom_classes")));
  });
  // Says what went wrong when Python could not answer a click.
  model.on("msg:custom", (message) => {
    if (!message.error) return;
    document.querySelector(".ex-toast")?.remove();
    const toast = Object.assign(document.createElement("div"), { className: "ex-toast", role: "alert" });
    toast.textContent = message.error;
    toast.onclick = () => toast.remove();
    document.body.append(toast);
    setTimeout(() => toast.remove(), 10000);
  });
}
