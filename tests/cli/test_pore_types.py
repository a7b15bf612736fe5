"""Types: against SciPy and scikit-learn, planted kinds, replay, and awkward input."""

import json
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from planted_pores import plant
from scipy.cluster.hierarchy import fcluster, linkage
from sklearn.decomposition import PCA
from sklearn.metrics import adjusted_rand_score, silhouette_score

FIXTURES = Path(__file__).parent / "fixtures"


@pytest.fixture(scope="module")
def rows():
    """Correlated and skewed, with some rows repeated."""
    random = np.random.default_rng(2)
    distinct = np.exp(random.normal(size=(700, 4)) @ random.normal(size=(4, 9)) / 4)
    distinct += random.normal(0, 0.05, distinct.shape)
    return random.permutation(np.vstack([distinct, distinct[:60].repeat(3, axis=0)]))


@pytest.fixture(scope="module")
def scaled(rows):
    return (rows - rows.mean(axis=0)) / rows.std(axis=0)


@pytest.fixture(scope="module")
def table(as_table, rows):
    return as_table(rows)


@pytest.fixture(scope="module")
def paper(pores, table):
    return pores(table, "--preset", "paper")


def kinds_of(run, section):
    typed = run["type"] != ""
    kinds = section.kind_at(run.numbers("centroid_y"), run.numbers("centroid_x"))
    return kinds[typed], run["type"][typed]


def test_paper_preset_matches_scipy_and_scikit_learn(paper, scaled):
    tree = linkage(scaled, "ward")
    nodes = json.loads((paper.folder / "types.json").read_text())["nodes"]
    heights = [node["height"] for node in nodes if "height" in node]
    assert_allclose(heights[-100:], tree[-100:, 2], rtol=1e-10)

    scores = {k: silhouette_score(scaled, fcluster(tree, k, "maxclust")) for k in range(2, 12)}
    assert_allclose(paper.summary["silhouette_curve"]["scores"], list(scores.values()), atol=1e-6)
    chosen = max(range(3, 11), key=lambda k: scores[k] - scores[k + 1])
    assert adjusted_rand_score(paper["type"], fcluster(tree, chosen, "maxclust")) == 1

    pca = PCA(3).fit(scaled)
    ours = paper.summary["pca"]
    assert_allclose([c["variance_share"] for c in ours], pca.explained_variance_ratio_, rtol=1e-9)
    assert_allclose([list(c["loadings"].values()) for c in ours], pca.components_, atol=1e-9)


def test_splits_go_to_any_depth_and_all_three_cuts_are_scored(pores, table, paper, scaled):
    largest = max(paper.summary["types"], key=lambda entry: entry["count"])["name"]
    options = [table, "--preset", "paper", "--split", f"{largest}=3"]
    once = pores(*options)
    inside = paper["type"] == largest
    subtree = fcluster(linkage(scaled[inside], "ward"), 3, "maxclust")
    assert adjusted_rand_score(once["type"][inside], subtree) == 1
    assert_array_equal(once["type"][~inside], paper["type"][~inside])

    twice = pores(*options, "--split", f"{once['type'][inside][0]}=4")
    assert len(set(twice.names)) == len(paper.names) + 5
    assert_array_equal(twice["super_cluster"], paper["type"])
    tree = linkage(scaled, "ward")
    single = next(
        cut
        for cut in (fcluster(tree, k, "maxclust") for k in range(2, len(tree)))
        if len(set(zip(cut, twice["type"], strict=True))) == cut.max()
    )
    assert twice.summary["silhouettes"] == pytest.approx(
        {
            "super_clusters": silhouette_score(scaled, paper["type"]),
            "adaptive_cut": silhouette_score(scaled, twice["type"]),
            "single_cut": silhouette_score(scaled, single),
            "single_cut_clusters": single.max(),
            "sampled_rows": None,
        },
        abs=1e-6,
    )


@pytest.mark.parametrize("counts", [(200, 50, 15), (25, 180, 60), (50, 20, 170)])
def test_planted_kinds_are_recovered(pores, as_image, counts):
    section = plant(counts, noise=20, seed=7)
    found = pores(as_image(section.image), "--types", 3)
    assert adjusted_rand_score(*kinds_of(found, section)) >= 0.95


def test_types_are_named_and_described(pores, planted, planted_image):
    found = pores(planted_image)
    kinds, names = kinds_of(found, planted)
    for kind, word in enumerate(["round", "crack-like", "ragged"]):
        assert np.mean([word in name for name in names[kinds == kind]]) > 0.9
    areas = found.numbers("area")
    for entry in found.summary["types"]:
        own = found["type"] == entry["name"]
        assert entry["count"] == own.sum()
        assert entry["area_share"] == pytest.approx(areas[own].sum() / areas[areas >= 10].sum())
        assert entry["distinguishing_attributes"]
    assert all(entry["stability"] > 0.9 for entry in found.summary["super_clusters"])


def test_stability_is_low_where_there_is_no_structure(pores, as_table):
    noise = as_table(np.random.default_rng(0).normal(size=(600, 12)))
    assert all(entry["stability"] < 0.6 for entry in pores(noise, "--types", 5).summary["types"])


def test_real_super_clusters_survive_the_loss_of_a_tenth(pores, as_table, shared):
    whole = pores(shared / "data/sandstone-bse.png")
    assert 3 <= len(whole.summary["super_clusters"]) < len(whole.names)
    names, typed = whole.summary["attributes"], whole["type"] != ""
    rows = np.transpose([whole.numbers(name) for name in names])[typed]
    scores = []
    for seed in range(5):
        kept = np.random.default_rng(seed).random(len(rows)) < 0.9
        clusters = pores(as_table(rows[kept], names))["super_cluster"]
        scores.append(adjusted_rand_score(whole["super_cluster"][typed][kept], clusters))
    assert np.median(scores) >= 0.8


def test_threads_and_order_change_nothing(pores, as_table, rows, table):
    one, many = (pores(table, "--threads", threads) for threads in (1, 5))
    for name in "pores.csv", "types.json", "report.html":
        assert (one.folder / name).read_bytes() == (many.folder / name).read_bytes()
    mirrored = pores(as_table(rows[::-1, ::-1], one.summary["attributes"][::-1]))
    assert adjusted_rand_score(mirrored["type"], one["type"][::-1]) == 1


@pytest.mark.parametrize("options", [[], ["--preset", "paper"], ["--types", 5]])
@pytest.mark.parametrize(("seed", "count"), [(0, 300), (1, 12), (2, 60), (4, 1500), (5, 8500)])
def test_row_order_does_not_change_the_types(pores, as_table, seed, count, options):
    """Coarse values give ties, and the largest table is typed from a sample of its rows."""
    random = np.random.default_rng(seed)
    centres = random.normal(0, 2, (4, random.integers(2, 7)))
    values = np.exp((random.choice(centres, count) + random.normal(size=(count, 1))) / 2)
    values = (values + random.random(values.shape)).round(seed % 3)
    order = random.permutation(count)
    first, shuffled = (pores(as_table(rows), *options) for rows in (values, values[order]))
    assert len(first.names) > 1
    assert_array_equal(shuffled["type"], first["type"][order])
    saved = [(run.folder / "types.json").read_bytes() for run in (first, shuffled)]
    assert saved[0] == saved[1]


def test_own_table_gives_the_types_of_its_image(pores, planted_image):
    image = pores(planted_image, "--voxel-size", "0.1um")
    again = pores(image.folder / "pores.csv")
    assert_array_equal(again["type"], image["type"])
    assert_array_equal(again["input_type"], image["type"])


@pytest.mark.parametrize("preset", ["tuned", "paper"])
def test_apply_replays_exactly(pores, table, as_table, rows, preset):
    first = pores(table, "--preset", preset, "--types", 9)
    saved = first.folder / "types.json"
    replay = pores(table, "--apply", saved)
    assert replay.rows == first.rows
    assert replay.summary == first.summary
    assert (replay.folder / "types.json").read_bytes() == saved.read_bytes()
    assert_array_equal(pores(as_table(rows[::7]), "--apply", saved)["type"], first["type"][::7])


def test_apply_repeats_the_extraction_and_types_a_new_section(
    pores, planted, planted_image, as_image
):
    options = ["--types", 3, "--min-area", 80, "--threshold", 120, "--voxel-size", "2um"]
    first = pores(planted_image, *options)
    saved = first.folder / "types.json"
    assert pores(planted_image, "--apply", saved).rows == first.rows

    name_of_kind = dict(zip(*kinds_of(first, planted), strict=True))
    other = plant((10, 60, 50), seed=3)
    kinds, names = kinds_of(pores(as_image(other.image), "--apply", saved), other)
    assert np.mean(names == [name_of_kind[kind] for kind in kinds]) >= 0.95
    split = pores(planted_image, "--apply", saved, "--split", f"{name_of_kind[0]}=2")
    assert len(set(split["type"]) - {""}) == 4


def test_types_of_other_attributes_say_so(lithify, pores, table, planted_image, tmp_path):
    saved = pores(table).folder / "types.json"
    refusal = lithify.refuses("pores", planted_image, "--apply", saved, "-o", tmp_path / "out")
    assert "types were made from other attributes" in refusal


def test_types_of_format_version_1_still_apply(pores):
    found = pores(FIXTURES / "pores.csv", "--apply", FIXTURES / "types-v1.json")
    assert_array_equal(found["type"], found["input_type"])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda saved: saved.update(version=2), "format version 2"),
        (lambda saved: saved.update(format="other"), "is not a types.json"),
        (lambda saved: saved.pop("scaling"), "scaling"),
        (lambda saved: saved["types"].pop(), "leave out some pores"),
        (lambda saved: saved["types"][0].update(node=999), "leave out some pores"),
        (lambda saved: saved["types"][0].update(name=saved["types"][1]["name"]), "two types are"),
        (lambda saved: saved["nodes"][-1].update(children=[0, 0]), "not a tree"),
        (lambda saved: saved["nodes"][0]["centre"].pop(), "centre"),
        (lambda saved: saved["scaling"][0].update(attribute="Volume"), "no column 'Volume'"),
        (lambda saved: saved["scaling"][0].update(weight=-1), "a scale is not positive"),
        (lambda saved: saved["extraction"].update(throat_ratio=7), "--throat-ratio"),
        (lambda saved: saved.update(length_unit="mm"), "length_unit"),
        (lambda saved: saved["silhouette_curve"]["scores"].pop(), "silhouette curve"),
    ],
)
def test_unusable_types_file_is_refused(lithify, tmp_path, change, message):
    saved = json.loads((FIXTURES / "types-v1.json").read_text())
    change(saved)
    (tmp_path / "types.json").write_text(json.dumps(saved))
    arguments = [FIXTURES / "pores.csv", "--apply", tmp_path / "types.json", "-o", tmp_path / "out"]
    assert message in lithify.refuses("pores", *arguments)


@pytest.mark.parametrize("preset", ["tuned", "paper"])
def test_few_pores_and_idle_columns(pores, as_image, as_table, rows, preset):
    everything = pores(as_image(np.ones((30, 40), bool)), "--preset", preset).summary
    assert (everything["porosity"], everything["border_pores"]) == (1, 1)
    assert [entry["count"] for entry in everything["types"]] == [1]
    assert everything["silhouette"] is None
    assert pores(as_table(np.ones((50, 3))), "--preset", preset).names == ["all pores"]
    for count in range(2, 7):
        assert len(pores(as_table(rows[:count]), "--preset", preset).names) >= min(count, 3)
    assert len(set(pores(as_table(rows[:6]), "--preset", preset, "--types", 6)["type"])) == 6

    def types(columns):
        return pores(as_table(columns), "--preset", preset, "--types", 4)["type"]

    padded = np.column_stack([rows, np.full(len(rows), 0.1), rows])
    assert adjusted_rand_score(types(padded), types(rows)) == 1


def test_impossible_requests_say_why(lithify, as_image, as_table, rows, table, tmp_path):
    def refusal(*arguments):
        return lithify.refuses("pores", *arguments, "-o", tmp_path / "out")

    assert "no pores were found" in refusal(as_image(np.zeros((20, 20), bool)))
    assert "Lower --min-area" in refusal(as_image(np.eye(5, dtype=bool)))
    assert "5 types from 4 pores" in refusal(as_table(rows[:4]), "--types", 5)
    assert refusal(as_table(rows[:1]), "--types", 3).endswith("from 1 pore")
    assert "only 2 different" in refusal(as_table(rows[:2].repeat(9, axis=0)), "--types", 3)
    assert "from 1 to" in refusal(table, "--types", 0)
    assert "no such type" in refusal(table, "--split", "huge=2")
    assert "NAME=K" in refusal(table, "--split", "huge")
    assert "only 4 branches" in refusal(as_table(rows[:4]), "--types", 1, "--split", "all pores=5")
    assert "only input" in refusal(table, table)
    assert "do not apply" in refusal(table, "--threshold", 3)
    assert "--apply" in refusal(table, "--types", 2, "--apply", FIXTURES / "types-v1.json")
    assert not (tmp_path / "out").exists()


def test_results_are_replaced_only_with_force(lithify, table, tmp_path):
    (tmp_path / "report.html").write_text("mine")
    assert "--force" in lithify.refuses("pores", table, "-o", tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["report.html"]
    assert (tmp_path / "report.html").read_text() == "mine"
    lithify("pores", table, "-o", tmp_path, "--force")
    assert {path.name for path in tmp_path.iterdir()} == {"pores.csv", "types.json", "report.html"}


@pytest.mark.parametrize("name", ["pores.csv", "labels.tif"])
def test_an_input_is_never_replaced(lithify, table, planted_image, tmp_path, name):
    contents = (table if name == "pores.csv" else planted_image).read_bytes()
    (tmp_path / name).write_bytes(contents)
    for force in [], ["--force"]:
        refusal = lithify.refuses("pores", tmp_path / name, "-o", f"{tmp_path}/.", *force)
        assert "also an input" in refusal
    assert (tmp_path / name).read_bytes() == contents


def test_label_images_of_an_earlier_run_are_pointed_out(lithify, as_image, tmp_path):
    images = [as_image(np.ones((9, 9), bool)) for _ in range(3)]

    def notes(count):
        return lithify.run("pores", *images[:count], "-o", tmp_path, "--force").stderr

    assert notes(3) == ""
    assert notes(2).endswith("not from this run: labels-3.tif, types-3.tif\n")
    assert "not from this run: labels-1.tif" in notes(1)
    assert notes(3).endswith("not from this run: labels.tif, types.tif\n")


def test_table_keeps_its_rows_and_filters_by_area(pores, as_table, rows):
    areas = np.arange(1, 41)
    in_pixels = pores(as_table(np.column_stack([areas, rows[:40, 0]]), ["Area", "Circ."]))
    assert_array_equal(in_pixels.numbers("Area"), areas)
    assert_array_equal(in_pixels["type"] != "", areas >= 10)
    calibrated = as_table(np.column_stack([areas / 8, rows[:40, 0]]), ["Area (µm²)", "Circ."])
    assert pores(calibrated).summary["pores_typed"] == 40
    assert pores(calibrated, "--min-area", 2.5).summary["pores_typed"] == 21
    assert pores(as_table(rows[:40])).summary["types"][0]["area_share"] is None


def test_row_numbers_under_any_heading_are_no_attribute(lithify, as_table, rows):
    numbers = np.random.default_rng(0).permutation(40) + 1
    table = as_table(np.column_stack([numbers, rows[:40, 0]]), ["Lfd.", "Circ."])
    assert lithify("info", table)["attributes"] == ["Circ."]


def test_joined_tables_must_share_a_unit(lithify, tmp_path):
    (tmp_path / "t.csv").write_text("length_unit,area\num,20\num,30\npx,40\n")
    refusal = lithify.refuses("pores", tmp_path / "t.csv", "-o", tmp_path / "out")
    assert "'um' on line 2 but in 'px' on line 4" in refusal


def test_tables_from_imagej_and_excel_agree(lithify, pores, shared):
    folder = shared / "formats/made/16_tables"
    clean = pores(folder / "imagej.csv")
    for name in "excel_bom.csv", "excel_semicolon.csv", "excel_utf16.txt", "imagej_summarized.csv":
        found = pores(folder / name)
        area = found.summary["attributes"][0]
        assert lithify("info", folder / name)["shape"] == [1, 12, 3]
        assert found.numbers(area).sum() == pytest.approx(11833.878)
        assert adjusted_rand_score(found["type"], clean["type"]) == 1
    for option in [], ["--encoding", "windows-1252"]:
        named = pores(folder / "excel_semicolon.csv", *option)
        assert named.summary["attributes"][0] == "Area (µm²)"
    gaps = pores(folder / "missing_cells.csv")
    assert list(np.flatnonzero(gaps["type"] == "") + 1) == [3, 8, 10]
    assert any("row 8 (line 9, no 'Perim.')" in note for note in gaps.summary["notes"])
