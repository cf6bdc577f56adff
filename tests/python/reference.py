"""Writes the manual's tables of options and queries from their descriptions in src/onward/queries.

    PYTHONPATH=build/python build/venv/bin/python tests/python/reference.py

A table stands between <!-- options: GROUP --> or <!-- queries: KIND -->, and <!-- end -->.
"""

import re
from pathlib import Path

from onward import _core

PAGES = [Path(__file__).parents[2] / "docs" / name for name in ("commands.md", "queries.md")]
DESCRIPTION = _core.describe_all()
# The commands of these read many trips from files, where the query has one.
COMMANDS_OF_FILES = {"score", "audit", "time", "track", "match", "matrix"}
# Python's plans are a list, and it has `shortest` as a method.
NOT_IN_PYTHON = {("plan", "shortest")}


def method_of(query):
    return f"{query}_trip" if query in ("score", "time") else query


def fields_of(query):
    return DESCRIPTION["queries"][query]["request"]["properties"]


def table(header, rows):
    lines = ["| " + " | ".join(row) + " |" for row in [header, *rows]]
    return "\n".join([lines[0], "|" + "---|" * len(header), *lines[1:]]) + "\n"


def number(value):
    return f"{value:,}" if abs(value) < 1e8 else f"{value:.0e}".replace("e+0", "e").replace("e+", "e")


def values(rules):
    """A field's type and bounds, or a key's type, in words."""
    kind = rules["type"] if isinstance(rules["type"], str) else rules["type"][0]
    if "enum" in rules:
        return ", ".join(f"`{choice}`" for choice in rules["enum"] if choice)
    if kind == "object":
        return (
            "{" + ", ".join(f"`{key}`" for key in rules["properties"]) + "}"
            if "properties" in rules
            else "object"
        )
    if kind == "array":
        size = f"{rules['minItems']} to {number(rules['maxItems'])} " if "maxItems" in rules else ""
        each = values(rules["items"]).replace("list of", "lists of")
        return f"list of {size}" + re.sub(r"(text|number)$", r"\1s", each)
    if "maximum" in rules and rules["maximum"] < 2**63:
        return f"{number(rules['minimum'])} to {number(rules['maximum'])}"
    if "maxLength" in rules:
        return f"up to {rules['maxLength']} characters"
    return {"string": "text", "boolean": "true or false", "integer": "whole number"}.get(kind, kind)


def details(rules, required=False):
    default = "required" if required else str(rules.get("default") or "")
    return [values(rules), default, rules["description"]]


def options(group):
    fields = DESCRIPTION["options"][group]["properties"].values()
    rows = [[f"`{rules['x-flag']}`", *details(rules)] for rules in fields]
    return table(
        ["Option", "Values", "Default", "Meaning"],
        [[cell.replace("true or false", "") for cell in row] for row in rows],
    )


def query(name, description):
    rows = []
    for field, rules in fields_of(name).items():
        flag = "" if name in COMMANDS_OF_FILES else f"`{rules['x-flag']}`"
        keyword = "" if (name, field) in NOT_IN_PYTHON else f"`{rules['x-keyword']}`"
        rows.append(
            [f"`{field}`", flag, keyword, *details(rules, field in description["request"]["required"])]
        )
    keys = [
        [f"`{key}`", values(rules), rules["description"]]
        for key, rules in description["answer"]["properties"].items()
    ]
    request = table(["Field", "Command line", "Python", "Values", "Default", "Meaning"], rows)
    return (
        f"### {name}\n\n{description['summary']}.\n\n{request}\n{table(['Answer', 'Type', 'Meaning'], keys)}"
    )


def queries(kind):
    return "\n".join(query(*pair) for pair in DESCRIPTION["queries"].items() if pair[1]["kind"] == kind)


def updated(page):
    def fill(found):
        text = {"options": options, "queries": queries}[found[1]](found[2])
        return f"<!-- {found[1]}: {found[2]} -->\n{text}<!-- end -->"

    return re.sub(
        r"<!-- (options|queries): (.+?) -->.*?<!-- end -->", fill, page.read_text(), flags=re.DOTALL
    )


if __name__ == "__main__":
    for page in PAGES:
        page.write_text(updated(page))
