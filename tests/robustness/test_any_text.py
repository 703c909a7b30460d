"""Any text gives a result or a diagnostic. PSIGENE_FUZZ=20 tries twenty times as many."""

import os
import random
import re
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parents[2]
ROUNDS = int(os.environ.get("PSIGENE_FUZZ", "1"))
PAGES = sorted(CHECKOUT.glob("patterns/*/*.md"))
NAMED_BLOCK = re.compile(r"^```\w*\n# ([\w.]+)\n(.*?)^```", re.DOTALL | re.MULTILINE)
TOKEN = re.compile(r"\w+|\s+|.")
ODDITIES = [
    *"\"'\\#=|,.:()[]{}*-\n\t\f\0\xa0\u2028\ufeffé²",
    *re.findall(
        r"\S+",
        "Bind End Except Include Classes Apply as at use implement optional preset "
        "shared Table Expression Attribute SingleMethod SingleRelation ObjectType "
        'self None True lambda class __init__ -1 0 1e999 nan inf [] {} "" 1,2 -> {{ {%',
    ),
]


def mutated(text, rng):
    tokens = TOKEN.findall(text)
    for _ in range(rng.choice([1, 1, 1, 2, 4])):
        words = [n for n, token in enumerate(tokens) if token.strip()]
        at, other = rng.choice(words), rng.choice(words)
        lines = "".join(tokens).splitlines(keepends=True)
        match rng.randrange(7):
            case 0:
                tokens[at] = ""
            case 1:
                tokens[at] = rng.choice(ODDITIES)
            case 2:
                tokens[at] += " " + rng.choice(ODDITIES)
            case 3:
                tokens[at] = tokens[other]
            case 4:
                del lines[rng.randrange(len(lines))]
                tokens = TOKEN.findall("".join([*lines, "\n#"]))
            case _:
                values = [n for n, line in enumerate(lines) if "=" in line] or [0]
                n = rng.choice(values)
                given = lines[rng.choice(values)].partition("=")[2]
                value = rng.choice([given, rng.choice(ODDITIES) + "\n"])
                lines[n] = f"{lines[n].partition('=')[0]}= {value}"
                tokens = TOKEN.findall("".join(lines))
    return "".join(tokens)


def assert_answered(folder, name, text, *command):
    folder.write(name, text)
    try:
        outcome = folder.psigene(*command)
    except Exception as error:
        error.add_note(f"{name} was {text!r}")
        raise
    assert outcome.status == 0 or "error: " in outcome.err, text


@pytest.mark.parametrize("name", ["plant.bind", "patterns/ContinuousComputation.pedit"])
def test_random_words(plant, name):
    rng = random.Random(name)
    for _ in range(40 * ROUNDS):
        start = rng.choice(["", "Classes tanks\nBind ", "Pattern P Category c "])
        text = start + " ".join(rng.choices(ODDITIES, k=rng.randrange(12)))
        assert_answered(plant, name, text, "generate")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_a_pages_example_with_slips_in_its_bindings_or_its_pattern(folder, page):
    files = dict(NAMED_BLOCK.findall(page.read_text("utf-8")))
    description = page.with_suffix(".pedit")
    files[f"patterns/{description.name}"] = description.read_text("utf-8")
    for name, text in files.items():
        folder.write(name, text)
    assert folder.psigene("generate").status == 0
    rng = random.Random(page.stem)
    for name, text in files.items():
        for _ in range(4 * ROUNDS * name.endswith((".bind", ".pedit"))):
            assert_answered(folder, name, mutated(text, rng), "generate")
        folder.write(name, text)


def test_a_scenario_with_slips(plant):
    rng, text = random.Random(1), plant.read("plant.toml")
    for _ in range(60 * ROUNDS):
        command = "run", "plant.toml", "--until", "3s", "--out", "rows.csv"
        assert_answered(plant, "plant.toml", mutated(text, rng), *command)
