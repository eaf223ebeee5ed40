// plotly.js is 5 MB, so the first chart on a page asks Python for it and the others share it.
function library(model) {
  return (globalThis.explorerPlotly ??= new Promise((resolve) => {
    model.on("msg:custom", async (message, buffers) => {
      if (!message.library) return;
      await import(URL.createObjectURL(new Blob([buffers[0]], { type: "text/javascript" })));
      resolve(window.Plotly);
    });
    model.send({ library: true });
  }));
}

function render({ model, el }) {
  prepare(model, el);
  const plot = el.appendChild(document.createElement("div"));
  let Plotly, listening, pointed = -1;
  const report = (trace, point) => model.send({ trace, point, drawing: model.get("drawing").number });

  async function draw() {
    Plotly = await library(model);
    const { figure } = model.get("drawing");
    if (!el.clientWidth || !figure) return;
    const { data, layout } = JSON.parse(figure);
    const size = { width: el.clientWidth, height: el.clientHeight };
    await Plotly.react(plot, data, { ...layout, ...size }, { displayModeBar: false, showTips: false });
    listening ??= plot.on("plotly_click", ({ points: [hit] }) => report(hit.curveNumber, hit.pointNumber));
  }
  // Plotly reports a click on what it last saw hovered, which it looks up at most every 50 ms. This resets that wait.
  const lookAgain = () => listening && Plotly.Fx.unhover(plot);
  plot.addEventListener("pointerdown", () => addEventListener("pointerup", lookAgain, { capture: true, once: true }));
  function onKey(event) {
    const points = plot.calcdata.flatMap((marks, trace) => {
      const cells = plot.data[trace].type === "heatmap" && marks[0].z.flatMap((line, y) => line.map((_, x) => [y, x]));
      return (cells || marks.map((_, index) => index)).map((point) => ({ curveNumber: trace, pointNumber: point }));
    });
    const step = { ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1 }[event.key];
    if (step) {
      pointed = pointed < 0 && step < 0 ? points.length - 1 : (pointed + step + points.length) % points.length;
      const cell = points[pointed].pointNumber;
      Plotly.Fx.hover(plot, Array.isArray(cell) ? { xval: cell[1], yval: cell[0] } : [points[pointed]]);
    } else if (event.key === "Enter" && points[pointed]) report(points[pointed].curveNumber, points[pointed].pointNumber);
    else return;
    event.preventDefault();
    event.stopPropagation();
  }
  Object.assign(el, { tabIndex: 0, role: "application", onkeydown: onKey, onblur: () => Plotly?.Fx.unhover(plot) });
  el.ariaLabel = "Chart. Arrow keys move, Enter opens the documents.";
  const resized = new ResizeObserver(() => el.clientWidth && draw());
  resized.observe(el);
  library(model);
  model.on("change:drawing", draw);
  return () => (resized.disconnect(), Plotly?.purge(plot));
}
export default { render };
