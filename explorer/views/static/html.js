function render({ model, el }) {
  prepare(model, el);
  const keyed = (event) => event.target.closest("[data-key]");
  const isField = (target) => target.matches("input:not([type=checkbox]), select, textarea");

  // A redraw keeps the focus and an open menu, and the scroll position of a list with the same data-scroll.
  let drawing = false, postponed;
  function draw() {
    // A click is lost if what was pressed is replaced before the release.
    cancelAnimationFrame(postponed);
    if (el.querySelector(":is(a, label, summary, [data-key]:not(select)):active")) return void (postponed = requestAnimationFrame(draw));
    const focused = el.contains(document.activeElement) && document.activeElement;
    const menuOpen = el.querySelector("details.ex-menu")?.open;
    const list = el.querySelector("[data-scroll]");
    const top = list?.scrollTop;
    drawing = true;
    el.innerHTML = model.get("markup");
    drawing = false;
    if (menuOpen) el.querySelector("details.ex-menu")?.setAttribute("open", "");
    const newList = el.querySelector("[data-scroll]");
    if (list && newList?.dataset.scroll === list.dataset.scroll) newList.scrollTop = top;
    const again = focused && el.querySelector(`[data-key="${CSS.escape(focused.dataset.key)}"]`);
    if (!again) return;
    again.focus({ preventScroll: true });
    if (focused.selectionStart == null) return;
    if (focused.value !== (focused.sent ?? focused.defaultValue)) again.value = focused.value; // Still being typed.
    again.setSelectionRange(focused.selectionStart, focused.selectionEnd);
  }
  model.on("change:markup", draw);
  draw();

  el.addEventListener("click", (event) => {
    const target = keyed(event);
    if (target && !isField(target) && !event.target.closest("a")) model.send({ key: target.dataset.key });
  });
  function submit(field) {
    if (drawing || !field.dataset.key || !isField(field) || field.value === (field.sent ?? field.defaultValue)) return;
    model.send({ key: field.dataset.key, value: (field.sent = field.value) });
  }
  // A date that is being typed changes with every digit, so it waits for Enter or for the focus to leave.
  let typedAt = 0;
  el.addEventListener("change", ({ target }) => (target.type !== "date" || Date.now() - typedAt > 100) && submit(target));
  el.addEventListener("focusout", ({ target }) => target.matches("input") && submit(target));
  el.addEventListener("input", ({ target }) => target.type === "search" && !target.value && submit(target));
  el.addEventListener("keydown", (event) => {
    const target = keyed(event);
    if (event.key !== "Enter") typedAt = Date.now();
    else if (target?.matches("input")) submit(target);
    if (event.key === "Escape") el.querySelector("details.ex-menu")?.removeAttribute("open");
    if (!target || isField(target)) return;
    const step = { ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1 }[event.key];
    const all = [...el.querySelectorAll("[data-key]")];
    if (step) all[all.indexOf(target) + step]?.focus();
    else if (["Enter", " "].includes(event.key) && !target.matches("button, input")) model.send({ key: target.dataset.key });
    else return;
    event.preventDefault();
    event.stopPropagation();
  });
}
export default { render };
