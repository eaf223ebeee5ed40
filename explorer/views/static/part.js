// Put before every part's own script.
function prepare(model, el) {
  // anywidget drops the listener that keeps a view's classes up to date.
  let classes = model.get("_dom_classes");
  model.on("change:_dom_classes", () => {
    el.classList.remove(...classes);
    el.classList.add(...(classes = model.get("_dom_classes")));
  });
  model.on("msg:custom", (message) => {
    if (!message.error) return;
    const shown = toast(message.error);
    setTimeout(() => shown.remove(), 10000);
  });
}

function toast(textContent) {
  document.querySelector(".ex-toast")?.remove();
  const box = Object.assign(document.createElement("div"), { className: "ex-toast", role: "alert", textContent });
  box.onclick = () => box.remove();
  return document.body.appendChild(box);
}
