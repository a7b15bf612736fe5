"""Times the solid engine beside SliceGAN's generator in eager PyTorch, which takes no file.

Give a size, such as 2048, to also stream one volume of it to disk.
"""

import sys
import tempfile
from itertools import pairwise
from pathlib import Path

import numpy as np
import torch
from scipy import ndimage
from timing import best_seconds, lithify, print_heading, print_ratio, run_measured
from torch import nn


def slicegan_seconds_per_voxel(size: int = 128) -> float:
    """At the published size of its generator, with random weights."""
    layers: list[nn.Module] = []
    for inputs, outputs in pairwise((32, 1024, 512, 128, 32)):
        layers += [nn.ConvTranspose3d(inputs, outputs, 4, 2, 2, bias=False)]
        layers += [nn.BatchNorm3d(outputs), nn.ReLU(inplace=True)]
    layers += [nn.Upsample(size + 2, mode="trilinear"), nn.Conv3d(32, 2, 3), nn.Softmax(1)]
    model = nn.Sequential(*layers).eval()
    noise = torch.randn(1, 32, *[size // 32 + 2] * 3)
    with torch.no_grad():
        return best_seconds(lambda: model(noise), budget=6) / size**3


def main(folder: Path) -> None:
    image, volume = folder / "image.npy", folder / "volume.tif"
    noise = np.random.default_rng(0).standard_normal((2, 512, 512))
    field = ndimage.gaussian_filter(noise[0], 3)
    pores = field > np.quantile(field, 0.8)
    peer = slicegan_seconds_per_voxel()
    for kind, values in ("two-valued", pores), ("gray", np.uint8(170 - 100 * pores + 8 * noise[1])):
        np.save(image, values)
        lithify("train", image, "-o", folder / kind, "--steps", 200)
        print_heading(f"Solid engine, {kind}")
        for side in 64, 200, 400:
            call = ("generate", folder / kind, "-o", volume, "--size", side, "--force")
            seconds = min(lithify(*call)["seconds"] for _ in range(3))
            print_ratio(f"volume of {side}³", seconds, peer * side**3, "SliceGAN")
    for size in sys.argv[1:]:
        call = ("generate", folder / "two-valued", "-o", volume, "--size", int(size), "--force")
        seconds, peak, _ = run_measured(*call)
        print(f"\n{size}³: {seconds:.0f} s, {peak / 1e6:.0f} MB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
