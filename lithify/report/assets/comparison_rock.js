"use strict";
// The part of a rock that the page holds, and its slices.

const PORE_BLUE = [24, 62, 112];
const SAND = [238, 220, 184];

/** For each plane, the axes (0 is z) along its normal, its rows and its columns. */
const PLANES = { xy: [0, 1, 2], xz: [1, 0, 2], yz: [2, 0, 1] };

class Rock {
  static async load(view, index) {
    const rock = Object.assign(new Rock(), view);
    rock.pores = view.hasPores ? await readBytes(`pores-${index}`) : null;
    rock.shades = view.channels > 0 ? await readBytes(`shades-${index}`) : null;
    rock.strides = [view.shape[1] * view.shape[2], view.shape[2], 1];
    rock.size = view.shape.map((count, axis) => count * view.spacing[axis]);
    return rock;
  }

  /** Writes a voxel's colour, times `light`, to RGBA pixels. */
  paint(voxel, light, pixels, offset) {
    const { shades, channels } = this;
    for (let c = 0; c < 3; c++) {
      const value = shades ? shades[voxel * channels + (c % channels)] : (this.pores[voxel] ? PORE_BLUE : SAND)[c];
      pixels[offset + c] = light * value;
    }
    pixels[offset + 3] = 255;
  }

  /** `depth` runs from 0 to 1, and `frame` is the length that would fill the picture. */
  drawSlice(canvas, plane, depth, frame) {
    const [normal, down, across] = PLANES[plane];
    const first = Math.min(Math.floor(depth * this.shape[normal]), this.shape[normal] - 1) * this.strides[normal];
    const picture = new ImageData(this.shape[across], this.shape[down]);
    for (let y = 0; y < picture.height; y++) {
      for (let x = 0; x < picture.width; x++) {
        this.paint(first + y * this.strides[down] + x * this.strides[across], 1, picture.data, 4 * (y * picture.width + x));
      }
    }
    Object.assign(canvas, { width: picture.width, height: picture.height });
    canvas.getContext("2d").putImageData(picture, 0, 0);
    canvas.style.width = `${(100 * this.size[across]) / frame}%`;
    canvas.style.aspectRatio = this.size[across] / this.size[down];
  }
}
