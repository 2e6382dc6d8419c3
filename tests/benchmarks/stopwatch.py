"""Timing in a real browser, in milliseconds from the input event to the frame after the paint."""

import time

import numpy as np

# Resolves window.elapsed once `signature`, checked at each change to the document, is new.
WATCH = """source => {
  const signature = new Function(`return ${source}`), before = signature();
  window.elapsed = new Promise((resolve, reject) => {
    let began;
    const note = (event) => (began ??= event.timeStamp);
    for (const type of ["keydown", "input", "click"]) addEventListener(type, note, true);
    const observer = new MutationObserver(() => {
      if (signature() === before) return;
      observer.disconnect();
      requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - began)));
    });
    const changes = { subtree: true, childList: true, attributes: true, characterData: true };
    observer.observe(document.body, changes);
    setTimeout(() => reject(new Error(`${source} did not change`)), 20000);
  });
  window.elapsed.catch(() => {});
}"""
CHART = """[...document.querySelectorAll('#cycle-chart path')]
    .map((path) => path.getAttribute('d')?.length).join()"""
LANES = """document.getElementById('review-lanes').textContent
    + document.getElementById('review-as-of').textContent"""
WHY = "document.getElementById('review-why-body').textContent"
QUEUE = "document.getElementById('review-progress').textContent"

# Resolves window.opened once the screen and its charts are drawn, from the navigation's start.
OPENED = """window.opened = new Promise((resolve) => {
  const drawn = () => document.querySelector("main h1")
    && [...document.querySelectorAll(".graph, #cycle-chart")]
      .every((chart) => chart.querySelector(".main-svg .trace"));
  const finish = () => setTimeout(() => resolve(performance.now()));
  const check = () => (drawn() ? finish() : requestAnimationFrame(check));
  requestAnimationFrame(check);
});"""


def timed(page, signature, act):
    page.evaluate(WATCH, signature)
    act()
    return page.evaluate("window.elapsed")


def spread(times):
    return dict(
        zip(("median", "p95"), np.percentile(times, [50, 95]).round().tolist(), strict=True)
    )


def open_queue(page, query=""):
    page.goto(f"/review?status=todo&{query}")
    page.wait_for_selector("#cycle-chart .trace", state="attached")
    page.wait_for_timeout(1500)


def approvals(page, rounds, every_seconds):
    """The next cycle is painted only once the server has said that the approval is committed."""
    times = []
    for _ in range(rounds):
        due = time.monotonic() + every_seconds
        times.append(timed(page, CHART, lambda: page.keyboard.press("Enter")))
        assert page.text_content("#review-message").startswith("Saved. Approved")
        time.sleep(max(due - time.monotonic(), 0))
    return spread(times)


def corrections(page, rounds):
    """Accepting a moved start, which makes estimates, suggestions and all forecasts anew."""
    open_queue(page, "suggestion=move_start")
    times = []
    for _ in range(rounds):
        times.append(timed(page, CHART, lambda: page.keyboard.press("a")))
        page.wait_for_timeout(300)
        page.keyboard.press("j")
        page.wait_for_timeout(500)
    return spread(times)


def looking(page):
    open_queue(page, "min_length=26&max_length=32&min_density=0.9")
    replay = [timed(page, LANES, lambda: page.keyboard.press(".")) for _ in range(20)]
    zoom = [timed(page, CHART, lambda key=key: page.keyboard.press(key)) for key in "+++---" * 3]
    page.get_by_text("Filter and order").click()
    choices = ["fever", "any", "none", "add_start"] * 3
    filters = [
        timed(page, QUEUE, lambda each=each: page.select_option("[name=suggestion]", each))
        for each in choices
    ]
    return {"replay": spread(replay), "zoom": spread(zoom), "queue filter": spread(filters)}


def explaining(page):
    """The recommended forecaster, which asks five models: each morning is explained afresh."""
    open_queue(page, "min_length=26&max_length=32&min_density=0.9")
    page.keyboard.press(",")
    first = timed(page, WHY, lambda: page.keyboard.press("y"))
    mornings = [timed(page, WHY, lambda: page.keyboard.press(",")) for _ in range(10)]
    nights = [timed(page, WHY, each.click) for each in page.locator("[data-night]").all()[:10]]
    return {
        "first explanation": round(first),
        "explanation": spread(mornings),
        "what-if": spread(nights),
    }


def screens(page, paths):
    """The browser has the scripts cached, as it does after a person's first page."""
    page.add_init_script(OPENED)
    result = {}
    for name, path in paths.items():
        times = []
        for _ in range(8):
            page.goto(path)
            times.append(page.evaluate("window.opened"))
            page.wait_for_timeout(1500)  # for the page to finish what it loads later
        result[name] = {"first": round(times[0]), "median": spread(times[1:])["median"]}
    return result
