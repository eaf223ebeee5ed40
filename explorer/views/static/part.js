// Put before every part's own script: shows what went wrong when Python could not answer a click.
function showErrors(model) {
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
