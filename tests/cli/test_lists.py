"""An option that is a list takes all the words after it, or the command is refused."""

import pytest


@pytest.fixture(scope="module")
def days(tmp_path_factory):
    paths = [tmp_path_factory.mktemp("day") / "log" for _ in range(3)]
    for count, path in enumerate(paths, 1):
        path.write_text("tent-pro mat-pro\n" * count)
    return paths


@pytest.mark.parametrize(
    ("option", "values"),
    [
        ("--block", ["mat-pro", "-7", "stove-pro"]),
        ("--allow", ["mat-pro", "cups-eco"]),
        ("--category", ["coffee", "baking"]),
    ],
)
@pytest.mark.parametrize("command", ["recommend", "similar"])
def test_filters_take_every_value(onward, shop_model, command, option, values):
    start = ["sessions", command, shop_model]
    expected = onward.json(
        *start, *(word for value in values for word in (option, value)), "-k", 99, "tent-pro"
    )
    assert onward.json(*start, "tent-pro", option, *values, "-k", 99) == expected
    assert onward.json(*start, f"{option}={values[0]}", *values[1:], "-k", 99, "tent-pro") == expected
    assert onward.run(*start, "--json", "-k", 99, option, *values, "--", "tent-pro").stdout.count(
        "score"
    ) == len(expected["items"])


def test_files_after_an_option_are_its_own(onward, shop_model, town, town_model, days, tmp_path):
    assert onward.json("sessions", "evaluate", shop_model, days[0], "--baselines", *days[1:])["examples"] == 1
    output = ["-o", tmp_path / "out.csv"]
    assert onward.json("sessions", "recommend", shop_model, "--input", *days, *output)["sessions"] == 6
    trips = [town / "train.csv", town / "test.csv"]
    assert (
        onward.json("routes", "plan", town_model, "--input", *trips, "-o", tmp_path / "plans.csv")["trips"]
        > 900
    )


def test_an_option_may_come_first_if_that_has_one_meaning(onward, shop, shop_model, days):
    assert onward.json("sessions", "evaluate", "--baselines", days[2], shop_model, days[1])["examples"] == 2


def test_a_word_that_could_belong_to_either_is_refused(onward, shop_model, days):
    assert "could belong to --baselines or to TEST" in onward.refusal(
        "sessions", "evaluate", shop_model, "--baselines", *days
    )
    assert "could belong to --block or to ITEM" in onward.refusal(
        "sessions", "recommend", shop_model, "--block", "mat-pro", "tent-pro"
    )


def test_a_list_ends_at_the_model_or_where_its_values_are_given_singly(onward, shop_model):
    expected = onward.json("sessions", "recommend", shop_model, "tent-pro", "--block", "mat-pro")
    for words in (
        ["--block", "mat-pro", shop_model, "tent-pro"],
        [shop_model, "--block=mat-pro", "tent-pro"],
        [shop_model, "--block", "mat-pro", "--block", "mat-pro", "tent-pro"],
    ):
        assert onward.json("sessions", "recommend", *words) == expected


def test_a_list_with_no_value_does_not_take_the_next_option(onward, shop_model):
    words = [shop_model, "tent-pro", "--block", "--exclude-seen"]
    assert "--block needs a value" in onward.refusal("sessions", "recommend", *words)
