// Saves the files that Python sends, and sends Python the settings file that the user opens.
function render({ model, el }) {
  prepare(model, el);
  el.innerHTML = `<label class="ex-button">Open settings…<input type="file" accept=".json" aria-label="Open settings"></label>`;
  const input = el.querySelector("input");
  input.onchange = async () => {
    const [file] = input.files;
    if (file) model.send({ settings: true }, undefined, [await file.slice(0, model.get("largest") + 1).arrayBuffer()]);
    input.value = "";
  };
  let pieces = [];
  model.on("msg:custom", ({ name, last }, buffers) => {
    if (!name) return;
    pieces.push(...buffers);
    if (!last) return;
    const href = URL.createObjectURL(new Blob(pieces));
    pieces = [];
    Object.assign(document.createElement("a"), { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60000);
  });
  // A tab can turn to other figures without telling anyone.
  setTimeout(() => el.closest(".ex-export")?.addEventListener("pointerenter", () => model.send({ look: true })));
}
export default { render };
