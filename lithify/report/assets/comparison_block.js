"use strict";
// A rock in 3D: one ray for each pixel, without WebGL, so that it works wherever the page opens.

const PORE_SURFACE = [96, 158, 226];

/** Unit vectors in z, y, x: into the page, to its right and down it. */
function cameraAxes({ turn, tilt }) {
  const [sinTurn, cosTurn, sinTilt, cosTilt] = [Math.sin(turn), Math.cos(turn), Math.sin(tilt), Math.cos(tilt)];
  return {
    forward: [sinTilt, -cosTilt * cosTurn, -cosTilt * sinTurn],
    right: [0, -sinTurn, cosTurn],
    down: [cosTilt, sinTilt * cosTurn, sinTilt * sinTurn],
  };
}

/** How much light a pore's wall sends back, from the slope of the pore space round a voxel. */
function wallLight(rock, z, y, x, lamp) {
  const [depth, height, width] = rock.shape;
  let gz = 0, gy = 0, gx = 0;
  for (let k = Math.max(z - 2, 0); k <= Math.min(z + 2, depth - 1); k++) {
    for (let j = Math.max(y - 2, 0); j <= Math.min(y + 2, height - 1); j++) {
      for (let i = Math.max(x - 2, 0); i <= Math.min(x + 2, width - 1); i++) {
        if (!rock.pores[(k * height + j) * width + i]) continue;
        gz += k - z;
        gy += j - y;
        gx += i - x;
      }
    }
  }
  const slope = Math.hypot(gz, gy, gx);
  return slope === 0 ? 0.7 : 0.3 + 0.7 * Math.max((gz * lamp[0] + gy * lamp[1] + gx * lamp[2]) / slope, 0);
}

/** `frame` is the edge of a cube that would just fit, and `side` the picture's in pixels. */
function drawBlock(canvas, rock, camera, { poresOnly, frame, side }) {
  const { forward, right, down } = cameraAxes(camera);
  const lamp = forward.map((part, a) => 0.8 * part + 0.5 * down[a] + 0.33 * right[a]);
  const { shape, spacing, pores } = rock;
  const finest = Math.min(...spacing);
  const step = forward.map((part, a) => (part * finest) / spacing[a] || 1e-9);
  const pixel = (1.74 * frame) / side;
  const picture = new ImageData(side, side);
  const start = [0, 0, 0];
  for (let p = 0; p < side * side; p++) {
    const u = ((p % side) - side / 2) * pixel;
    const v = (Math.floor(p / side) - side / 2) * pixel;
    let enter = -Infinity, leave = Infinity, face = 0;
    for (let a = 0; a < 3; a++) {
      start[a] = shape[a] / 2 + (u * right[a] + v * down[a]) / spacing[a];
      const toFirst = -start[a] / step[a];
      const toLast = (shape[a] - start[a]) / step[a];
      if (Math.min(toFirst, toLast) > enter) [enter, face] = [Math.min(toFirst, toLast), a];
      leave = Math.min(leave, Math.max(toFirst, toLast));
    }
    const faceLight = 0.6 + 0.4 * Math.abs(lamp[face]);
    for (let t = enter + 0.01, isCut = true; t < leave - 0.01; t++, isCut = false) {
      const z = (start[0] + t * step[0]) | 0;
      const y = (start[1] + t * step[1]) | 0;
      const x = (start[2] + t * step[2]) | 0;
      const voxel = (z * shape[1] + y) * shape[2] + x;
      if (!poresOnly) {
        rock.paint(voxel, faceLight, picture.data, 4 * p);
        break;
      }
      if (!pores[voxel]) continue;
      const haze = 1 - Math.exp((-1.6 * (t - enter) * finest) / frame);
      const light = isCut ? faceLight : wallLight(rock, z, y, x, lamp);
      for (let c = 0; c < 3; c++) picture.data[4 * p + c] = (1 - haze) * light * (isCut ? PORE_BLUE : PORE_SURFACE)[c] + haze * 255;
      picture.data[4 * p + 3] = 255;
      break;
    }
  }
  Object.assign(canvas, { width: side, height: side });
  canvas.getContext("2d").putImageData(picture, 0, 0);
}

/** Lets dragging or the arrow keys turn the camera, and calls `changed` when they do. */
function makeTurnable(canvas, camera, changed) {
  const turnBy = (across, down) => {
    camera.turn -= across / 120;
    camera.tilt = Math.max(-1.5, Math.min(1.5, camera.tilt + down / 120));
    changed();
  };
  canvas.onpointerdown = (event) => canvas.setPointerCapture(event.pointerId);
  canvas.onpointermove = (event) => canvas.hasPointerCapture(event.pointerId) && turnBy(event.movementX, event.movementY);
  canvas.onkeydown = (event) => {
    const move = { ArrowLeft: [-20, 0], ArrowRight: [20, 0], ArrowUp: [0, -20], ArrowDown: [0, 20] }[event.key];
    if (!move) return;
    event.preventDefault();
    turnBy(...move);
  };
}
