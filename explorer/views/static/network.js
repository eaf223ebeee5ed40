// ipycytoscape makes a widget of every node and edge, which takes seconds for a few hundred.
// This hands its canvas the whole graph in one message, and keeps it fitted.
function render({ model, el }) {
  prepare(model, el);
  let canvas, cy, timer;
  const resized = new ResizeObserver(() => fit());

  function fit() {
    const { width, height, nodes } = model.get("drawing");
    if (!nodes || !canvas.clientWidth || !canvas.clientHeight) return;
    const zoom = Math.min(canvas.clientWidth / width, canvas.clientHeight / height, 1.2);
    const [across, down] = [canvas.clientWidth / width / zoom, canvas.clientHeight / height / zoom];
    cy.resize();
    cy.batch(() => nodes.forEach(({ id, x, y }) => cy.$id(id).position({ x: x * across, y: y * down })));
    cy.viewport({ zoom, pan: { x: 0, y: 0 } });
  }
  function draw() {
    const { nodes = [], edges = [] } = model.get("drawing");
    cy.elements().remove();
    cy.add([...nodes, ...edges].map((data) => ({ data: { ...data } })));
    highlight();
    fit();
  }
  function highlight() {
    if (model.get("lit").length) cy.$(".chosen").removeClass("chosen");
    const lit = new Set(model.get("lit"));
    cy.batch(() => cy.elements().forEach((one) => one.toggleClass("faded", lit.size > 0 && !lit.has(one.id()))));
  }
  function point(element) {
    cy.$(".pointed").removeClass("pointed");
    element?.addClass("pointed");
    canvas.title = element?.data("tip") ?? "";
    canvas.style.cursor = element ? "pointer" : "";
  }
  function onKey(event) {
    const all = cy.elements().toArray();
    const at = all.findIndex((one) => one.hasClass("pointed"));
    const step = { ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1 }[event.key];
    if (step) point(all.at(at < 0 ? Math.min(step, 0) : (at + step) % all.length));
    else if (event.key === "Enter") all[at]?.emit("tap");
    else if (event.key === "+" && all[at]?.isNode()) model.send({ expand: all[at].id() });
    else return;
    event.preventDefault();
    event.stopPropagation();
  }
  function start() {
    canvas = el.parentElement?.querySelector(".custom-widget");
    cy = canvas?._cyreg?.cy;
    if (!cy) return void (timer = setTimeout(start, 20));
    Object.assign(canvas, { tabIndex: 0, role: "application", onkeydown: onKey });
    canvas.ariaLabel = "Network. Arrow keys move, Enter opens the documents, + expands a node.";
    canvas.onpointerenter = () => cy.resize(); // The canvas may have moved without changing size.
    canvas.onpointerleave = canvas.onblur = () => point(null);
    cy.on("tap", "*", (event) => (cy.$(".chosen").removeClass("chosen"), event.target.addClass("chosen")));
    cy.on("mouseover", "*", (event) => point(event.target));
    cy.on("mouseout", "*", () => point(null));
    cy.on("dbltap", (event) => {
      if (event.target === cy) fit();
      else if (event.target.isNode()) model.send({ expand: event.target.id() });
    });
    model.on("change:drawing", draw);
    model.on("change:lit", highlight);
    resized.observe(canvas);
    draw();
  }
  start();
  return () => (clearTimeout(timer), resized.disconnect());
}
export default { render };
