"use strict";

/** The outlines of all pores, and the pictures of their sections. A pore is named by its row. */
class Shapes {
  #pictures = new Map();

  static async load(summary, views) {
    const names = ["outlines", "leaves", "axis_ratio", "solidity", "border"];
    return new Shapes(summary, views, ...(await Promise.all(names.map(readIntegers))));
  }

  constructor(summary, views, outlines, leaves, axisRatios, solidities, borders) {
    this.sections = summary.sections.map((section, index) => {
      const [, height, width] = section.shape;
      const pixel = section.pixel_size_um;
      const unit = pixel === null ? "px" : "µm";
      return { ...section, ...views.sections[index], index, height, width, pixel: pixel ?? 1, unit };
    });
    Object.assign(this, { leaves, axisRatios, solidities, borders });

    // Each pore's count of runs stays in place, and the steps after it become y, begin and end.
    this.runs = outlines;
    this.starts = new Uint32Array(leaves.length + 1);
    this.boxes = new Int32Array(4 * leaves.length);
    let y = 0, begin = 0, end = 0;
    for (let row = 0, i = 0; row < leaves.length; row++) {
      const stop = (this.starts[row + 1] = i + 1 + 3 * outlines[i]);
      let left = Infinity, right = 0;
      for (i++; i < stop; i += 3) {
        outlines[i] = y += outlines[i];
        outlines[i + 1] = begin += outlines[i + 1];
        outlines[i + 2] = end += outlines[i + 2];
        left = Math.min(left, begin);
        right = Math.max(right, end);
      }
      this.boxes.set([left, outlines[this.starts[row] + 1], right, y + 1], 4 * row);
    }
  }

  sectionOf(row) {
    return this.sections.findLast((section) => section.firstRow <= row);
  }

  /** The middle of a pore's box, and its longer side, in pixels. */
  placeOf(row) {
    const [left, top, right, bottom] = this.boxes.subarray(4 * row);
    return { x: (left + right) / 2, y: (top + bottom) / 2, size: Math.max(right - left, bottom - top) };
  }

  pixelsOf(row) {
    let pixels = 0;
    for (let i = this.starts[row] + 1; i < this.starts[row + 1]; i += 3) {
      pixels += this.runs[i + 2] - this.runs[i + 1];
    }
    return pixels;
  }

  /** Resolves to the `original` and a `gray` copy, or to null for a mask. */
  pictureOf(section) {
    if (!this.#pictures.has(section)) {
      this.#pictures.set(section, section.hasPicture ? readPicture(`picture-${section.index}`).then(withGray) : null);
    }
    return Promise.resolve(this.#pictures.get(section));
  }

  /** Draws the rock. A view has the `x` and `y` of its top left corner, and its `zoom`. */
  drawRock(context, section, picture, view) {
    const { x, y, zoom } = view;
    context.save();
    context.setTransform(zoom, 0, 0, zoom, -x * zoom, -y * zoom);
    context.fillStyle = "#f1eee7";
    context.fillRect(0, 0, section.width, section.height);
    context.imageSmoothingEnabled = zoom * section.reduction < 2;
    context.imageSmoothingQuality = "medium";
    if (picture) {
      context.drawImage(picture, 0, 0, picture.width * section.reduction, picture.height * section.reduction);
    }
    context.restore();
  }

  /** Sets the cells of a grid that a pore covers in a view. */
  paint(row, value, grid, width, view) {
    const { x, y, zoom } = view;
    const { runs, boxes } = this;
    const height = grid.length / width;
    if (boxes[4 * row + 2] < x || boxes[4 * row] > x + width / zoom) return;
    if (boxes[4 * row + 3] < y || boxes[4 * row + 1] > y + height / zoom) return;
    for (let i = this.starts[row] + 1; i < this.starts[row + 1]; i += 3) {
      const top = Math.max(0, Math.round((runs[i] - y) * zoom));
      const bottom = Math.min(height, Math.round((runs[i] + 1 - y) * zoom));
      const left = Math.max(0, Math.round((runs[i + 1] - x) * zoom));
      const right = Math.min(width, Math.round((runs[i + 2] - x) * zoom));
      for (let line = top * width; line < bottom * width; line += width) {
        for (let cell = line + left; cell < line + right; cell++) grid[cell] = value;
      }
    }
  }
}

/** A colour such as "#2f7ed8" as one cell of an ImageData. */
function packColour(colour, opacity = 1) {
  const bytes = [1, 3, 5].map((i) => parseInt(colour.slice(i, i + 2), 16));
  return new Uint32Array(Uint8Array.of(...bytes, 255 * opacity).buffer)[0];
}

/** A canvas whose cells `paint(cells)` has set, to lay over a picture. */
function overlay(width, height, paint) {
  const image = new ImageData(width, height);
  paint(new Uint32Array(image.data.buffer));
  const canvas = html("canvas", { width, height });
  canvas.getContext("2d").putImageData(image, 0, 0);
  return canvas;
}

/** Blue epoxy would be mistaken for the colour of a type, so pores are drawn over gray. */
function withGray(original) {
  const gray = html("canvas", { width: original.width, height: original.height });
  const context = gray.getContext("2d");
  context.drawImage(original, 0, 0);
  context.globalCompositeOperation = "saturation";
  context.fillRect(0, 0, gray.width, gray.height);
  return { original, gray };
}
