"use strict";

const fileName = (path) => path.split("/").findLast((part) => part) ?? path;
const sentence = (text) => `${text}.`;
const formatShape = (shape) => shape.slice(shape[0] === 1 ? 1 : 0).join(" × ");

function showHeading(summary) {
  const { real, synthetic, properties } = summary;
  const others = synthetic.length === 1 ? fileName(synthetic[0].file) : `${synthetic.length} synthetic volumes`;
  document.title = byId("title").textContent = `${others} against ${fileName(real.file)}`;
  const counts = ["matches", "close", "uncertain", "differs", "prediction"].map((verdict) => [
    verdict,
    properties.filter((property) => property.verdict === verdict).length,
  ]);
  showFigures(byId("headline"), counts.filter(([, count]) => count > 0));
  byId("conclusion-card").classList.add(summary.verdict);
  byId("overall").textContent = summary.verdict;
  byId("conclusion").textContent = summary.conclusion;
  byId("warnings").append(...summary.warnings.map((text) => html("li", {}, sentence(`Warning: ${text}`))));
  const notes = [...(real.pore_rule ? [`pores of the real rock: ${real.pore_rule}`] : []), ...summary.notes];
  byId("notes").append(...notes.map((text) => html("li", {}, text)));
}

/** Where the synthetic mean lies, on bands of one and two spreads round the real one. */
function gauge({ spreads, verdict }) {
  if (spreads === null) return "";
  const at = (value) => 90 + 18 * Math.max(-4.6, Math.min(4.6, value));
  const band = (half, fill) => svg("rect", { x: at(-half), width: at(half) - at(-half), y: 3, height: 10, rx: 2, fill });
  return svg(
    "svg",
    { width: 180, height: 16, class: verdict },
    svg("title", {}, `${spreads.toFixed(1)} spreads`),
    svg("rect", { width: 180, y: 7.5, height: 1, fill: "#e3e6eb" }),
    band(2, "#e8edf4"),
    band(1, "#c7d5e6"),
    svg("circle", { cx: at(spreads), cy: 8, r: 4.5, fill: "var(--tone)" }),
  );
}

function sideCells(side) {
  const missing = side?.values.filter((value) => value === null).length;
  const range = side && side.low !== null ? `${formatNumber(side.low)} to ${formatNumber(side.high)}` : "";
  return [
    html("td", { class: "number" }, side && side.mean !== null ? formatNumber(side.mean) : "–"),
    html("td", { class: "range" }, [range, missing ? `none in ${missing} of ${side.values.length}` : ""].filter(Boolean).join("; ")),
  ];
}

function verdictRow(property) {
  const { label, plane, unit, difference, verdict } = property;
  const percent = difference === null ? "–" : `${difference < 0 ? "−" : "+"}${Math.abs(100 * difference).toFixed(1)}%`;
  return html(
    "tr",
    {},
    html("td", {}, plane ? `${label} in ${plane}` : label, " ", html("span", { class: "hint" }, unit)),
    sideCells(property.real),
    sideCells(property.synthetic),
    html("td", { class: "number" }, percent),
    html("td", {}, gauge(property)),
    html("td", { class: `verdict ${verdict}` }, verdict),
  );
}

function showVerdicts({ properties, pieces, real }) {
  const isVolume = real.kind === "volume";
  const describe = ({ count, shape }) => `${count} of ${formatShape(shape)}`;
  byId("verdicts-hint").textContent =
    `Both rocks are cut into pieces of one size: ${describe(pieces.real)} real voxels, and ` +
    (isVolume ? `${describe(pieces.synthetic)} synthetic ones. ` : `${describe(pieces.synthetic_sections)} in each plane of the synthetic rock. `) +
    (isVolume
      ? "A spread is the standard deviation between the real pieces, and at least 1%. "
      : "A spread is a third of the standard deviation between the real pieces, and at least 2% in their own plane and 6% in others. ") +
    "Means within one spread match, and within two are close. " +
    "Beyond that they differ, or are uncertain if there are too few pieces to rule out chance. " +
    (!isVolume && pieces.synthetic ? `The predictions come from blocks, ${describe(pieces.synthetic)} voxels; nothing here checks them.` : "");
  const heading = (text, more = {}) => html("th", more, text);
  const number = { class: "number" };
  byId("verdicts").append(
    html("tr", {}, heading(""), heading("Real", number), heading("± one deviation"), heading("Synthetic", number), heading("± one deviation"),
      heading("Difference", number), heading("In spreads", { style: "text-align: center" }), heading("Verdict")),
    ...groupBy(properties, "group").flatMap((group) => [
      html("tr", {}, heading(group[0].group, { class: "group", colspan: 8 })),
      ...groupBy(group, "key").flat().map(verdictRow),
    ]),
  );
}

async function showRocks(summary) {
  const [real, ...synthetic] = await Promise.all(readJson("views").map(Rock.load));
  const hasSections = summary.real.kind === "sections";
  const frame = Math.max(...real.size.slice(hasSections ? 1 : 0), ...synthetic.flatMap((rock) => rock.size));
  const camera = { turn: 0.7, tilt: 0.5 };
  byId("realisation").append(...synthetic.map((_, i) => html("option", {}, fileName(summary.synthetic[i].file))));
  byId("realisation").hidden = synthetic.length === 1;
  byId("pores-choice").hidden = !real.pores;
  byId("rocks-hint").textContent =
    `The middle of each rock, at one scale: a picture is up to ${formatNumber(frame)} ${real.unit} wide. ` +
    `${real.shades ? "" : "Pores are blue. "}Drag a 3D view to turn it.`;

  const figure = (canvas, caption) => html("figure", {}, html("div", { class: "frame" }, canvas), html("figcaption", { class: "hint" }, caption));
  const rows = [["Real", () => real, hasSections], ["Synthetic", () => synthetic[byId("realisation").selectedIndex], false]].map(([name, rock, isFlat]) => {
    const planes = isFlat ? ["xy", "xy", "xy"].slice(0, real.shape[0]) : Object.keys(PLANES);
    const slices = planes.map((plane) => [plane, html("canvas", { class: "slice" })]);
    const block = isFlat ? null : html("canvas", { class: "block", tabindex: 0 });
    byId("rocks").append(html("h3", {}, name), ...slices.map(([plane, canvas]) => figure(canvas, isFlat ? "section" : plane)), ...(block ? [figure(block, "3D")] : []));
    return { rock, slices, block, isFlat };
  });
  const drawSlices = () => {
    const depth = byId("depth").valueAsNumber;
    for (const { rock, slices, isFlat } of rows) {
      slices.forEach(([plane, canvas], i) => rock().drawSlice(canvas, plane, isFlat ? (i + 0.999 * depth) / slices.length : depth, frame));
    }
  };
  const drawBlocks = (side = 560) => {
    const poresOnly = real.pores && byId("pores-only").checked;
    for (const { rock, block } of rows) if (block) drawBlock(block, rock(), camera, { poresOnly, frame, side });
  };
  const sharpen = deferred(() => drawBlocks(), 150);
  for (const { block } of rows) if (block) makeTurnable(block, camera, () => (drawBlocks(150), sharpen()));
  const drawAll = () => (drawSlices(), drawBlocks());
  byId("depth").oninput = drawSlices;
  byId("realisation").onchange = byId("pores-only").onchange = drawAll;
  drawAll();
}

async function main() {
  const summary = readJson("summary");
  showHeading(summary);
  showVerdicts(summary);
  await showRocks(summary);
  await drawCharts(summary);
  document.querySelector("main").setAttribute("aria-busy", "false");
}

main();
