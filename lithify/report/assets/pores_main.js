"use strict";

function showHeading(summary, cut) {
  const { inputs } = summary;
  const title = inputs.length > 3 ? `${inputs[0]} and ${inputs.length - 1} more` : inputs.join(", ");
  byId("title").textContent = title;
  document.title = `Pore types of ${title}`;
  cut.watch(() => showFigures(byId("headline"), [
    ...(summary.sections.length > 0 ? [["porosity", formatPercent(summary.porosity)]] : []),
    ["pores found", formatCount(summary.pores_found)],
    ["pores typed", formatCount(summary.pores_typed)],
    ["types", formatCount(cut.types.length)],
  ]));
}

function showScores(summary, cut, isApplied) {
  const scores = summary.silhouettes;
  const sampled = (what, rows) => (rows === null ? "" : `${what} from a sample of ${formatCount(rows)} pores. `);
  cut.watch(() => {
    const ofCut = (score) => formatFixed(cut.isReshaped ? null : score, 3);
    showFigures(byId("scores"), [
      [`${summary.super_clusters.length} super-clusters`, formatFixed(scores.super_clusters, 3)],
      [`adaptive cut, ${cut.types.length} types`, ofCut(scores.adaptive_cut)],
      [cut.isReshaped ? "single cut" : `single cut, ${scores.single_cut_clusters ?? "too many"} clusters`, ofCut(scores.single_cut)],
    ]);
    byId("scores-hint").textContent =
      (cut.isReshaped ? "The cut has been edited: --apply scores it. " : "The single cut is the one at one height that reaches as deep as the types do. ") +
      sampled("These figures come", scores.sampled_rows) +
      sampled("The curve comes", summary.silhouette_curve.sampled_rows) +
      (isApplied ? "The curve and the stabilities are those of the pores that the types were made from." : "");
  });
}

function showMethod(summary, isApplied) {
  const { sections, min_area: minArea, border_pores: border } = summary;
  byId("method").textContent =
    `Pores were compared by ${summary.attributes.length} attributes and ${isApplied ? "assigned to saved types" : "joined by Ward's linkage"}. ` +
    (minArea === null ? "" : `Those with an area under ${minArea}${sections.length > 0 ? " pixels" : ""} are counted but not typed, and shares are of the typed ones. `) +
    (border ? `${formatCount(border)} pores touch the edge of an image, so their true shape is unknown; they are kept, and flagged in pores.csv. ` : "") +
    "Stability is the mean overlap (Jaccard index) of a type with its best match when subsamples are clustered afresh. " +
    `Under ${UNSTABLE_BELOW}, take the type's limits as a matter of convenience.`;
  const row = (tag, cells) => html("tr", {}, cells.map((cell) => html(tag, {}, cell)));
  byId("sections").hidden = sections.length === 0;
  byId("sections").append(
    row("th", ["Section", "Pixels", "Pixel size", "Taken as pore", "Porosity", "Pores"]),
    ...sections.map((section) => row("td", [
      section.name,
      `${section.shape[2]} × ${section.shape[1]}`,
      section.pixel_size_um === null ? "unknown" : `${formatNumber(section.pixel_size_um)} µm`,
      section.pore_rule,
      formatPercent(section.porosity),
      formatCount(section.pores_found),
    ])),
  );
  byId("notes-card").hidden = summary.notes.length === 0;
  byId("notes").append(...summary.notes.map((note) => html("li", {}, note)));
}

async function main() {
  const summary = readJson("summary");
  const views = readJson("views");
  const cut = new Cut(readJson("types"), views.nodes);
  const length = { um: "µm", px: "px" }[summary.length_unit];
  const attributes = views.attributes.map((attribute, index) => ({
    ...attribute,
    index,
    label: length ? attribute.name.replaceAll("_", " ") : attribute.name,
    unit: length ? ["", length, `${length}²`][attribute.lengthPower] : "",
  }));

  showHeading(summary, cut);
  showScores(summary, cut, views.isApplied);
  showMethod(summary, views.isApplied);
  const hasImages = summary.sections.length > 0;
  byId("section-card").hidden = !hasImages;
  cut.watch(() => drawDendrogram(cut));
  addEventListener("resize", () => drawDendrogram(cut));
  watchTypes(cut, attributes, hasImages ? new SectionView(await Shapes.load(summary, views), cut) : null);
  await watchCharts(cut, summary, views.components, attributes);
}

main();
