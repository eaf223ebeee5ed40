"""What a user of the dashboard waits for, timed in Chromium on the demo news; and whether a kernel grows."""

import statistics
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import psutil

from benchmarks.harness import main, print_table
from tests.browser.screen import Screen, chromium
from tests.serving import running

REPEATS, INTERACTIONS = 5, 200
DOCUMENTS = "document.querySelector('.ex-documents h2').textContent"
TOPICS = "document.querySelector('.ex-topics .custom-widget')._cyreg.cy.nodes()[0]?.id()"
CHART = "document.querySelector('.ex-evolution .js-plotly-plot').data[0].x.length"
# Milliseconds from the last press of a key or button to the frame after `probe` gives something new.
STOPWATCH = """(probe) => {
    const look = new Function(`return ${probe}`);
    let pressed, before;
    const press = (event) => ([pressed, before] = [event.timeStamp, pressed ? before : look()]);
    for (const kind of ["pointerup", "keydown"]) window.addEventListener(kind, press, true);
    window.measured = null;
    const watch = () => requestAnimationFrame(!pressed || look() === before ? watch : () => {
        for (const kind of ["pointerup", "keydown"]) window.removeEventListener(kind, press, true);
        window.measured = performance.now() - pressed;
    });
    watch();
}"""


def wait_for(screen: Screen, action: Callable[[], object], probe: str) -> float:
    screen.page.evaluate(STOPWATCH, probe)
    action()
    seconds = screen.page.wait_for_function("window.measured").json_value() / 1000
    screen.settle().find(".ex-chips button").first.wait_for()
    return seconds


def kernels() -> list[psutil.Process]:
    """The server's kernels, oldest first. The last may be a spare one."""
    found = []
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            found += [child] * ("explorer.kernel" in child.cmdline())
    return sorted(found, key=psutil.Process.create_time)


def interactions(screen: Screen) -> dict[str, tuple[Callable[[], object], str]]:
    """Things to do on the Topics tab, each different from the last time, and what each of them changes."""
    lines, steps = cycle(range(1, 6)), cycle([1, -1])
    nodes, queries = cycle(range(5)), cycle(["minister", ""])
    return {
        "click a topic": (lambda: screen.find(".ex-side li button").nth(next(lines)).click(), DOCUMENTS),
        "click a node": (lambda: screen.click_node(screen.nodes()[next(nodes)]["label"]), DOCUMENTS),
        "click a word": (lambda: screen.find(".ex-cloud text").first.click(), DOCUMENTS),
        "change the number of topics": (lambda: screen.slide("Number of topics", next(steps)), TOPICS),
        "change the search": (lambda: search(screen, next(queries)), TOPICS),
    }


def search(screen: Screen, query: str) -> None:
    screen.type("Search", query) if query else screen.find(".ex-crumb button").click()


def timings(screen: Screen, actions: dict[str, tuple[Callable[[], object], str]]) -> list[dict[str, Any]]:
    taken: dict[str, list[tuple[float, float]]] = {name: [] for name in actions}
    process = kernels()[0]
    for _ in range(REPEATS):
        for name, (action, probe) in actions.items():
            before = sum(process.cpu_times()[:2])
            taken[name].append((wait_for(screen, action, probe), sum(process.cpu_times()[:2]) - before))
    return [
        {
            "action": name,
            "median s": statistics.median(wall for wall, _ in times),
            "slowest s": max(wall for wall, _ in times),
            "kernel CPU s": statistics.median(cpu for _, cpu in times),
        }
        for name, times in taken.items()
    ]


def run(data: Path) -> None:
    with tempfile.TemporaryDirectory() as library, chromium() as browser:
        env = {"EXPLORER_LIBRARY": library}
        with running(["demo:news"], env=env) as url:  # The first visit prepares the demo and compiles.
            first = Screen(browser).visit(url)
            first.find(".ex-chips button").first.wait_for()
            first.close()
        screen, comms = Screen(browser), Counter[bytes]()

        def count(frame: str | bytes) -> None:
            head = frame[:1000].encode() if isinstance(frame, str) else frame[:1000]
            comms.update(kind for kind in (b'"comm_open"', b'"comm_close"') if kind in head)

        screen.page.on("websocket", lambda socket: socket.on("framereceived", count))
        start = time.perf_counter()
        with running(["demo:news"], env=env) as url:
            screen.visit(url)
            launch = {"action": "launch to painted topics", "median s": time.perf_counter() - start}
            launch["kernel CPU s"] = sum(kernels()[0].cpu_times()[:2])
            screen.find(".ex-chips button").first.wait_for()
            actions = interactions(screen)
            rows = [launch, *timings(screen, actions)]

            start = time.perf_counter()
            screen.tab("evolution")
            rows.append({"action": "first open Evolution", "median s": time.perf_counter() - start})
            periods, bars = cycle(["Day", "Month"]), cycle([0, 1])
            on_evolution = {
                "change the period": (lambda: screen.press(next(periods)), CHART),
                "click a bar": (lambda: screen.click_point(0, tallest(screen)[next(bars)]), DOCUMENTS),
            }
            print_table("Waiting times in the browser", rows + timings(screen, on_evolution))

            screen.tab("topics")
            growth = []
            for done, (action, probe) in enumerate(islice(cycle(actions.values()), INTERACTIONS + 1)):
                if done % (INTERACTIONS // 4) == 0:
                    made = comms[b'"comm_open"'] - comms[b'"comm_close"']
                    megabytes = round(kernels()[0].memory_full_info().uss / 2**20)
                    growth.append({"interactions": done, "private MB": megabytes, "widgets made": made})
                wait_for(screen, action, probe)
            print_table("One kernel over many interactions", growth)


def tallest(screen: Screen) -> list[int]:
    heights = screen.find(".js-plotly-plot").first.evaluate("(plot) => plot.data[0].y")
    return sorted(range(len(heights)), key=lambda at: -heights[at])


if __name__ == "__main__":
    main(run)
