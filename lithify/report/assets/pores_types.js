"use strict";
// The list of types with its editor, and the galleries.

const UNSTABLE_BELOW = 0.6;

const colourStyle = (cut, type) => `--colour: ${cut.colourOf(type)}`;

function typeButton(cut, type) {
  const { count, countShare, areaShare, stability } = cut.nodes[type.node];
  const share = (value, text) => html("span", { class: "share", style: `--share: ${100 * value}%` }, text);
  const isUnstable = stability !== null && stability < UNSTABLE_BELOW;
  return html("button",
    {
      class: "type",
      style: colourStyle(cut, type),
      "aria-pressed": cut.selected !== null && cut.isLit(type),
      onclick: () => cut.select(type.node),
    },
    html("span", { class: "type-name" }, type.name),
    html("span", { class: "type-columns" },
      share(countShare, `${formatCount(count)} · ${formatPercent(countShare)}`),
      share(areaShare, formatPercent(areaShare)),
      html("span", isUnstable ? { class: "warning", title: "Seldom found again in subsamples" } : {}, formatFixed(stability, 2)),
    ));
}

function showTypeList(cut) {
  const families = cut.types.map((type) => cut.superClusterOf(type));
  const hasLevels = new Set(families).size < families.length;
  byId("type-list").replaceChildren(...cut.types.flatMap((type, i) => [
    hasLevels && families[i] !== families[i - 1] ? html("p", { class: "family" }, cut.nameOf(families[i])) : "",
    typeButton(cut, type),
  ]));
}

function showEditor(cut) {
  const node = cut.selected;
  byId("undo").disabled = byId("edited").hidden = !cut.isEdited;
  byId("editor").hidden = node === null;
  byId("editor-prompt").hidden = node !== null;
  if (node === null) return;

  const isType = cut.typeAt(node) !== undefined;
  const name = byId("name");
  name.value = cut.nameOf(node);
  name.disabled = !isType;
  name.onchange = () => (byId("name-problem").textContent = cut.rename(node, name.value.trim()));
  byId("name-problem").textContent = "";

  const most = cut.partsOf(node, 6).length;
  byId("parts").replaceChildren(...[2, 3, 4, 5, 6].filter((n) => n <= Math.max(2, most)).map((n) => html("option", {}, n)));
  byId("split").disabled = byId("parts").disabled = most < 2;
  byId("split").title = most < 2 ? "The tree in this report ends here. --split goes to any depth." : "";
  byId("split").onclick = () => cut.divide(node, Number(byId("parts").value));

  const folded = isType ? cut.parentOf(node) : node;
  byId("fold").textContent = isType ? "Fold with sibling" : "Fold into one";
  byId("fold").disabled = folded === undefined;
  byId("fold").onclick = () => cut.divide(folded, 1);
}

function traitRow({ attribute, z, typical }, attributes) {
  const { label, unit } = attributes[attribute];
  const end = 50 + 50 * Math.max(-1, Math.min(z / 3, 1));
  const style = `--from: ${Math.min(50, end)}%; --to: ${Math.max(50, end)}%`;
  return html("div", { class: "trait" },
    html("span", {}, label),
    html("span", { class: "deviation", style, title: `${z.toFixed(1)} standard deviations` }),
    html("span", {}, `${formatNumber(typical)} ${unit}`));
}

/** One pore in its rock, in a square of `span` units of length. */
function thumbnail(row, span, colour, sectionView) {
  const side = 192;
  const { shapes } = sectionView;
  const section = shapes.sectionOf(row);
  const { x, y } = shapes.placeOf(row);
  const pixels = span / section.pixel;
  const view = { x: x - pixels / 2, y: y - pixels / 2, zoom: side / pixels };
  const title = `Pore ${row - section.firstRow + 1} of ${section.name}`;
  const canvas = html("canvas", { width: side, height: side, title, onclick: () => sectionView.showPore(row) });
  shapes.pictureOf(section).then((picture) => {
    const context = canvas.getContext("2d");
    context.globalAlpha = picture ? 0.55 : 1;
    shapes.drawRock(context, section, picture?.gray, view);
    context.globalAlpha = 1;
    context.drawImage(overlay(side, side, (cells) => shapes.paint(row, packColour(colour), cells, side, view)), 0, 0);
  });
  return canvas;
}

function examples(rows, colour, sectionView) {
  if (rows.length === 0) return html("p", { class: "hint" }, "No pore here is of this type.");
  if (!sectionView) return html("p", { class: "hint" }, `Typical rows of pores.csv: ${rows.map((row) => row + 1).join(", ")}`);
  const { shapes } = sectionView;
  const span = 1.15 * Math.max(...rows.map((row) => (shapes.placeOf(row).size + 2) * shapes.sectionOf(row).pixel));
  const length = roundStep(span);
  // A thumbnail is an eighth of the row, less its share of the gaps.
  const style = `--length: calc((100% - 28px) / 8 * ${length / span})`;
  return html("div", {},
    html("div", { class: "thumbnails" }, rows.map((row) => thumbnail(row, span, colour, sectionView))),
    html("div", { class: "scale", style }, `${formatNumber(length)} ${shapes.sections[0].unit}`));
}

function gallery(cut, type, attributes, sectionView) {
  const { count, areaShare, traits, typicalRows } = cut.nodes[type.node];
  const area = areaShare === null ? "" : `, ${formatPercent(areaShare)} of the pore area`;
  return html("article", { class: "gallery", style: colourStyle(cut, type) },
    html("div", {},
      html("h3", { class: "type-name", onclick: () => cut.select(type.node) }, type.name),
      html("p", { class: "hint" }, `${formatPores(count)}${area}`),
      traits.map((trait) => traitRow(trait, attributes))),
    examples(typicalRows, cut.colourOf(type), sectionView));
}

function watchTypes(cut, attributes, sectionView) {
  byId("undo").onclick = () => cut.undo();
  byId("download").onclick = () => download("types.json", cut.toFile());
  // An edit replaces only the types that it changes, so the others keep their galleries.
  const galleries = new WeakMap();
  cut.watch(() => {
    showTypeList(cut);
    showEditor(cut);
    for (const type of cut.types) {
      if (!galleries.has(type)) galleries.set(type, gallery(cut, type, attributes, sectionView));
    }
    byId("galleries").replaceChildren(...cut.types.map((type) => galleries.get(type)));
  });
}
