import shutil
import subprocess
import sys

import pytest

GREETER = """
Pattern {name} Category manners
    ObjectType use target
    Expression implement word: text = hello
    Table use optional replies(heard: text, said?: text)
    SingleMethod implement greet
End
"""
CLASSES = "class Host:\n    pass\n"
BINDING = "Bind {name}\n    target = Host\n    greet = greet\nEnd\n"


def shelve(folder, shelf, name="Greeter"):
    folder.write(f"{shelf}/patterns/{name}.pedit", GREETER.format(name=name))
    folder.write(
        f"{shelf}/templates/{name}.py.j2",
        "def {{ greet }}(self) -> str:\n    return {{ word }} + " + repr(f" {shelf}"),
    )


def greeting(folder, name="Greeter"):
    return folder.load(CLASSES, BINDING.format(name=name)).Host().greet()


def install(folder, monkeypatch):
    info = "site/manners-1.0.dist-info"
    folder.write(f"{info}/METADATA", "Name: manners\nVersion: 1.0\n")
    folder.write(f"{info}/entry_points.txt", "[psigene.catalogs]\nmanners = manners\n")
    monkeypatch.syspath_prepend(folder.root / "site")


def test_a_folder_in_the_settings_is_a_catalog(folder):
    shelve(folder, "team")
    folder.write("pyproject.toml", '[tool.psigene]\ncatalogs = ["team"]\n')
    assert greeting(folder) == "hello team"
    assert "(team/patterns/Greeter.pedit)" in folder.psigene("list").out
    shelve(folder, ".")
    assert greeting(folder) == "hello ."


def test_an_installed_package_is_a_catalog(folder, monkeypatch):
    shelve(folder, "site/manners")
    folder.write("site/manners/__init__.py", "")
    install(folder, monkeypatch)
    assert greeting(folder) == "hello site/manners"
    assert "manners\n  Greeter" in folder.psigene("list").out


def test_an_entry_point_without_its_package_is_named(folder, monkeypatch):
    install(folder, monkeypatch)
    assert "`manners`, which is no package" in folder.psigene("list").err


def test_an_own_pattern_wins_over_a_bundled_one(folder):
    shelve(folder, ".", "ContinuousComputation")
    assert greeting(folder, "ContinuousComputation") == "hello ."
    assert folder.psigene("list").out.count("  ContinuousComputation  ") == 1


def test_list_gives_the_intent_and_survives_a_broken_pattern(folder):
    shelve(folder, ".")
    folder.write("patterns/Greeter.md", "# Greeter\n\nSays\nhello. More.\n\n## Roles\n")
    folder.write("patterns/Broken.pedit", "Pattern Broken\n")
    status, out, err = folder.psigene("list")
    assert status == 1
    assert "Says hello. (patterns/Greeter.pedit)" in out
    assert "active\n  ContinuousComputation" in out
    assert "Broken.pedit:" in err


def test_show_gives_a_binding_that_works_without_a_page(folder):
    shelve(folder, ".")
    block = folder.psigene("show", "Greeter").out.split("```")[1].removeprefix("pedit")
    assert "# word = hello" in block
    assert "| heard | said |" in block
    filled = block.replace("= ?", "= Host", 1).replace("= ?", "= wave", 1)
    assert folder.load(CLASSES, filled).Host().wave() == "hello ."


def test_show_prints_the_page_or_suggests_a_name(folder):
    folder.psigene("new", "Decay")
    assert folder.psigene("show", "Decay").out.startswith(
        folder.read("patterns/Decay.md")
    )
    assert "did you mean `Decay`?" in folder.psigene("show", "decay").err


def test_new_patterns_pass_their_tests_as_they_stand(folder):
    for name in ("SlowDecay", "Wear"):
        assert folder.psigene("new", name).status == 0
    command = [sys.executable, "-P", "-m", "pytest", "-q"]
    done = subprocess.run(
        command, cwd=folder.root, capture_output=True, text=True, check=False
    )
    assert "2 passed" in done.stdout


def test_new_overwrites_nothing(folder):
    folder.write("tests/test_wear.py", "mine")
    assert "would overwrite tests/test_wear.py" in folder.psigene("new", "Wear").err
    assert folder.read("tests/test_wear.py") == "mine"
    assert [path.name for path in folder.root.iterdir()] == ["tests"]


@pytest.mark.parametrize("name", ["a/b", "2nd", "End", "", "ContinuousComputation"])
def test_new_refuses_a_bad_or_taken_name(folder, name):
    assert folder.psigene("new", name).status == 1
    assert not any(folder.root.iterdir())


def test_check_writes_nothing_and_tells_every_mistake(folder):
    folder.psigene("new", "Wear")
    files = "wear_example.bind", "patterns/Wear.pedit"
    before = set(folder.root.rglob("*"))
    assert folder.psigene("check", *files).out.count("has no mistakes") == 2
    assert set(folder.root.rglob("*")) == before
    folder.write(files[0], folder.read(files[0]).replace("mass", "mas"))
    folder.write("Other.pedit", "Pattern Other Category x\n Attribute use a\nEnd\n")
    status, _, err = folder.psigene("check", *files, "Other.pedit", "Absent.pedit")
    assert status == 1
    assert "did you mean `mass`?" in err
    assert "Other needs a class" in err
    assert "cannot read Absent.pedit" in err


def test_check_names_the_files_it_takes(folder):
    folder.write("model.py", CLASSES)
    status, _, err = folder.psigene("check", "model.py")
    assert (status, err.count("error:")) == (1, 1)
    assert "model.py is no .bind, .pedit or .toml file" in err


def test_a_description_is_checked_without_its_template_or_page(folder):
    folder.psigene("new", "Wear")
    shutil.rmtree(folder.root / "templates")
    (folder.root / "patterns/Wear.md").unlink()
    assert folder.psigene("check", "patterns/Wear.pedit").status == 0


def test_check_finds_a_wrong_role_where_a_description_applies_a_pattern(folder):
    lines = "ObjectType use target", "Apply Pipe", "target = target", "sorce = a", "End"
    folder.write(
        "patterns/P.pedit", "\n".join(["Pattern P Category own", *lines, "End"])
    )
    said = folder.psigene("check", "patterns/P.pedit").err
    assert "P.pedit:5:1: error: Pipe has no role `sorce`" in said


def test_new_writes_the_first_binding_where_the_settings_look_for_it(folder):
    folder.write("pyproject.toml", '[tool.psigene]\nbindings = ["models/*.bind"]\n')
    assert "pyproject.toml:2:" in folder.psigene("generate").err
    assert "models/wear_example.bind" in folder.psigene("new", "Wear").out
    assert folder.psigene("generate").status == 0
