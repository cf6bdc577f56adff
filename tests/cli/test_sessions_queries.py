import csv

import numpy as np
import pytest
from safetensors.numpy import load_file


def ids_of(answer):
    return [item["id"] for item in answer["items"]]


def read_rows(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def paper_scores(path, session, steps, hybrid):
    """SR-GNN as the paper writes it, with dense matrices in double precision."""
    tensors = load_file(path)
    text, offsets = tensors["items.ids.values"].tobytes(), tensors["items.ids.offsets"]
    ids = [text[begin:end].decode() for begin, end in zip(offsets, offsets[1:], strict=False)]
    w = {name: tensor.astype(float) for name, tensor in tensors.items()}

    def layer(name, x):
        return x @ w[f"{name}.weight"] + w.get(f"{name}.bias", 0)

    def sigmoid(x):
        return 1 / (1 + np.exp(-x))

    nodes = sorted(set(session))
    clicks = [nodes.index(item) for item in session]
    edges = np.zeros((len(nodes), len(nodes)))
    edges[clicks[:-1], clicks[1:]] = 1
    h = w["embedding"][[ids.index(item) for item in nodes]]
    for _ in range(steps):
        messages = [
            a / np.maximum(a.sum(1, keepdims=True), 1) @ layer(name, h) + w[f"{name}.offset"]
            for a, name in [(edges.T, "edge_in"), (edges, "edge_out")]
        ]
        i_r, i_z, i_n = np.split(layer("input_gates", np.hstack(messages)), 3, axis=1)
        h_r, h_z, h_n = np.split(layer("state_gates", h), 3, axis=1)
        new = np.tanh(i_n + sigmoid(i_r + h_r) * h_n)
        h = new + sigmoid(i_z + h_z) * (h - new)
    v = h[clicks]
    s = layer("attention", sigmoid(layer("attend_last", v[-1:]) + layer("attend_click", v))).T @ v
    if hybrid:
        s = layer("hybrid", np.hstack([s, v[-1:]]))
    return dict(zip(ids, w["embedding"] @ s[0], strict=True))


@pytest.mark.parametrize(("steps", "hybrid"), [(1, True), (3, True), (2, False)])
def test_the_paper_recipe_scores_as_the_paper_does(onward, shop, tmp_path, steps, hybrid):
    model = tmp_path / "model"
    shape = ["--dim", 21, "--set", f"steps={steps}", "--set", f"hybrid={str(hybrid).lower()}"]
    onward.run("sessions", "train", shop / "train.csv", "-o", model, "--recipe", "paper", *shape)
    a, b, c = "tent-eco", "mat-eco", "lens-classic"
    for session in [[a], [a, a, a], [a, b, a, b, a, c], [a, b, b, c, a]]:
        answer = onward.json("sessions", "recommend", model, *session, "-k", 10_000)
        scores = {item["id"]: item["score"] for item in answer["items"]}
        assert scores == pytest.approx(paper_scores(model, session, steps, hybrid), abs=1e-4)


def test_unknown_items_are_named_and_a_session_of_them_gets_popular_items(onward, shop, shop_model):
    known = onward.json("sessions", "recommend", shop_model, "tent-pro")
    mixed = onward.json("sessions", "recommend", shop_model, "nope", "tent-pro")
    assert mixed == known | {"unknown": ["nope"]} and not mixed["fallback"]

    clicks = [row["item_id"] for row in read_rows(shop / "train.csv")]
    for session in [["nope"], []]:
        answer = onward.json("sessions", "recommend", shop_model, *session)
        assert answer["fallback"]
        assert clicks.count(ids_of(answer)[0]) == max(map(clicks.count, set(clicks)))


def test_a_file_gets_the_answers_of_single_sessions(onward, shop_model, tmp_path):
    bot = ["lock-eco", "pump-eco"] * 50_000 + ["mixer-pro"]
    sessions = [["tent-pro", "mat-pro", "tent-pro"], ["nope"], bot, ["whisk-eco"]] + [["cups-eco"]] * 200
    (tmp_path / "log").write_text("".join(" ".join(session) + "\n" for session in sessions))
    summary = onward.json(
        "sessions", "recommend", shop_model, "--input", tmp_path / "log", "-o", tmp_path / "out", "-k", 5
    )
    assert (summary["sessions"], summary["fallbacks"], summary["first_unknown_items"]) == (204, 1, ["nope"])

    rows = read_rows(tmp_path / "out")
    assert [(row["session_id"], row["rank"]) for row in rows] == [
        (str(s), str(r)) for s in range(1, 205) for r in range(1, 6)
    ]
    for number in [0, 1, 2, 3, 203]:
        alone = onward.json("sessions", "recommend", shop_model, *sessions[number][-1000:], "-k", 5)
        together = {row["item_id"]: float(row["score"]) for row in rows[5 * number : 5 * number + 5]}
        assert together == pytest.approx({item["id"]: item["score"] for item in alone["items"]}, abs=1e-4)


def test_ids_stay_as_written(onward, tmp_path):
    ids = ["007", "7", "0", 'a,"b"', "größe"]
    with (tmp_path / "log.csv").open("w", newline="") as file:
        csv.writer(file).writerows([["session_id", "item_id"]] + [["s, 1", item] for item in ids])
    onward.run("sessions", "train", tmp_path / "log.csv", "-o", tmp_path / "model")
    onward.run(
        "sessions", "recommend", tmp_path / "model", "--input", tmp_path / "log.csv", "-o", tmp_path / "out"
    )
    assert sorted((row["session_id"], row["item_id"]) for row in read_rows(tmp_path / "out")) == [
        ("s, 1", item) for item in sorted(ids)
    ]


@pytest.mark.parametrize("session", [["tent-pro", "mat-pro"], ["nope"]])
def test_filters_only_remove_items(onward, shop_model, tmp_path, session):
    def ask(*options):
        return onward.json("sessions", "recommend", shop_model, *session, *options)

    everything = ask("-k", 10_000)
    ranked = ids_of(everything)
    assert len(ranked) == onward.json("info", shop_model)["items"]

    def kept(keep):
        return [item for item in ranked if keep(item)][:20]

    assert ids_of(ask("--exclude-seen")) == kept(lambda item: item not in session)
    assert ids_of(ask("--allow", "mat-pro", "--allow", "gone")) == ["mat-pro"]
    camping = [item["id"] for item in everything["items"] if item["category"] == "camping"]
    assert ids_of(ask("--category", "Camping", "--block", "mat-pro")) == kept(
        lambda item: item in camping and item != "mat-pro"
    )

    listed = ranked[:40:2]
    joined = ["BANK CHARGES", *listed[:5], "item_id", *listed[5:]]
    for text in [
        "\n".join(listed),
        "\r\n".join(joined),
        "Stock;SKU\n" + "".join(f"0;{item}\n" for item in listed),
    ]:
        (tmp_path / "list").write_text(text)
        assert ids_of(ask("--allow-list", tmp_path / "list")) == listed
        # Blocked items make room on the shortlist, and a newcomer may take one of the last places.
        left = ids_of(ask("--block-list", tmp_path / "list"))
        assert len(left) == 20 and not set(left) & set(listed)
        assert left[:10] == kept(lambda item: item not in listed)[:10]
    (tmp_path / "list").write_text("")
    assert ids_of(ask("--block-list", tmp_path / "list")) == ranked[:20]
    assert ids_of(ask("--allow-list", tmp_path / "list")) == []
    assert "no item has the category" in onward.refusal(
        "sessions", "recommend", shop_model, "--category", "toys"
    )


def test_an_item_table_at_query_time_replaces_what_it_lists(onward, shop_model, tmp_path):
    (tmp_path / "items").write_text("sku\tcategory\nmat-pro\tsale\n")
    answer = onward.json(
        "sessions", "recommend", shop_model, "tent-pro", "--items", tmp_path / "items", "--category", "sale"
    )
    assert [(item["id"], item["title"]) for item in answer["items"]] == [("mat-pro", "Pro mat")]


def test_similar_items_are_the_nearest_exported_vectors(onward, shop_model, tmp_path):
    onward.run("sessions", "vectors", shop_model, "-o", tmp_path / "vectors")
    vectors = {
        row.pop("item_id"): np.array(list(row.values()), float) for row in read_rows(tmp_path / "vectors")
    }
    own = vectors.pop("tent-pro")
    nearest = sorted(vectors, key=lambda item: -vectors[item] @ own)[:5]
    answer = onward.json("sessions", "similar", shop_model, "tent-pro", "-k", 5)
    assert ids_of(answer) == nearest
    assert answer["items"][0]["score"] == pytest.approx(vectors[nearest[0]] @ own, abs=1e-5)
    assert "no item 'nope'" in onward.refusal("sessions", "similar", shop_model, "nope")


def test_baselines_stand_in_the_model_s_table(onward, shop, shop_model):
    command = ["sessions", "evaluate", shop_model, shop / "test.csv", "--baselines", shop / "train.csv"]
    figures = onward.json(*command)
    baselines = figures["baselines"]
    assert {baseline["examples"] for baseline in baselines.values()} == {figures["examples"]}
    assert baselines["popularity"]["mrr@20"] < 0.1
    assert min(baselines[name]["mrr@20"] for name in ["sequential_rules", "session_knn"]) > 0.4
    assert "session_knn" in onward.run(*command).stdout


def test_a_file_on_standard_output_is_not_mixed_with_the_summary(onward, shop, shop_model, tmp_path):
    command = ["sessions", "recommend", shop_model, "--input", shop / "test.csv", "-o"]
    onward.run(*command, tmp_path / "file")
    done = onward.run(*command, "/dev/stdout")
    assert done.stdout == (tmp_path / "file").read_text()
    assert "fallbacks" in done.stderr
