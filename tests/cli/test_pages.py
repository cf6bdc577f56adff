"""The server's page and the reports, in headless Chromium."""

import csv
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright
from serving import Server

MARKUP = "</script><img src=x onerror=alert(1)>"

expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium-headless-shell") or shutil.which("chromium")
    if not program:
        pytest.skip("needs Chromium, which Debian packages as chromium-headless-shell")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def page(browser):
    """Fails the test on a script's error, a dialog, a breach of policy or a request to elsewhere."""
    page, faults = browser.new_page(viewport={"width": 1280, "height": 800}), []
    page.on("pageerror", faults.append)
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
    page.on(
        "request", lambda sent: sent.url.startswith(("http://127.0.0.1:", "file:")) or faults.append(sent.url)
    )
    yield page
    page.close()
    assert faults == []


def test_a_session_is_clicked_together(page, server):
    page.goto(server.url)
    for title in ("Nordic tent", "Nordic mat", "Nordic tent"):
        page.fill("#search", title)
        expect(page.locator("#found button")).to_have_text([f"{title} camping"])
        page.click("#found button")
    expect(page.locator("#clicks tbody tr")).to_have_count(3)
    assert (page.locator("#graph circle").count(), page.locator("#graph .edge").count()) == (2, 2)
    items = server.ask("recommend", {"items": ["tent-nordic", "mat-nordic", "tent-nordic"]})["items"]
    expect(page.locator("#recommended button")).to_contain_text([item["title"] for item in items])


def test_titles_stay_text_and_the_token_is_asked_for(onward, page, tmp_path):
    (tmp_path / "log.txt").write_text("a b c\n" * 50)
    (tmp_path / "items.csv").write_text(f"item_id,title\na,{MARKUP} ÉTÉ\nb,B\nc,C\n")
    model = tmp_path / "<b>.onward"
    onward.run(
        "sessions",
        "train",
        tmp_path / "log.txt",
        "--items",
        tmp_path / "items.csv",
        "-o",
        model,
        "--epochs",
        1,
    )
    with Server(onward, model, env={"ONWARD_TOKEN": "sesame"}) as server:
        page.goto(server.url)
        page.fill("#token", "sesame")
        page.press("#token", "Enter")
        page.fill("#search", "été")
        expect(page.locator("#found button")).to_have_count(1)
        page.click("#found button")
        expect(page.locator("#clicks")).to_contain_text(MARKUP)
        assert page.locator("img, b").count() == 0


def test_routes_turns_and_detours_are_shown(page, server, town, town_trips):
    page.goto(server.url)
    page.click("text=town · routes")
    expect(page.locator("#map canvas")).to_have_count(1)
    for x, y in ((250, 200), (600, 520)):
        page.click("#map", position={"x": x, "y": y})
    expect(page.locator("#plans")).to_contain_text("Shortest")
    plans = server.ask("plan", {"from": page.input_value("#from"), "to": page.input_value("#to")})["routes"]
    expect(page.locator("#plans tbody tr").first).to_contain_text(f"{plans[0]['probability']:.1%}")

    page.fill("#day", "2024-01-15")
    ends = {"from": page.input_value("#from"), "to": page.input_value("#to")}
    seconds = server.ask("plan", ends | {"depart": "2024-01-15T08:00"})["routes"][0]["duration_s"]
    expect(page.locator("#hours tbody tr").nth(8)).to_contain_text(f"08:0008:{int(seconds + 30) // 60:02}")
    expect(page.locator("#map")).to_contain_text("OpenStreetMap contributors")

    page.check("[value=junction]")
    page.click("#map", position={"x": 420, "y": 360})
    expect(page.locator("#turns")).to_contain_text("%")

    trip = max(town_trips.values(), key=len)
    via = min(town_trips.values(), key=lambda other: len(set(other) & set(trip)))[0]
    there, back = (
        server.ask("plan", {"from": a, "to": b})["routes"][0]["edges"]
        for a, b in ((trip[1], via), (via, trip[2]))
    )
    page.fill("#trip", ", ".join([trip[0], *there, *back[1:], *trip[3:]]))
    page.click("#score button")
    expect(page.locator("#detours")).to_contain_text("Extra")
    with (town / "so-far.csv").open() as file:
        fixes = [[float(fix[key]) for key in ("lon", "lat", "time")] for fix in csv.DictReader(file)]
    page.fill("#trip", str(fixes))
    page.click("#score button")
    expect(page.locator("#detours")).to_contain_text("raw fixes")
    expect(page.locator("#detours")).to_contain_text("Expected")
    page.fill("#trip", "<i> <i>")
    page.click("#score button")
    expect(page.locator("#problem")).to_contain_text("no edge '<i>'")


@pytest.mark.parametrize("command", ["train", "evaluate"])
def test_a_report_on_sessions(onward, page, shop, shop_model, tmp_path, command):
    arguments = {
        "train": [shop / "train.csv", "-o", tmp_path / "m.onward", "--epochs", 2],
        "evaluate": [shop_model, shop / "test.csv", "--baselines", shop / "train.csv"],
    }
    result = onward.json("sessions", command, *arguments[command], "--report", tmp_path / "r.html")
    page.goto((tmp_path / "r.html").as_uri())
    assert page.locator("svg[aria-label='Validation recall@20'] circle").count() >= 2
    figures = result if command == "evaluate" else result["history"][1]["validation"]
    assert f"{figures['recall@20']:.2%}" in page.inner_text("tbody tr")
    assert "session knn" in page.inner_text("tbody")
    assert page.locator("svg[aria-label='Recall@20, %'] polyline").count() == 8


@pytest.mark.parametrize("command", ["train", "evaluate"])
def test_a_report_on_routes_keeps_names_as_text(onward, page, town, tmp_path, command):
    network = shutil.copytree(town / "network", tmp_path / "network")
    with (network / "edges.csv").open() as file:
        edges = [row | {"name": MARKUP} for row in csv.DictReader(file)]
    with (network / "edges.csv").open("w") as file:
        csv.writer(file).writerows([edges[0].keys(), *(edge.values() for edge in edges)])
    model, report = tmp_path / "m.onward", ["--report", tmp_path / "r.html"]
    onward.run(
        "routes", "train", "--network", network, town / "train.csv", "-o", model, "--epochs", 2, *report
    )
    if command == "evaluate":
        onward.run("routes", "evaluate", model, town / "test.csv", "--baselines", town / "train.csv", *report)
    page.goto((tmp_path / "r.html").as_uri())
    text = page.inner_text("main")
    assert {"train": "the validation trips", "evaluate": "the test set: 100 trips"}[command] in text
    assert "trigram" in text and MARKUP in text
    assert page.locator(".map canvas").count() == 2
    assert page.locator("img").count() == 0


def test_a_report_never_replaces_a_model_or_data(onward, shop, tmp_path):
    train = ["sessions", "train", shop / "train.csv", "-o", tmp_path / "m.html", "--report"]
    assert "would replace" in onward.refusal(*train, tmp_path / "m.html")
    assert "end its name in .html" in onward.refusal(*train, shop / "test.csv")


def test_a_network_without_coordinates_needs_no_map(onward, page, tmp_path):
    (tmp_path / "edges.csv").write_text("edge_id,from_node,to_node\na,1,2\nb,2,3\nc,2,4\nd,3,4\n")
    (tmp_path / "trips.csv").write_text("trip_id,edges\n1,a b d\n2,a c\n")
    model, report = tmp_path / "m.onward", tmp_path / "r.html"
    onward.run(
        "routes", "train", "--network", tmp_path, tmp_path / "trips.csv", "-o", model, "--report", report
    )
    page.goto(report.as_uri())
    assert "No data was held out" in page.inner_text("main")
    with Server(onward, model) as server:
        page.goto(server.url)
        page.fill("#from", "a")
        page.fill("#to", "d")
        page.click("#plan button")
        expect(page.locator("#plans")).to_contain_text("a b d")
        assert "no coordinates" in server.ask("roads", {}, 404)
