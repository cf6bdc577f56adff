"""Times every feature through each interface that has it, with peak memory, on generated inputs.

    python bench/all_features.py FOLDER [--kinds routes] [--cases usual 10x] [--features plan score]

FOLDER keeps the inputs and models for the next run. It needs a build with tests and the Python package, as
scripts/test leaves it, build/venv/bin/python, and GNU time.
"""

import argparse
import contextlib
import json
import shutil
from dataclasses import dataclass
from pathlib import Path
from statistics import mean

from features import inputs
from features.cases import CASES, HUGE, Case
from features.catalogue import FEATURES, START, Feature, Question
from features.interfaces import INTERFACES, CommandLine, Interface
from harness import print_header, print_row

# A query is repeated with other questions for about so many seconds.
PATIENCE = 0.2


@dataclass
class Cost:
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        scale, unit = (1, "s") if self.seconds >= 1 else (1e3, "ms") if self.seconds >= 1e-3 else (1e6, "µs")
        return f"{self.seconds * scale:.3g} {unit}, {self.megabytes:,.0f} MB"


Costs = dict[str, dict[str, Cost]]  # By feature, then by interface.


def measure(interface: Interface, feature: Feature, questions: list[Question]) -> Cost | None:
    """A resident model's first query may build an index, so it is left out. The command line shows it."""
    repeats = feature.sort == "query" or feature is START
    if repeats and not isinstance(interface, CommandLine):
        interface.seconds(feature, questions[-1])
    times, peak = [], 0.0
    for question in questions if repeats else questions[:1]:
        if (seconds := interface.seconds(feature, question)) is None:
            return None
        times.append(seconds)
        peak = max(peak, interface.peak_megabytes)
        if sum(times) > PATIENCE:
            break
    return Cost(mean(times), peak)


def prepare(case: Case, folder: Path) -> list[Question]:
    stamp = folder / "case.txt"
    if not stamp.exists() or stamp.read_text() != repr(case):
        inputs.write(case, folder)
        (folder / "model").unlink(missing_ok=True)
        stamp.write_text(repr(case))
    return [question | {"dim": case.dim} for question in json.loads((folder / "questions.json").read_text())]


def run_case(kind: str, name: str, features: list[Feature], args: argparse.Namespace) -> Costs:
    folder = args.folder / kind / name
    questions = prepare(CASES[kind][name], folder)
    (folder / "out").mkdir(exist_ok=True)
    train = next(feature for feature in FEATURES[kind] if feature.name == "train")
    costs: Costs = {feature.name: {} for feature in features}
    with contextlib.chdir(folder):
        for way in args.interfaces:
            with contextlib.closing(INTERFACES[way](kind)) as interface:
                for feature in features:
                    if feature.sort != "data" and not Path("model").exists():
                        measure(CommandLine(kind), train, questions)
                    skipped = feature.sort == "data" and name in HUGE and way != "cli"
                    if not skipped and (cost := measure(interface, feature, questions)):
                        costs[feature.name][way] = cost
        shutil.rmtree("out")
    return costs


def print_costs(title: str, costs: Costs, ways: list[str]) -> None:
    print(f"\n### {title}\n")
    others = [way for way in ways if way != "c++" and "c++" in ways]
    print_header("", *ways, *(f"{way} / c++" for way in others))
    for feature, row in costs.items():
        gaps = (
            f"{row[way].seconds / row['c++'].seconds:.1f}" if {way, "c++"} <= row.keys() else ""
            for way in others
        )
        print_row([feature, *(row.get(way, "") for way in ways), *gaps])


def print_growth(kind: str, usual: Costs, larger: Costs, ways: list[str]) -> None:
    print(f"\n### {kind}: growth of time and memory from usual to 10x\n")
    print_header("", *ways)
    for feature, row in usual.items():
        growth = {
            way: f"{after.seconds / row[way].seconds:.1f}x, {after.megabytes / row[way].megabytes:.1f}x"
            for way, after in larger[feature].items()
        }
        print_row([feature, *(growth.get(way, "") for way in ways)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=lambda path: Path(path).resolve())
    for option, names in {
        "--kinds": list(CASES),
        "--cases": [name for cases in CASES.values() for name in cases],
        "--features": [feature.name for features in FEATURES.values() for feature in features],
        "--interfaces": list(INTERFACES),
    }.items():
        names = list(dict.fromkeys(names))
        parser.add_argument(
            option, nargs="+", choices=names, default=names, metavar="NAME", help=" ".join(names)
        )
    args = parser.parse_args()

    for kind in args.kinds:
        features = [feature for feature in FEATURES[kind] if feature.name in args.features]
        results = {}
        for name, case in CASES[kind].items():
            if features and name in args.cases:
                results[name] = run_case(kind, name, features, args)
                print_costs(f"{kind}, {name}: {case}", results[name], args.interfaces)
        if {"usual", "10x"} <= results.keys():
            print_growth(kind, results["usual"], results["10x"], args.interfaces)


if __name__ == "__main__":
    main()
