"""Drives the dashboard in a real browser, for tests, benchmarks and screenshots.

python -m tests.browser.screen demo:news topics picture.png [--size 1920x1080] [--state '{"query": "korea"}']
"""

import argparse
import json
import shutil
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

from explorer.views.state import to_address
from tests.serving import running

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
PATIENCE = 120_000  # milliseconds; only a failure waits this long
expect.set_options(timeout=PATIENCE / 2)
# Keeps the ids of the widget messages that the kernel has not finished with. Headers come first in a frame.
LISTENER = """{
    const head = (data) => typeof data === "string" ? data.slice(0, 2000)
        : new TextDecoder().decode(new Uint8Array(data.buffer ?? data).subarray(0, 2000));
    const unanswered = (window.unanswered = new Set());
    window.WebSocket = class extends WebSocket {
        constructor(...given) {
            super(...given);
            this.addEventListener("message", ({ data }) => {
                const text = head(data);
                if (/"execution_state": ?"idle"/.test(text))
                    unanswered.forEach((id) => text.includes(id) && unanswered.delete(id));
            });
        }
        send(data) {
            const text = head(data);
            if (text.includes('"comm_msg"')) unanswered.add(text.match(/"msg_id":"([^"]+)"/)[1]);
            super.send(data);
        }
    };
}"""
SHOWN = "const shown = (css) => [...document.querySelectorAll(css)].filter((el) => el.offsetParent);"
AT_REST = """!unanswered.size && !shown(".ex-busy, .ex-searching").length"""


@contextmanager
def chromium():
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=CHROMIUM) as browser:
        yield browser


class Screen:
    """One visitor, who lets the page finish before each step, so that a test sees the same at any speed.

    `page` is Playwright's; `requests` lists every address that it asked for.
    """

    def __init__(self, browser, size=(1366, 768)):
        self.page = browser.new_page(viewport={"width": size[0], "height": size[1]})
        self.page.set_default_timeout(PATIENCE)
        self.page.add_init_script(LISTENER)
        self.requests, self.errors = [], []
        self.page.on("request", lambda request: self.requests.append(request.url))
        self.page.on("pageerror", lambda error: self.errors.append(str(error)))

    def visit(self, url, state=None):
        self.page.goto(f"{url}&{to_address(state)}" if state else url)
        return self.settle()

    def close(self):
        self.page.goto("about:blank")  # Leaving the page ends its kernel.
        self.page.close()

    def settle(self):
        """Wait until the open tab shows a result or a message, and nothing is at work."""
        return self.rest(
            """shown(".ex-drawn, .ex-problem").length
                && shown(".ex-chart").every((chart) => chart.querySelector(".main-svg"))
                && shown(".custom-widget").every((canvas) => canvas.onkeydown)"""
        )

    def rest(self, condition="true"):
        """Wait until the kernel has answered everything and nothing is at work, for two frames running."""
        self.page.wait_for_function(
            f"""(last) => {{
                {SHOWN}
                const before = last.held;
                return (last.held = {AT_REST} && {condition}) && before;
            }}""",
            arg={"held": False},
        )
        return self

    def find(self, selector):
        """What is on view, for a CSS selector."""
        return self.rest().page.locator(selector).filter(visible=True)

    def tab(self, name):
        self.rest().page.get_by_role("tab", name=name.capitalize()).click()
        self.find(f".ex-page.ex-{name.lower()}").wait_for()
        return self.settle()

    def press(self, label):
        self.rest().page.get_by_role("button", name=label, exact=True).filter(visible=True).first.click()

    def control(self, label):
        """The field or menu of the control with this description."""
        return self.rest().page.get_by_label(label, exact=True).filter(visible=True).first

    def type(self, label, text):
        self.control(label).fill(text)
        self.control(label).press("Enter")

    def slide(self, label, steps):
        """Move a slider by so many steps, with the keyboard."""
        handle = self.find(".widget-slider").filter(has_text=label).get_by_role("slider").first
        for _ in range(abs(steps)):
            handle.press("ArrowRight" if steps > 0 else "ArrowLeft")

    def nodes(self, network=0):
        """The label, colour and label box of each node of a network."""
        return self._cytoscape(
            network, "cy.nodes().map((n) => ({...n.data(), box: n.renderedBoundingBox()}))"
        )

    def expect_nodes(self, count, network=0):
        canvas = self.find(".custom-widget").nth(network).element_handle()
        self.page.wait_for_function(f"(canvas) => canvas._cyreg.cy.nodes().length === {count}", arg=canvas)

    def click_node(self, label, network=0, *, double=False):
        place = "cy.nodes().filter((node) => node.data('label') === wanted)[0]?.renderedPosition()"
        self._click_canvas(network, place, label, 2 if double else 1)

    def click_edge(self, first, second, network=0):
        place = """cy.edges()
            .filter((edge) => edge.connectedNodes().every((end) => wanted.includes(end.data("label"))))
            .map((edge) => {
                const [a, b] = [edge.source().renderedPosition(), edge.target().renderedPosition()];
                const along = [0.5, 0.4, 0.6, 0.3, 0.7, 0.2, 0.8]
                    .map((t) => ({x: a.x + t * (b.x - a.x), y: a.y + t * (b.y - a.y)}));
                return along.find(({x, y}) =>
                    cy.renderer().findNearestElement(x / cy.zoom(), y / cy.zoom(), true, false) === edge[0]);
            })[0]"""
        self._click_canvas(network, place, [first, second], 1)

    def click_word(self, word, cloud=0):
        self.find(".ex-cloud").nth(cloud).locator(
            f"text[data-key={json.dumps('word:' + word, ensure_ascii=False)}]"
        ).click()

    def click_item(self, label):
        self.find(".ex-ranking :is(li button, tbody tr)").filter(
            has=self.page.get_by_text(label, exact=True)
        ).first.click()

    def click_point(self, trace, point, chart=0):
        """Click a bar or a marker by its position in its trace, or a heatmap's cell by (row, column)."""
        self.page.mouse.click(*self.point(trace, point, chart))

    def point(self, trace, point, chart=0):
        """Where on the screen that mark is."""
        plot = self.settle().find(".ex-chart .js-plotly-plot").nth(chart)
        plot.scroll_into_view_if_needed()
        return plot.evaluate(
            """(plot, [trace, point]) => {
                const data = plot._fullData[trace], marks = plot.calcdata[trace];
                const [across, down] = [data.xaxis, data.yaxis]
                    .map((id) => plot._fullLayout[id[0] + "axis" + id.slice(1)]);
                const middle = (ends, at) => (ends[at] + ends[at + 1]) / 2;
                let { x, y } = marks[point]
                    ?? { x: middle(marks[0].x, point[1]), y: middle(marks[0].y, point[0]) };
                if (data.type === "bar") {
                    const { p0, p1, s0, s1 } = marks[point];
                    [x, y] = [(p0 + p1) / 2, (s0 + s1) / 2];
                    if (data.orientation === "h") [x, y] = [y, x];
                }
                const { left, top } = plot.getBoundingClientRect();
                return [left + across._offset + across.c2p(x), top + down._offset + down.c2p(y)];
            }""",
            [trace, point],
        )

    def expect_documents(self, label=None, count=None):
        """Wait until the documents panel has this in its heading, and lists so many."""
        if label is not None:
            expect(self.find(".ex-documents h2")).to_contain_text(label)
        if count is not None:
            expect(self.find(".ex-count")).to_have_text(f"{count:,} document{'s' * (count != 1)}")

    def document_ids(self):
        """The ids of all listed documents, from paging through them."""
        ids = []
        while True:
            ids += self.find(".ex-documents article").evaluate_all(
                "(all) => all.map((one) => one.dataset.id)"
            )
            if not (onward := self.find('.ex-documents [data-key="turn:1"]:enabled')).count():
                return ids
            page = self.find('.ex-documents [data-key="go"]')
            number = int(page.input_value())
            onward.click()
            expect(page).to_have_value(str(number + 1))

    def unusable_controls(self):
        """The controls, hidden and folded ones too, that have no name or that the keyboard cannot reach."""
        kinds = (
            "button, input, select, textarea, summary, a, [data-key]:not(figure), [role=slider], .ex-chart"
        )
        return self.page.locator(f".ex-app :is({kinds}, .ex-canvas .custom-widget)").evaluate_all(
            """(all) => all.filter((one) => {
                const isField = one.matches("input, select, textarea, [role=slider], [role=application]");
                const name = one.ariaLabel || (isField ? one.labels?.[0] : one)?.textContent.trim();
                // Tab reaches a cloud's first word, and the arrow keys the others.
                const stop = one.matches("text") ? one.parentNode.firstChild : one;
                return !name || stop.tabIndex < 0;
            }).map((one) => one.outerHTML.slice(0, 200))"""
        )

    def marks(self):
        return set(self.find(".ex-documents mark").all_inner_texts())

    def screenshot(self, path):
        self.settle().page.screenshot(path=path)

    def _cytoscape(self, network, expression):
        return self.find(".custom-widget").nth(network).evaluate(f"({{_cyreg: {{cy}}}}) => {expression}")

    def _click_canvas(self, network, place, wanted, clicks):
        canvas = self.find(".custom-widget").nth(network)
        found = self.page.wait_for_function(
            f"([{{_cyreg: {{cy}}}}, wanted]) => {place}", arg=[canvas.element_handle(), wanted]
        )
        canvas.click(position=found.json_value(), click_count=clicks, force=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("corpus", "tab", "picture"):
        parser.add_argument(name)
    parser.add_argument("--size", default="1366x768")
    parser.add_argument("--state", default="{}")
    given = parser.parse_args()
    with running([given.corpus]) as url, chromium() as browser:
        screen = Screen(browser, tuple(map(int, given.size.split("x"))))
        screen.visit(url, {"tab": given.tab, **json.loads(given.state)})
        screen.page.wait_for_function(
            "document.querySelector('.ex-chips button, .ex-toast, .ex-problem, .ex-documents .ex-hint')"
        )
        screen.screenshot(given.picture)
