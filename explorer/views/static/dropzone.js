// Offers the names and sizes of chosen files, then sends each piece that Python asks for.
function render({ model, el }) {
  prepare(model, el);
  el.innerHTML = `<label><input type="file" multiple><b>Choose files</b> or drop them here<small></small></label>`;
  const input = el.querySelector("input");
  el.querySelector("small").textContent = model.get("hint");
  let files = [];
  let offer;
  input.onchange = () => {
    files = [...input.files];
    input.value = "";
    offer = Math.random();
    if (files.length) model.send({ offer, files: files.map(({ name, size }) => ({ name, size })) });
  };
  model.on("msg:custom", async (wanted) => {
    if (wanted.offer !== offer) return;
    try {
      model.send({ offer }, undefined, [await files[wanted.file].slice(wanted.start, wanted.end).arrayBuffer()]);
    } catch {
      model.send({ offer, unreadable: true });
    }
  });
}
export default { render };
