"""Pore typing beside scikit-image, fastcluster and scikit-learn, and the quality of its types.

python benchmarks/pores.py [images] [tables] [quality] [large]    all but `large` by default
"""

import csv
import json
import sys
import tempfile
from pathlib import Path
from typing import Any

import fastcluster
import numpy as np
import tifffile
from numpy.typing import NDArray
from planted_pores import plant
from scipy import ndimage
from scipy.cluster.hierarchy import fcluster
from skimage import measure
from sklearn.metrics import adjusted_rand_score, silhouette_score
from timing import (
    PROGRAM,
    best_seconds,
    print_heading,
    print_ratio,
    run,
    run_measured,
    shared_folder,
)

PEER_PROPERTIES = [
    "area",
    "area_convex",
    "area_filled",
    "axis_major_length",
    "axis_minor_length",
    "eccentricity",
    "equivalent_diameter_area",
    "euler_number",
    "feret_diameter_max",
    "moments_hu",
    "perimeter_crofton",
    "solidity",
]


def pores(source: Path, folder: Path, *options: object) -> dict[str, Any]:
    """Runs the command into `folder` / "out", and returns what it prints."""
    arguments = [source, "-o", folder / "out", "--force", "--json", "--timings", *options]
    return dict(json.loads(run(PROGRAM, "pores", *arguments)))


def written(folder: Path, *names: str) -> NDArray[np.str_]:
    """Some columns of the last run's typed pores."""
    with (folder / "out/pores.csv").open() as file:
        return np.array([[row[n] for n in names] for row in csv.DictReader(file) if row["type"]])


def save_table(path: Path, names: list[str], rows: NDArray[Any]) -> Path:
    np.savetxt(path, rows, fmt="%.10g", delimiter=",", header=",".join(names), comments="")
    return path


def mosaic(slices: NDArray[np.uint8], folder: Path) -> Path:
    side = round(len(slices) ** 0.5)
    tiles = slices.reshape(side, side, *slices.shape[1:]).swapaxes(1, 2)
    tifffile.imwrite(folder / "mosaic.tif", tiles.reshape(side * slices.shape[1], -1))
    return folder / "mosaic.tif"


def time_images(data: Path, folder: Path) -> None:
    path = mosaic(tifffile.imread(data / "berea.tif")[::4], folder)
    labels = measure.label(tifffile.imread(path) == 0, connectivity=2)
    print_heading(f"A mosaic of 100 Berea slices, with {labels.max():,} pores")
    peer = best_seconds(lambda: measure.regionprops_table(labels, properties=PEER_PROPERTIES))
    ours = min(pores(path, folder)["seconds"]["attributes"] for _ in range(3))
    print_ratio("32 attributes", ours, peer, "regionprops, 12 properties")
    print_ratio("Whole command", best_seconds(lambda: pores(path, folder), 2), peer, "the same")


def time_table(title: str, names: list[str], rows: NDArray[np.float64], folder: Path) -> None:
    print_heading(f"{title}, {len(rows):,} x {len(names)}")
    scaled = (rows - rows.mean(axis=0)) / rows.std(axis=0)
    path = save_table(folder / "table.csv", names, rows)
    peer = best_seconds(lambda: fastcluster.linkage_vector(scaled, "ward"))
    paper = ["--preset", "paper", "--min-area", 0]
    ours = min(pores(path, folder, *paper)["seconds"]["linkage"] for _ in range(2))
    print_ratio("Ward", ours, peer, "fastcluster.linkage_vector")
    whole = best_seconds(lambda: pores(path, folder, "--min-area", 0))
    print_ratio("Whole command", whole, peer, "the same")
    print_ratio("With --preset paper", best_seconds(lambda: pores(path, folder, *paper)), peer, "")

    # Few enough rows that both silhouettes are exact.
    path = save_table(folder / "table.csv", names, rows[:10_000])
    ours = min(pores(path, folder, *paper)["seconds"]["silhouette_curve"] for _ in range(3))
    tree = fastcluster.linkage_vector(scaled[:10_000], "ward")
    cuts = [fcluster(tree, k, "maxclust") for k in range(2, 12)]
    peer = best_seconds(lambda: [silhouette_score(scaled[:10_000], cut) for cut in cuts])
    print_ratio("Silhouette sweep", ours, peer, "scikit-learn, 10 cuts of 10,000 rows")


def time_tables(data: Path | None, folder: Path) -> None:
    random = np.random.default_rng(0)
    if data:
        names = pores(mosaic(tifffile.imread(data / "berea.tif"), folder), folder)["attributes"]
        rows = random.permutation(written(folder, *names).astype(float))[:50_000]
        time_table("Berea's pores", names, rows, folder)
    names = [f"a{i}" for i in range(32)]
    time_table(
        "Noise, where nothing can be pruned", names, random.normal(size=(50_000, 32)), folder
    )


def agreement_without_a_tenth(image: Path, folder: Path, *options: str) -> str:
    """The whole method runs afresh, scaling and choice of k included, on 20 subsets."""
    result = pores(image, folder, *options)
    names = result["attributes"]
    rows, clusters = written(folder, *names).astype(float), written(folder, "super_cluster")[:, 0]
    scores = []
    for seed in range(20):
        kept = np.random.default_rng(seed).permutation(len(rows))[: len(rows) * 9 // 10]
        pores(save_table(folder / "kept.csv", names, rows[kept]), folder, "--min-area", 0, *options)
        scores.append(adjusted_rand_score(clusters[kept], written(folder, "super_cluster")[:, 0]))
    return f"{np.median(scores):.2f} ({min(scores):.2f}), k = {len(result['super_clusters'])}"


def show_quality(data: Path | None, folder: Path) -> None:
    print("\nPlanted pores, --types 3: least adjusted Rand index of three sections")
    for counts in (300, 80, 30), (40, 300, 90), (60, 25, 250):
        for noise in 10, 25:
            scores = []
            for seed in range(3):
                section = plant(counts, noise, seed)
                tifffile.imwrite(folder / "planted.tif", section.image)
                pores(folder / "planted.tif", folder, "--types", 3)
                kinds = section.kind_at(
                    *written(folder, "centroid_y", "centroid_x").astype(float).T
                )
                scores.append(adjusted_rand_score(kinds, written(folder, "type")[:, 0]))
            print(f"round, crack-like, ragged {counts!s:15} noise {noise}: {min(scores):.3f}")
    if not data:
        return
    print("\nSuper-clusters without a random tenth of the pores: median index (least)")
    for name in "sandstone-bse.png", "berea-slices.tif", "ketton-slices.tif", "shale-fibsem":
        default = agreement_without_a_tenth(data / name, folder)
        paper = agreement_without_a_tenth(data / name, folder, "--preset", "paper")
        print(f"{name:20} default {default}   --preset paper {paper}", flush=True)


def large_section(side: int = 20_000, band: int = 1000) -> NDArray[np.uint8]:
    """Random fields at two scales: some large pores among about a million small ones."""
    random = np.random.default_rng(0)

    def field(blur: float, step: int) -> NDArray[np.float32]:
        white = random.standard_normal((band // step, side // step), np.float32)
        smooth = ndimage.gaussian_filter(white, blur)
        return np.asarray((smooth / smooth.std()).repeat(step, 0).repeat(step, 1))

    image = np.empty((side, side), np.uint8)
    for top in range(0, side, band):
        image[top : top + band] = np.where(field(1.3, 1) + 1.6 * field(5, 4) > 2.75, 0, 255)
    return image


def time_large(folder: Path) -> None:
    tifffile.imwrite(folder / "large.tif", large_section())
    command = ["pores", folder / "large.tif", "-o", folder / "out", "--min-area", 1, "--force"]
    for options in [], ["--preset", "paper"]:
        seconds, peak, result = run_measured(*command, *options)
        figures = f"{result['pores_typed']:,} pores: {seconds:.0f} s, {peak / 1e9:.1f} GB"
        print(f"20,000 x 20,000, {figures}", *options)


def main() -> None:
    parts = sys.argv[1:] or ["images", "tables", "quality"]
    shared = shared_folder()
    data = shared / "data" if shared else None
    with tempfile.TemporaryDirectory() as name:
        if "images" in parts and data:
            time_images(data, Path(name))
        if "tables" in parts:
            time_tables(data, Path(name))
        if "quality" in parts:
            show_quality(data, Path(name))
        if "large" in parts:
            time_large(Path(name))


if __name__ == "__main__":
    main()
