"use strict";
// What every report shares: its embedded data, building elements, and the look of charts.

const byId = (id) => document.getElementById(id);

function readJson(name) {
  return JSON.parse(byId(`data-${name}`).textContent);
}

function readBlob(name) {
  const text = atob(byId(`data-${name}`).textContent);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return new Blob([bytes]);
}

async function readBytes(name) {
  const stream = readBlob(name).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

/** Undoes Page::add_integers. */
async function readIntegers(name) {
  const bytes = await readBytes(name);
  const values = new Int32Array(bytes.length);
  let count = 0;
  for (let i = 0, bits = 0, shift = 0; i < bytes.length; i++) {
    bits |= (bytes[i] & 127) << shift;
    shift += 7;
    if (bytes[i] >= 128) continue;
    values[count++] = (bits >>> 1) ^ -(bits & 1);
    bits = shift = 0;
  }
  return values.subarray(0, count);
}

const readPicture = (name) => createImageBitmap(readBlob(name));

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node[name] = value;
    else node.setAttribute(name, value);
  }
  node.append(...children.flat());
  return node;
}

/** Strings among the children become text, never markup. */
const html = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);

const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** Shows [label, value] pairs as large figures in a list of class "figures". */
function showFigures(list, figures) {
  list.replaceChildren(
    ...figures.map(([label, value]) => html("div", {}, html("dt", {}, label), html("dd", {}, value))),
  );
}

const formatCount = (count) => count.toLocaleString("en");
const formatFixed = (value, digits) => (value === null ? "–" : value.toFixed(digits));

function formatPercent(share) {
  if (share === null) return "–";
  return share > 0 && share < 0.0005 ? "<0.1%" : `${(100 * share).toFixed(1)}%`;
}

function formatNumber(value) {
  const size = Math.abs(value);
  if (size >= 1e7 || (size < 1e-4 && size > 0)) return Number(value.toPrecision(2)).toExponential();
  return value.toLocaleString("en", { maximumSignificantDigits: 3 });
}

/** The largest of 1, 2 or 5 times a power of ten that is at most `limit`. */
function roundStep(limit) {
  const power = 10 ** Math.floor(Math.log10(limit));
  return power * ([5, 2].find((factor) => factor * power <= limit) ?? 1);
}

/** Plotly reads some HTML in its labels, so the user's text must pass through this. */
const chartText = (text) => text.replace(/[&<>]/g, (c) => `&#${c.charCodeAt(0)};`);

function chartAxis(title, more = {}) {
  return {
    title: { text: chartText(title), standoff: 6, font: { size: 12 } },
    gridcolor: "#eef0f3",
    linecolor: "#c9ced6",
    zeroline: false,
    automargin: true,
    fixedrange: true,
    ...more,
  };
}

function drawChart(element, traces, layout) {
  const font = { family: getComputedStyle(document.body).fontFamily, size: 11, color: "#475467" };
  const margin = { l: 8, r: 8, t: 8, b: 8 };
  const shared = { font, margin, showlegend: false, uirevision: "keep the user's view" };
  return Plotly.react(element, traces, { ...shared, ...layout }, { displayModeBar: false, responsive: true });
}

/** Wraps slow work so that a burst of calls runs it once, after the page has been painted. */
function deferred(work, milliseconds) {
  let timer;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(work, milliseconds);
  };
}

/** Lets the browser paint and answer the user between pieces of slow work. */
const breathe = () => new Promise((resolve) => setTimeout(resolve, 20));

function download(name, text) {
  const href = URL.createObjectURL(new Blob([text]));
  html("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
