"use strict";

/** The tree from its root to the types and a few branches beyond, with the root on the left. */
function drawDendrogram(cut) {
  const holder = byId("dendrogram");
  const width = holder.clientWidth;
  const rowHeight = cut.types.length > 12 ? 36 : 50;
  const branches = cut.types.length > 12 ? 4 : 6;
  const bottom = rowHeight * cut.types.length;
  const tips = width - Math.min(270, width / 2);
  const tallest = cut.nodes[cut.root].height || 1;
  // On a square-root axis the top merge does not crowd the others into a corner.
  const xAt = (height) => tips - (tips - 14) * Math.sqrt(height / tallest);
  const xOf = (node) => xAt(cut.nodes[node].height ?? 0);

  const lines = [];
  const dots = [];
  const rows = [];
  const yOf = new Map();
  const line = (d, stroke) => lines.push(svg("path", { d, stroke }));
  const join = (node, colour) => {
    const { children } = cut.nodes[node];
    const [upper, lower] = children;
    for (const child of children) if (!yOf.has(child)) join(child, colour);
    yOf.set(node, (yOf.get(upper) + yOf.get(lower)) / 2);
    line(`M${xOf(upper)},${yOf.get(upper)}H${xOf(node)}V${yOf.get(lower)}H${xOf(lower)}`, colour);
  };
  const clickable = (node, ...children) =>
    svg("g", { class: "node", "data-node": node, onclick: () => cut.select(node) }, ...children,
      svg("title", {}, `${cut.nameOf(node)}: ${formatPores(cut.nodes[node].count)}`));
  const dot = (node, fill, stroke) => {
    const r = node === cut.selected ? 8 : 5.5;
    dots.push(clickable(node, svg("circle", { cx: xOf(node), cy: yOf.get(node), r, fill, stroke, "stroke-width": 2 })));
  };

  cut.types.forEach((type, row) => {
    const colour = cut.colourOf(type);
    const top = row * rowHeight;
    const parts = cut.partsOf(type.node, branches);
    parts.forEach((part, i) => {
      yOf.set(part, top + 5 + ((rowHeight - 10) * (i + 0.5)) / parts.length);
      line(`M${xOf(part)},${yOf.get(part)}H${tips}`, colour);
    });
    if (parts.length > 1) join(type.node, colour);
    dot(type.node, colour, colour);
    const opacity = cut.selected !== null && cut.isLit(type) ? 0.2 : 0.07;
    const [x, y] = [xOf(type.node), top + rowHeight / 2];
    rows.push(clickable(type.node,
      svg("rect", { x, y: top + 2, width: width - x, height: rowHeight - 4, rx: 4, fill: colour, opacity }),
      svg("text", { x: tips + 12, y: y - 2, "font-weight": 600 }, type.name),
      svg("text", { x: tips + 12, y: y + 12, class: "minor" }, formatPores(cut.nodes[type.node].count)),
    ));
  });
  const inTypes = new Set(yOf.keys());
  if (!yOf.has(cut.root)) join(cut.root, "#667085");
  for (const node of yOf.keys()) if (!inTypes.has(node)) dot(node, "white", "#475467");

  const axis = [svg("path", { d: `M14,${bottom + 6}H${tips}`, stroke: "#c9ced6" })];
  for (let height = roundStep(tallest); xAt(height) < tips - 70; height = roundStep(height * 0.51)) {
    axis.push(
      svg("path", { d: `M${xAt(height)},${bottom + 6}v4`, stroke: "#c9ced6" }),
      svg("text", { x: xAt(height), y: bottom + 22, class: "minor", "text-anchor": "middle" }, formatNumber(height)),
    );
  }
  axis.push(svg("text", { x: tips + 12, y: bottom + 22, class: "minor" }, "Ward distance (square-root scale)"));
  holder.replaceChildren(svg("svg", { width, height: bottom + 28 }, axis, rows, lines, dots));
}
