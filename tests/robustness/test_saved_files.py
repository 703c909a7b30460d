"""Files as Windows and spreadsheets save them."""

import pytest
from psigene.study import sweep


@pytest.mark.parametrize("name", ["plant.bind", "plant.toml", "tanks.py"])
def test_a_bom_and_windows_line_ends_change_nothing(plant, name):
    plant.psigene("run", "plant.toml", "--out", "clean.csv")
    text = plant.read(name)
    (plant.root / name).write_text(text, "utf-8-sig", newline="\r\n")
    assert plant.psigene("generate", "--check").status == 0
    plant.psigene("run", "plant.toml", "--out", "windows.csv")
    assert plant.read("windows.csv") == plant.read("clean.csv")


def test_variants_with_typeset_numbers(plant):
    listed = plant.write("variants.csv", "name;upper.level\na;\u22123\nb;1\xa0234,5\n")
    results = sweep(plant.root / "plant.toml", variants=listed, workers=1)
    assert [row["last"] for row in results.rows] == pytest.approx([-2.94, 1234.56])
