"""Timing in a real browser, in milliseconds from the input event to the frame after the paint."""

import time

import numpy as np

# Resolves window.elapsed a frame after `signature` is new. It looks every 5 ms, and so measures as
# the peer's script does.
WATCH = """source => {
  const signature = new Function(`return ${source}`), before = signature();
  window.elapsed = new Promise((resolve, reject) => {
    let began;
    const note = (event) => (began ??= event.timeStamp), first = { capture: true, once: true };
    for (const type of ["keydown", "input", "click"]) addEventListener(type, note, first);
    const finish = () => setTimeout(() => resolve(performance.now() - began));
    const look = () => signature() === before ? setTimeout(look, 5) : requestAnimationFrame(finish);
    look();
    setTimeout(() => reject(new Error(`${source} did not change`)), 20000);
  });
  window.elapsed.catch(() => {});
}"""
CURVE = """[...document.querySelectorAll('#cycle-chart path')]
    .map((path) => path.getAttribute('d') ?? '')
    .reduce((longest, each) => (each.length > longest.length ? each : longest))"""
CHART = """[...document.querySelectorAll('#cycle-chart path')]
    .map((path) => path.getAttribute('d')?.length).join()"""
ALARM = "document.getElementById('alarm').matches(':popover-open')"
LANES = """document.getElementById('review-lanes').textContent
    + document.getElementById('review-as-of').textContent"""
WHY = "document.getElementById('review-why-body').textContent"
QUEUE = "document.getElementById('review-progress').textContent"

# Resolves when a new page is drawn with its charts and grids, and when all that it loads later is.
ARRIVAL = """() => new Promise((resolve) => {
  const left = document.querySelector(".screen");
  const allHave = (holders, part) =>
    [...document.querySelectorAll(holders)].every((each) => each.querySelector(part));
  const isDrawn = () => document.querySelector(".screen") !== left
    && document.querySelector(".screen h1")
    && allHave(".graph, #cycle-chart", ".main-svg .trace") && allHave(".data-grid", ".ag-row");
  const isWhole = () => isDrawn() && !document.querySelector("#user-details:empty");
  const painted = async (holds) => {
    do await new Promise(requestAnimationFrame); while (!holds());
    await new Promise((afterPaint) => setTimeout(afterPaint));
    return performance.now();
  };
  resolve(Promise.all([painted(isDrawn), painted(isWhole)]));
})"""
FOLLOW_LINK = f"""async (href) => {{
  const link = Object.assign(document.createElement("a"), {{ href }});
  link.dataset.page = "";
  document.body.append(link);
  const [arrival, began] = [({ARRIVAL})(), performance.now()];
  link.click();
  link.remove();
  return (await arrival).map((time) => time - began);
}}"""
ROUNDS = 7  # of opening a page, after the first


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
    while len(times) < rounds:
        due = time.monotonic() + every_seconds
        elapsed = timed(page, f"{ALARM} || {CURVE}", lambda: page.keyboard.press("Enter"))
        if page.evaluate(ALARM):  # a colleague got there first
            assert "changed after you opened it" in page.text_content("#alarm")
            page.click("#alarm-close")
            page.evaluate("document.activeElement.blur()")
        else:
            assert page.text_content("#review-message").startswith("Saved. Approved")
            times.append(elapsed)
        time.sleep(max(due - time.monotonic(), 0))
    return spread(times)


def corrections(page, rounds):
    """Accepting a moved start, which makes estimates, suggestions and all forecasts anew."""
    open_queue(page, "suggestion=move_start")
    times = []
    while len(times) < rounds:
        if page.text_content(".review-suggestion h3").startswith("Move"):
            times.append(timed(page, CHART, lambda: page.keyboard.press("a")))
            assert page.text_content("#review-message").startswith("Saved. Moved")
            page.wait_for_timeout(300)
        page.keyboard.press("j")
        page.wait_for_timeout(500)
    return spread(times)


def jumps(page, rounds):
    """A click on the last cycle that the queue lists, which was not drawn ahead."""
    open_queue(page)
    times = []
    for _ in range(rounds):
        times.append(timed(page, CURVE, page.locator("#review-queue a").last.click))
        page.wait_for_timeout(700)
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


def moves(page, paths):
    """Following a link to each page from another. `paths` are by name."""

    def move(path):
        page.evaluate(FOLLOW_LINK, "/account")
        page.wait_for_timeout(300)
        return page.evaluate(FOLLOW_LINK, path)

    page.goto("/account")
    page.wait_for_selector(".screen")
    return {name: _openings(move, path) for name, path in paths.items()}


def loads(page, paths):
    """From the start of a navigation. The scripts are cached, as after a person's first page."""

    def load(path):
        page.wait_for_timeout(300)
        page.goto(path)
        return page.evaluate("window.arrival")

    page.add_init_script(f"window.arrival = ({ARRIVAL})()")
    return {name: _openings(load, path) for name, path in paths.items()}


def _openings(open_page, path):
    (first, _), *later = (open_page(path) for _ in range(1 + ROUNDS))
    drawn, whole = np.median(later, axis=0).round().tolist()
    return {"first": round(first), "median": drawn} | ({"whole": whole} if whole > drawn else {})
