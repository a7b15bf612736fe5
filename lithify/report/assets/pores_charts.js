"use strict";

const DIMMED = "#d9dde3";
const FIRST_HISTOGRAMS = ["area", "geodesic_length", "axis_ratio", "roundness", "solidity", "convexity"];

/** Where a value lies along an attribute's axis, on which its bins are evenly spaced. */
const alongAxis = ({ logOffset }, value) => (logOffset === null ? value : Math.log(value + logOffset));

function histogramAxis(attribute) {
  const { label, unit, edges, logOffset } = attribute;
  const title = unit ? `${label} (${unit})` : label;
  const range = [edges[0], edges.at(-1)].map((edge) => alongAxis(attribute, edge));
  if (logOffset === null) return chartAxis(title, { range, showline: true });
  const values = [];
  const place = (value) => {
    const isClear = (other) => Math.abs(alongAxis(attribute, value) - alongAxis(attribute, other)) > (range[1] - range[0]) / 8;
    if (value >= edges[0] && value <= edges.at(-1) && values.every(isClear)) values.push(value);
  };
  place(0);
  const top = Math.ceil(Math.log10(edges.at(-1)));
  for (const factor of [1, 2, 5, 3, 1.5]) {
    for (let power = top; power > top - 12; power--) place(factor * 10 ** power);
  }
  const tickvals = values.map((value) => alongAxis(attribute, value));
  return chartAxis(title, { range, showline: true, tickvals, ticktext: values.map(formatNumber), tickangle: 0 });
}

function drawHistogram(element, cut, attribute, counts) {
  const bins = attribute.edges.length - 1;
  const sums = cut.types.map(() => new Array(bins).fill(0));
  cut.typeOfLeaf.forEach((type, leaf) => {
    const first = (attribute.index * cut.leafCount + leaf) * bins;
    for (let bin = 0; bin < bins; bin++) sums[type][bin] += counts[first + bin];
  });
  const edges = attribute.edges.map((edge) => alongAxis(attribute, edge));
  const traces = cut.types.map((type, i) => {
    const peak = Math.max(1, ...sums[i]);
    return {
      type: "bar",
      x: edges.slice(0, -1),
      y: sums[i].map((count) => (0.9 * count) / peak),
      base: cut.types.length - 1 - i,
      offset: 0,
      width: edges[1] - edges[0],
      marker: { color: cut.isLit(type) ? cut.colourOf(type) : DIMMED, line: { width: 0 } },
      hovertext: sums[i].map((count) => `${chartText(type.name)}: ${formatCount(count)}`),
      hoverinfo: "text",
    };
  });
  const rows = cut.types.length;
  element.style.height = `${50 + Math.max(120, Math.min(26 * rows, 420))}px`;
  const yaxis = chartAxis("", { range: [0, rows], dtick: 1, showticklabels: false });
  const layout = { xaxis: histogramAxis(attribute), yaxis, barmode: "overlay", height: element.clientHeight };
  return drawChart(element, traces, layout);
}

/** Returns a function that draws them all. */
function makeHistograms(cut, attributes, counts) {
  const preferred = FIRST_HISTOGRAMS.flatMap((name) => attributes.filter((a) => a.name === name));
  const drawers = [...new Set([...preferred, ...attributes])].slice(0, 6).map(({ index }) => {
    const choice = html("select", { "aria-label": "Attribute" }, attributes.map(({ label }) => html("option", {}, label)));
    const chart = html("div");
    choice.selectedIndex = index;
    choice.onchange = () => drawHistogram(chart, cut, attributes[choice.selectedIndex], counts);
    byId("histograms").append(html("figure", {}, choice, chart));
    return choice.onchange;
  });
  return async () => {
    for (const draw of drawers) await draw().then(breathe);
  };
}

const componentName = ({ share }, i) => `PC${i + 1} (${Math.round(100 * share)}%)`;

/** `points` holds a leaf and three coordinates in thousandths for each. */
function drawScatter(cut, components, points) {
  const size = points.length > 4000 ? 2.4 : 4;
  const traces = cut.types.map((type) => ({
    type: "scatter3d",
    mode: "markers",
    x: [],
    y: [],
    z: [],
    name: chartText(type.name),
    hoverinfo: "name",
    hoverlabel: { namelength: -1 },
    marker: { size, color: cut.isLit(type) ? cut.colourOf(type) : DIMMED },
  }));
  for (let i = 0; i < points.length; i += 4) {
    const trace = traces[cut.typeOfLeaf[points[i]]];
    [trace.x, trace.y, trace.z].forEach((axis, j) => axis.push(points[i + 1 + j] / 1000));
  }
  const [xaxis, yaxis, zaxis] = [0, 1, 2].map((i) => ({
    title: { text: components[i] ? componentName(components[i], i) : "" },
    gridcolor: "#d9dde3",
    zeroline: false,
    showspikes: false,
  }));
  const camera = { eye: { x: 0.74, y: -1.7, z: 1.64 }, center: { x: 0, y: 0, z: -0.2 } };
  const scene = { xaxis, yaxis, zaxis, camera, aspectratio: { x: 1.3, y: 1.1, z: 0.7 } };
  return drawChart(byId("scatter"), traces, { scene, margin: { l: 0, r: 0, t: 0, b: 0 } });
}

function drawLoadings(components, attributes) {
  const trace = {
    type: "heatmap",
    x: components.map((_, i) => `PC${i + 1}`),
    y: attributes.map(({ label }) => chartText(label)),
    z: attributes.map(({ index }) => components.map(({ loadings }) => loadings[index])),
    zmid: 0,
    colorscale: [[0, "#5b93d3"], [0.5, "#ffffff"], [1, "#e8825a"]],
    showscale: false,
    texttemplate: "%{z:.2f}",
    textfont: { size: 10, color: "#1f2733" },
    hoverinfo: "skip",
    xgap: 1,
    ygap: 1,
  };
  byId("loadings").style.height = `${Math.min(560, 60 + 28 * attributes.length)}px`;
  return drawChart(byId("loadings"), [trace], {
    xaxis: chartAxis("Loadings", { side: "top", showgrid: false }),
    yaxis: chartAxis("", { type: "category", autorange: "reversed", showgrid: false, nticks: 60 }),
  });
}

function drawCurve({ clusters, scores }, chosen) {
  const trace = {
    x: clusters,
    y: scores,
    mode: "lines+markers",
    line: { color: "#1f4e86", width: 2 },
    marker: {
      size: clusters.map((k) => (k === chosen ? 14 : 6)),
      color: clusters.map((k) => (k === chosen ? "#f28e2b" : "#1f4e86")),
      opacity: 1,
    },
    hovertemplate: "%{x} clusters: %{y:.3f}<extra></extra>",
  };
  return drawChart(byId("curve"), [trace], {
    xaxis: chartAxis("Number of super-clusters", { dtick: 1, showline: true }),
    yaxis: chartAxis("Silhouette", { rangemode: "tozero" }),
  });
}

async function watchCharts(cut, summary, components, attributes) {
  const [counts, points] = await Promise.all(["histograms", "scatter"].map(readIntegers));
  const drawHistograms = makeHistograms(cut, attributes, counts);
  byId("pca-hint").textContent = "Drag to turn. Each dot is a pore, placed by its scaled attributes." +
    (summary.pores_typed > points.length / 4 ? ` ${formatCount(points.length / 4)} different pores are shown.` : "");
  await breathe();
  await drawCurve(summary.silhouette_curve, summary.super_clusters.length);
  await drawLoadings(components, attributes);
  const main = document.querySelector("main");
  let changes = 0;
  const drawSoon = deferred(async () => {
    const drawn = changes;
    await drawHistograms();
    await drawScatter(cut, components, points);
    main.ariaBusy = String(drawn !== changes);
  }, 120);
  cut.watch(() => {
    changes++;
    main.ariaBusy = "true";
    drawSoon();
  });
}
