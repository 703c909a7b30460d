import json
import re
from pathlib import Path

from psigene.generator.pedit import Kind
from psigene.generator.pedit.syntax import keywords
from psigene.runtime.durations import UNITS

EXTENSION = Path(__file__).parents[1] / "editors" / "vscode"


def read(name):
    return json.loads((EXTENSION / name).read_text("utf-8"))


def rules(name):
    return read("pedit.tmLanguage.json")["repository"][name]


def test_the_highlighted_keywords_are_those_of_the_grammar():
    choices = (
        re.match(r"\\b\((.*?)\)", r["match"]) for r in rules("keywords")["patterns"]
    )
    highlighted = {word for found in choices for word in found[1].split("|")}
    assert highlighted == set(filter(str.isalpha, keywords().values()))


def test_a_highlighted_default_ends_at_each_kind_of_role():
    for kind in Kind:
        assert re.match(rules("default")["match"], f"= 1 {kind} use a")[0] == "= 1 "


def test_each_unit_of_a_duration_is_highlighted():
    for unit in UNITS:
        assert re.fullmatch(rules("python")["patterns"][0]["match"], f"1.5 {unit}")


def test_the_manifest_names_files_that_exist():
    manifest = read("package.json")
    [language], [grammar] = map(manifest["contributes"].get, ("languages", "grammars"))
    assert (EXTENSION / manifest["main"]).is_file()
    assert read(language["configuration"])["comments"] == {"lineComment": "#"}
    assert read(grammar["path"])["scopeName"] == grammar["scopeName"]
    assert grammar["language"] == language["id"]
