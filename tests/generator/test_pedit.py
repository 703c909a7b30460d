from pathlib import Path

import pytest
from psigene.generator.pedit import Kind, parse_pattern
from psigene.runtime.durations import parse_duration
from psigene.support.diagnostics import Mistake, Report, Source

TANKS = """
    class Tank:
        def update(self) -> None: ...
"""
BINDING = "Bind ContinuousComputation\n    target = Tank\n    compute = update\nEnd\n"


def parse(text):
    report, pattern = Report(), None
    with report.collecting():
        pattern = parse_pattern(Source(Path("P.pedit"), text), report)
    report.raise_if_failed()
    return pattern, report.diagnostics


def test_every_published_sample_parses(shared):
    samples = {p.stem: parse(p.read_text()) for p in (shared / "pedit").glob("*.pedit")}
    assert len(samples) == 5
    assert all(pattern.name == name for name, (pattern, _) in samples.items())
    pattern, warnings = samples["ContinuousComputation"]
    assert len(pattern.roles) == 8
    assert pattern.roles["init"].kind is Kind.SINGLE_METHOD
    assert [(w.severity, w.place.line) for w in warnings] == [("warning", 8)]
    one_line, _ = samples["FollowRelationAndSum"]
    assert one_line.description == "FollowRelationAndSum.html"
    assert one_line.roles["parameter"].optional


def test_line_breaks_mean_nothing_in_a_pattern():
    pattern, _ = parse(
        "Pattern P Category c ObjectType use from ObjectType\nuse to "
        "Attribute use wait: duration = 30 s SingleMethod use optional visit at to End"
    )
    assert pattern.roles["wait"].default.text == "30 s"
    assert pattern.roles["visit"].at.text == "to"


@pytest.mark.parametrize(
    ("role", "message"),
    [
        ("Attribute use End", "reserved in PEdit"),
        ("Attribute use at", "reserved in PEdit"),
        ("Attribute use loop", "reserved in Jinja"),
        ("Attribute use not", "reserved in Jinja"),
        ("Attribute use target", "two roles named `target`"),
        ("Atribute use x", "did you mean `Attribute`?"),
        ("Attribute uses x", "did you mean `use`?"),
        ("Attribute use optional preset x", "not both"),
        ("Attribute use x at targte", "did you mean `target`?"),
        ("Table use rows", "needs columns"),
        ("Expression implement preset x", "only a member"),
    ],
)
def test_a_bad_role_is_refused_at_its_line(role, message):
    with pytest.raises(Mistake) as refusal:
        parse(f"Pattern P Category c\n  ObjectType use target\n  {role}\nEnd\n")
    assert "P.pedit:3:" in str(refusal.value)
    assert message in str(refusal.value)


def test_a_mistake_has_a_place_a_caret_a_cause_and_a_fix(folder):
    assert folder.refusal(TANKS, BINDING.replace("update", "updat")) == (
        "app.bind:4:15: error: Tank has no method `updat`\n"
        "    4 |     compute = updat\n"
        "      |               ^^^^^\n"
        "  help: did you mean `update`?\n"
    )


def test_the_caret_stays_in_place_after_tabs(folder):
    text = folder.refusal(
        TANKS, BINDING.replace("    compute = update", "\tcompute\t=\tx")
    )
    _, line, caret, *_ = text.splitlines()
    assert line[caret.index("^")] == "x"


def test_all_mistakes_come_at_once(folder):
    text = folder.refusal(
        TANKS,
        BINDING.replace("compute =", "compute")
        + BINDING.replace("target = Tank", "target: Tank")
        + BINDING.replace("Continuous", "Continous")
        + BINDING.replace("End", "    interval = 30\n    priorty = 3\nEnd"),
    )
    errors = [line for line in text.splitlines() if ": error: " in line]
    assert [line.split(":")[1] for line in errors] == ["4", "7", "10", "17", "18"]
    assert "did you mean `ContinuousComputation`?" in text
    assert "ms, s, min, h or d" in text
    assert "did you mean `priority`?" in text


@pytest.mark.parametrize(
    ("bindings", "message"),
    [
        (BINDING.replace("End", "") + BINDING, "app.bind:2:6: error: this Cont"),
        (BINDING.replace("End", "end"), "did you mean `End`?"),
        (BINDING.replace("Bind", "bind"), "did you mean `Bind`?"),
        (BINDING.replace("= update", "="), "`compute` has no value"),
        (BINDING.replace("End", "interval = 30 sec\nEnd"), "`sec` is not a unit"),
        (BINDING.replace("End", "interval = 0 s\nEnd"), "above zero"),
        (BINDING.replace("End", "interval = -5 s\nEnd"), "cannot be negative"),
        (BINDING.replace("End", "interval = 0,5 s\nEnd"), "is not a duration"),
        ("Include app.bind", "circle"),
        ("Include nothing.bind", "cannot read nothing.bind"),
        ("Classes modle", "did you mean `model`?"),
        ("Bind", "expected a name after `Bind`"),
    ],
)
def test_a_bad_binding_file_is_explained(folder, bindings, message):
    assert message in folder.refusal(TANKS, bindings)


def test_an_included_file_is_read_in_place(folder):
    folder.write("parts/tank.bind", BINDING)
    assert folder.load(TANKS, "Include parts/tank.bind").Tank().interval == 30


@pytest.mark.parametrize(
    ("text", "seconds"),
    [
        ("500 ms", 0.5),
        ("30s", 30),
        ("0.1 min", 6),
        ("1 h 30 min", 5400),
        ("7 d", 604800),
    ],
)
def test_durations(text, seconds):
    assert parse_duration(text) == seconds
