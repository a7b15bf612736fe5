"use strict";

const UNTYPED = "#8794a8";

/** The section with its pores coloured by type. */
class SectionView {
  #canvas = byId("section");
  #section;
  #picture = null;
  #view = { x: 0, y: 0, zoom: 1 };
  /** The pores as last painted: a `canvas`, the `rows` under its cells plus 1, and its `view`. */
  #painted = null;
  // While the view moves, the last painting is only stretched.
  #paintSoon = deferred(() => this.#paint(), 90);

  constructor(shapes, cut) {
    Object.assign(this, { shapes, cut });
    const choice = byId("section-choice");
    choice.append(...shapes.sections.map((section) => html("option", {}, section.name)));
    choice.hidden = shapes.sections.length === 1;
    choice.onchange = () => this.#open(shapes.sections[choice.selectedIndex]);
    byId("show-colours").onchange = () => this.#draw();
    const middle = () => [this.#canvas.width / 2, this.#canvas.height / 2];
    byId("zoom-in").onclick = () => this.#zoom(2, ...middle());
    byId("zoom-out").onclick = () => this.#zoom(0.5, ...middle());
    byId("zoom-fit").onclick = () => this.#fit();
    this.#listenToPointer();
    this.#open(shapes.sections[0]);
    addEventListener("resize", deferred(() => this.#fit(), 100));
    cut.watch(() => this.#paint());
  }

  showPore(row) {
    const { x, y, size } = this.shapes.placeOf(row);
    this.#open(this.shapes.sectionOf(row));
    this.#centre(x, y, Math.max(this.#view.zoom, this.#canvas.height / Math.max(3 * size, 80)));
    byId("section-card").scrollIntoView({ behavior: "smooth" });
  }

  #open(section) {
    this.#section = section;
    this.#picture = this.#painted = null;
    byId("section-choice").selectedIndex = section.index;
    this.#fit();
    this.shapes.pictureOf(section).then((picture) => {
      if (section !== this.#section) return;
      this.#picture = picture;
      this.#draw();
    });
  }

  #wholeZoom() {
    return Math.min(this.#canvas.width / this.#section.width, this.#canvas.height / this.#section.height);
  }

  #fit() {
    const { width, height } = this.#section;
    const viewer = byId("viewer");
    const tall = Math.min((viewer.clientWidth * height) / width, innerHeight - 130);
    viewer.style.height = `${Math.round(Math.max(320, tall))}px`;
    // Two cells to a CSS pixel keep thin cracks visible.
    this.#canvas.width = 2 * viewer.clientWidth;
    this.#canvas.height = 2 * viewer.clientHeight;
    this.#centre(width / 2, height / 2, this.#wholeZoom());
  }

  #centre(x, y, zoom) {
    this.#move({ x: x - this.#canvas.width / zoom / 2, y: y - this.#canvas.height / zoom / 2, zoom });
  }

  #zoom(factor, atX, atY) {
    const { x, y, zoom: before } = this.#view;
    const zoom = Math.max(this.#wholeZoom(), Math.min(before * factor, 64));
    this.#move({ x: x + atX / before - atX / zoom, y: y + atY / before - atY / zoom, zoom });
  }

  #move({ x, y, zoom }) {
    const keepInside = (start, spare) => (spare < 0 ? spare / 2 : Math.max(0, Math.min(start, spare)));
    this.#view = {
      x: keepInside(x, this.#section.width - this.#canvas.width / zoom),
      y: keepInside(y, this.#section.height - this.#canvas.height / zoom),
      zoom,
    };
    this.#draw();
    this.#paintSoon();
  }

  #paint() {
    const { shapes, cut } = this;
    const { width, height } = this.#canvas;
    const { firstRow, pores_found: count } = this.#section;
    const rows = new Int32Array(width * height);
    for (let row = firstRow; row < firstRow + count; row++) {
      shapes.paint(row, row + 1, rows, width, this.#view);
    }
    const colours = cut.types.map((type) => packColour(cut.colourOf(type), cut.isLit(type) ? 1 : 0.14));
    const leafColours = Uint32Array.from(cut.typeOfLeaf, (type) => colours[type]);
    const untyped = packColour(UNTYPED, cut.selected === null ? 0.9 : 0.14);
    const canvas = overlay(width, height, (cells) => {
      for (let i = 0; i < rows.length; i++) {
        if (rows[i] === 0) continue;
        const leaf = shapes.leaves[rows[i] - 1];
        cells[i] = leaf < 0 ? untyped : leafColours[leaf];
      }
    });
    this.#painted = { canvas, rows, view: this.#view };
    this.#draw();
  }

  #draw() {
    const context = this.#canvas.getContext("2d");
    const { x, y, zoom } = this.#view;
    context.clearRect(0, 0, this.#canvas.width, this.#canvas.height);
    const isColoured = byId("show-colours").checked;
    this.shapes.drawRock(context, this.#section, this.#picture?.[isColoured ? "gray" : "original"], this.#view);
    if (this.#painted && isColoured) {
      const { canvas, view } = this.#painted;
      const stretch = zoom / view.zoom;
      context.drawImage(canvas, (view.x - x) * zoom, (view.y - y) * zoom, canvas.width * stretch, canvas.height * stretch);
    }
    const { pixel, unit } = this.#section;
    const length = roundStep((280 * pixel) / zoom);
    byId("section-scale").textContent = `${formatNumber(length)} ${unit}`;
    byId("section-scale").style.setProperty("--length", `${(length / pixel) * (zoom / 2)}px`);
  }

  /** The pore at the pointer or within a few cells of it, or -1. */
  #rowAt(event) {
    if (this.#painted?.view !== this.#view) return -1;
    const centre = Math.round(2 * event.offsetY) * this.#canvas.width + Math.round(2 * event.offsetX);
    for (const down of [0, -2, 2, -4, 4]) {
      for (const across of [0, -2, 2, -4, 4]) {
        const found = this.#painted.rows[centre + down * this.#canvas.width + across];
        if (found > 0) return found - 1;
      }
    }
    return -1;
  }

  #typeOf(row) {
    return this.cut.types[this.cut.typeOfLeaf[this.shapes.leaves[row]]];
  }

  #showTooltip(event) {
    const row = this.#rowAt(event);
    const tooltip = byId("tooltip");
    tooltip.hidden = row < 0;
    if (row < 0) return;
    const { shapes } = this;
    const { pixel, unit, firstRow } = this.#section;
    const type = this.#typeOf(row);
    const area = formatNumber(shapes.pixelsOf(row) * pixel * pixel);
    const [ratio, solidity] = [shapes.axisRatios[row] / 1000, shapes.solidities[row] / 1000];
    tooltip.style.setProperty("--colour", type ? this.cut.colourOf(type) : UNTYPED);
    tooltip.replaceChildren(
      html("div", { class: "type-name" }, type?.name ?? "too small to type"),
      html("div", {}, `Pore ${row - firstRow + 1}, ${area} ${unit}²`),
      html("div", {}, `Axis ratio ${ratio.toFixed(1)}, solidity ${solidity.toFixed(2)}`),
      shapes.borders[row] ? html("div", { class: "warning" }, "Cut by the edge of the image") : "",
    );
    const beside = (at, size, room) => `${at + size + 20 < room ? at + 14 : at - size - 14}px`;
    tooltip.style.left = beside(event.offsetX, tooltip.offsetWidth, this.#canvas.clientWidth);
    tooltip.style.top = beside(event.offsetY, tooltip.offsetHeight, this.#canvas.clientHeight);
  }

  #listenToPointer() {
    const canvas = this.#canvas;
    const hideTooltip = () => (byId("tooltip").hidden = true);
    let drag = null;
    canvas.onwheel = (event) => {
      // Once the whole section is in view, the wheel scrolls the page as usual.
      if (event.deltaY > 0 && this.#view.zoom <= this.#wholeZoom()) return;
      event.preventDefault();
      hideTooltip();
      this.#zoom(Math.exp(-event.deltaY / 300), 2 * event.offsetX, 2 * event.offsetY);
    };
    canvas.onpointerdown = (event) => {
      canvas.setPointerCapture(event.pointerId);
      drag = { from: event, view: this.#view, hasMoved: false };
    };
    canvas.onpointermove = (event) => {
      if (!drag) return this.#showTooltip(event);
      const [right, down] = [event.clientX - drag.from.clientX, event.clientY - drag.from.clientY];
      drag.hasMoved ||= Math.hypot(right, down) > 3;
      if (!drag.hasMoved) return;
      const { x, y, zoom } = drag.view;
      hideTooltip();
      this.#move({ x: x - (2 * right) / zoom, y: y - (2 * down) / zoom, zoom });
    };
    canvas.onpointerup = (event) => {
      if (drag && !drag.hasMoved) this.cut.select(this.#typeOf(this.#rowAt(event))?.node ?? null);
      drag = null;
    };
    canvas.onpointerleave = hideTooltip;
  }
}
