"""Every query is the same on the command line, in Python and over HTTP."""

import csv
import inspect
import json
import re
import typing
from pathlib import Path

import pytest
import reference
from serving import Server, post

import onward as ow
from onward import _core, _options

ROOT = Path(__file__).parents[2]

DESCRIPTION = _core.describe_all()
QUERIES = DESCRIPTION["queries"]
SESSION = ["tent-nordic", "nothing", "mat-nordic"]
FILTER = {"allow": ["mat-pro", "cups-eco", "gone"], "block": ["lost"], "categories": ["camping", "boats"]}


@pytest.fixture(scope="module")
def front_ends(onward, shop_model, town_model):
    paths = {"sessions": shop_model, "routes": town_model}
    models = {kind: ow.load(path) for kind, path in paths.items()}

    class FrontEnds:
        def command(self, name, request):
            words, options = [QUERIES[name]["kind"], name, paths[QUERIES[name]["kind"]]], []
            for field, value in request.items():
                flag = reference.fields_of(name)[field]["x-flag"]
                values = [] if value is True else value if isinstance(value, list) else [value]
                (options if flag.startswith("-") else words).extend(
                    [flag, *values] if flag.startswith("-") else values
                )
            return words + options

        def python(self, name, request):
            keywords = {
                reference.fields_of(name)[field]["x-keyword"]: value for field, value in request.items()
            }
            if "fixes" in keywords:
                keywords["fixes"] = [
                    keywords["fixes"][0],
                    *(list(fix.values()) for fix in keywords["fixes"][1:]),
                ]
            return getattr(models[QUERIES[name]["kind"]], reference.method_of(name))(**keywords)

        def http(self, name, request):
            return server.exchange(post(name, request))

    with Server(onward, shop_model, town_model) as server:
        yield FrontEnds()


@pytest.fixture(scope="module")
def requests(town):
    with (town / "test.csv").open() as trips, (town / "gps.csv").open() as gps:
        trip = max((row["edges"].split() for row in csv.DictReader(trips)), key=len)
        fixes = list(csv.DictReader(gps))
    trace = [
        {key: float(fix[key]) for key in ("lon", "lat", "time")}
        for fix in fixes
        if fix["trip_id"] == fixes[0]["trip_id"]
    ]
    ends = {"from": "-8.649,41.141", "to": trip[-1]}
    return {
        "recommend": {"items": SESSION, "k": 5000, "exclude_seen": True, **FILTER},
        "similar": {"item": SESSION[0], **FILTER},
        "explain": {"items": SESSION},
        "search": {"text": "nordic TENT", "k": 2},
        "next": {"edges": trip[:3], "to": trip[-1]},
        "plan": {**ends, "k": 100},
        "shortest": {**ends, "via": [trip[2], "-8.646,41.143"], "from_heading": 90, "close_edges": [trip[4]]},
        "matrix": {
            "from": [trip[0], "-8.646,41.143", "2,48"],
            "to": [trip[-1]],
            "depart": "2024-01-08 08:00",
        },
        "sample": {"count": 3, "seed": 2**64 - 1, "to": trip[-1]},
        "score": {"edges": trip},
        "audit": {"trips": [{"trip_id": "a", "vehicle_id": "b", "fixes": trace}]},
        "time": {"edges": trip, "depart": "2024-01-15T08:30"},
        "track": {"fixes": trace[:5], "to": trip[-1]},
        "destination": {"edges": trip[:3]},
        "match": {"fixes": trace},
        "roads": {"east": -8.648},
    }


@pytest.mark.parametrize("name", QUERIES)
def test_each_front_end_gives_the_same_answer(onward, front_ends, requests, name):
    status, answer = front_ends.http(name, requests[name])
    assert status == 200, answer
    if name not in reference.COMMANDS_OF_FILES:
        assert onward.json(*front_ends.command(name, requests[name])) == answer
        assert onward.run(*front_ends.command(name, requests[name])).stdout

    ours, listed = front_ends.python(name, requests[name]), next(iter(answer.values()))
    if name == "sample":
        assert ours.select(list(listed[0])).to_pylist() == listed
    elif isinstance(ours, dict):
        assert json.dumps(ours) == json.dumps(answer)
    else:
        assert ours == [entry if isinstance(ours[0], dict) else tuple(entry.values())[:2] for entry in listed]


@pytest.mark.parametrize("name", ["recommend", "similar"])
def test_what_a_filter_lists_in_vain_is_named(onward, front_ends, requests, name, caplog):
    answer, ours = front_ends.http(name, requests[name])[1], front_ends.python(name, requests[name])
    assert [item["id"] for item in answer["items"]] == ["mat-pro"]
    assert answer["unknown_filter_ids"] == ours.unknown_filter_ids == ["gone", "lost"]
    assert answer["unknown_categories"] == ours.unknown_categories == ["boats"]
    assert (
        "'boats'" in caplog.text and "'boats'" in onward.run(*front_ends.command(name, requests[name])).stderr
    )


def bad_values():
    for name in sorted(QUERIES.keys() - reference.COMMANDS_OF_FILES):
        for field, rules in reference.fields_of(name).items():
            if "maximum" in rules:
                yield name, field, rules["minimum"] - 1
                if rules["maximum"] < 2**63:
                    yield name, field, rules["maximum"] + 1
            elif field in ("from", "to"):
                yield name, field, "8.6,north"


@pytest.mark.parametrize(("name", "field", "value"), list(bad_values()))
def test_each_front_end_has_the_same_limits_and_its_own_names(
    onward, front_ends, requests, name, field, value
):
    request, rules = requests[name] | {field: value}, reference.fields_of(name)[field]
    status, answer = front_ends.http(name, request)
    assert (status, answer["kind"], answer["option"]) == (400, "bad_value", field)
    cause = answer["error"].removeprefix(field)
    if name not in reference.COMMANDS_OF_FILES:
        assert onward.refusal(*front_ends.command(name, request)) == f"error: {rules['x-flag']}{cause}\n"
    with pytest.raises(ow.InputError) as raised:
        front_ends.python(name, request)
    assert (str(raised.value), raised.value.option) == (rules["x-keyword"] + cause, rules["x-keyword"])


def test_an_error_has_the_same_kind_in_python_and_over_http(front_ends):
    for name, request, status, kind in [
        ("similar", {"item": "nothing"}, 404, "not_found"),
        ("shortest", {"from": "1,1", "to": "2,2"}, 404, "not_found"),
        ("shortest", {"from": "41.141,-8.649", "to": "41.141,-8.649"}, 400, "bad_value"),
        ("search", {"k": "5"}, 400, "bad_request"),
    ]:
        with pytest.raises(TypeError if kind == "bad_request" else ValueError) as raised:
            front_ends.python(name, request)
        got, answer = front_ends.http(name, request)
        assert (got, answer["kind"], raised.value.kind) == (status, kind, kind)


@pytest.mark.parametrize("name", QUERIES)
def test_a_method_has_the_fields_and_defaults_of_its_query(name):
    kind = ow.SessionModel if QUERIES[name]["kind"] == "sessions" else ow.RouteModel
    parameters = inspect.signature(getattr(kind, reference.method_of(name))).parameters
    ours = {key: parameter.default for key, parameter in parameters.items() if key not in ("self", "output")}
    # Options that several queries share are a TypedDict, and get their defaults from the engine.
    for key, parameter in parameters.items():
        if parameter.kind is parameter.VAR_KEYWORD:
            del ours[key]
            shared = getattr(ow.routes, parameter.annotation.removeprefix("Unpack[").removesuffix("]"))
            ours |= {
                field: reference.fields_of(name)[field].get("default") for field in shared.__annotations__
            }
    required = QUERIES[name]["request"]["required"]
    described = {
        rules["x-keyword"]: inspect.Parameter.empty if field in required else rules.get("default") or None
        for field, rules in reference.fields_of(name).items()
        if (name, field) not in reference.NOT_IN_PYTHON
    }
    assert {key: default or None for key, default in ours.items()} == described


@pytest.mark.parametrize(("group", "typed"), [("log", _options.LogOptions), ("trips", _options.TripOptions)])
def test_the_typed_options_are_those_of_their_group(group, typed):
    assert typing.get_type_hints(typed).keys() == DESCRIPTION["options"][group]["properties"].keys()


def test_options_that_exclude_each_other_do_so_everywhere(onward, shop, tmp_path):
    with pytest.raises(ValueError, match="only one of test_fraction and test_days"):
        ow.split_sessions(shop / "test.csv", tmp_path, test_fraction=0.5, test_days=1)
    assert "--test-days" in onward.refusal(
        "sessions", "split", shop / "test.csv", "-o", tmp_path, "--test-fraction", 0.5, "--test-days", 1
    )


def test_python_has_a_name_for_each_flag_in_the_engines_messages():
    sources = [
        path
        for path in (ROOT / "src/onward").rglob("*.cpp")
        if path.parent.name not in ("cli", "server", "queries")
    ]
    texts = " ".join(
        text for path in sources for text in re.findall(r'"((?:[^"\\\n]|\\.)*)"', path.read_text())
    )
    flags = set(re.findall(r"--[a-z][a-z-]*", texts)) & set(
        re.findall(r"--[a-z-]+", (ROOT / "docs/commands.md").read_text())
    )
    assert len(flags) > 10
    assert [flag for flag in flags if _core.with_keywords(flag) == flag] == []
    assert (
        _core.with_keywords("'--item' (see --min-count), or ogr2ogr --config")
        == "'--item' (see `min_count`), or ogr2ogr --config"
    )


@pytest.mark.parametrize("page", reference.PAGES, ids=lambda page: page.name)
def test_the_manuals_tables_are_current(page):
    assert page.read_text() == reference.updated(page), "run tests/python/reference.py"
