"use strict";
// Box plots and curves. Entries with the same key, one for each plane, share a chart.

const SERIES_COLOURS = {
  real: "#1f4e86", "real xy": "#7a3f04", "real xz": "#12524a", "real yz": "#4b1d82",
  synthetic: "#d9730d", xy: "#d9730d", xz: "#2a9d8f", yz: "#9b5de5",
};
const VERDICTS = ["prediction", "matches", "close", "uncertain", "differs"];

function groupBy(items, field) {
  const groups = new Map(items.map((item) => [item[field], []]));
  for (const item of items) groups.get(item[field]).push(item);
  return [...groups.values()];
}

/** [name, data] for the real rock and for each synthetic side that has any. */
function seriesOf(entries) {
  const hasViews = entries.some((entry) => JSON.stringify(entry.real) !== JSON.stringify(entries[0].real));
  const real = hasViews ? entries.map((entry) => [`real ${entry.plane}`, entry.real]) : [["real", entries[0].real]];
  const series = [...real, ...entries.map((entry) => [entry.plane ?? "synthetic", entry.synthetic])];
  return series.filter(([, data]) => data);
}

async function addChart(grid, heading, traces, layout) {
  const chart = html("div", { class: "chart" });
  grid.append(html("figure", {}, html("h3", {}, heading), chart));
  await drawChart(chart, traces, layout);
}

function drawBoxes(grid, properties) {
  const { label, unit, is_logarithmic: isLogarithmic } = properties[0];
  const worst = VERDICTS[Math.max(...properties.map(({ verdict }) => VERDICTS.indexOf(verdict)))];
  const traces = seriesOf(properties).map(([name, { values }]) => ({
    type: "box",
    name,
    y: values,
    boxpoints: "all",
    jitter: 0.6,
    pointpos: 0,
    hoverinfo: "y",
    line: { width: 1.2 },
    marker: { color: SERIES_COLOURS[name], size: values.length > 40 ? 2.5 : 5, opacity: 0.7 },
  }));
  const shown = traces.flatMap((trace) => trace.y).filter((value) => value > 0);
  const type = isLogarithmic && Math.max(...shown) > 10 * Math.min(...shown) ? "log" : "linear";
  return addChart(grid, [html("span", { class: `verdict ${worst}` }, worst), label], traces, {
    xaxis: chartAxis("", { showgrid: false }),
    yaxis: chartAxis(unit, { type, exponentformat: "e", ...(type === "log" && { dtick: "D2", minorloglabels: "complete" }) }),
  });
}

function drawBands(grid, curves) {
  const traces = seriesOf(curves).flatMap(([name, { x, mean, deviation }]) => {
    const edge = (sign) => mean.map((value, i) => value + sign * deviation[i]);
    const hidden = { x, mode: "lines", line: { width: 0 }, hoverinfo: "skip" };
    return [
      { ...hidden, y: edge(-1) },
      { ...hidden, y: edge(1), fill: "tonexty", fillcolor: `${SERIES_COLOURS[name]}22` },
      { x, y: mean, name, mode: "lines", line: { color: SERIES_COLOURS[name], width: 2 } },
    ];
  });
  const { label, x_label: across, y_label: up } = curves[0];
  const isSigned = traces.some(({ name, y }) => name && Math.min(...y) < 0);
  return addChart(grid, label, traces, {
    xaxis: chartAxis(across),
    yaxis: chartAxis(up, { exponentformat: "e", rangemode: isSigned ? "normal" : "nonnegative" }),
    hovermode: "x",
  });
}

async function drawCharts({ properties, curves }) {
  const names = new Set(groupBy(properties, "key").flatMap((entries) => seriesOf(entries).map(([name]) => name)));
  if (names.has("xy")) names.delete("synthetic");
  for (const legend of document.querySelectorAll(".legend")) {
    const label = (name) => (name in PLANES ? `synthetic ${name}` : name);
    legend.append(...[...names].map((name) => html("span", { style: `color: ${SERIES_COLOURS[name]}` }, `● ${label(name)}`)));
  }
  for (const entries of groupBy(properties, "key")) await drawBoxes(byId("boxes"), entries).then(breathe);
  for (const entries of groupBy(curves, "key")) await drawBands(byId("curves"), entries).then(breathe);
}
