// The words beside the chart's lanes, and the replay of one morning. The figure's `meta` holds every morning's
// answers (dashboard/figures/lanes.py), so the slider asks the server nothing and redraws no curve.
window.cycleLanes = (() => {
  function box(className, place, ...children) {
    const element = Object.assign(document.createElement("div"), { className });
    for (const [side, pixels] of Object.entries(place)) element.style[side] = `${pixels}px`;
    element.append(...children);
    return element;
  }

  const bold = (textContent) => Object.assign(document.createElement("b"), { textContent });

  function saying(mornings, index) {
    const { day, low, high, percent, doubt } = mornings;
    const chance = percent[index] < 0 ? "" : `${percent[index]}%`;
    return [chance, doubt[index] || `day ${day[index]} (${low[index]}–${high[index]})`];
  }

  function label(lane, top, { morning, goal }) {
    let [strong, rest] = lane.says[goal] ?? lane.says;
    if (morning && lane.mornings) [strong, rest] = saying(lane.mornings, morning - 1);
    if (morning && lane.heading) rest = "fertile today, ovulation";
    const name = lane.heading ? bold(lane.name) : lane.name;
    return box("lane", { top }, box("lane-name", {}, name), box("lane-says", {}, bold(strong), ` ${rest}`));
  }

  function replay(lanes, { xaxis, yaxis, yaxis2, height }, morning, topOf, pixelOf) {
    const end = xaxis._offset + xaxis._length;
    const veil = (day, top, bottom) => box("lane-veil", { left: pixelOf(day), width: end - pixelOf(day), top, height: bottom - top });
    const parts = [
      veil(morning + 0.5, yaxis._offset, yaxis._offset + yaxis._length),
      veil(morning + 1, yaxis2._offset + yaxis2.l2p(lanes[0].y - 0.5), height),
    ];
    for (const lane of lanes) {
      const [day, low, high] = ["day", "low", "high"].map((name) => lane.mornings[name][morning - 1]);
      if (!day) continue;
      parts.push(box("lane-interval", { top: topOf(lane), left: pixelOf(low), width: pixelOf(high + 1) - pixelOf(low) }));
      parts.push(box("lane-ovulation", { top: topOf(lane), left: pixelOf(day + 0.5) }));
    }
    return parts;
  }

  return {
    paint({ lanes }, layout, state, pixelOf) {
      const topOf = (lane) => layout.yaxis2._offset + layout.yaxis2.l2p(lane.y);
      const forecasting = lanes.filter((lane) => lane.mornings);
      const replayed = state.morning && forecasting.length ? replay(forecasting, layout, state.morning, topOf, pixelOf) : [];
      document.getElementById("review-lanes").replaceChildren(...replayed, ...lanes.map((lane) => label(lane, topOf(lane), state)));
    },
  };
})();
