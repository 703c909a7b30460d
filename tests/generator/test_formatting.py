import random
import re
from pathlib import Path
from textwrap import dedent

import pytest
from psigene.generator.pedit import Text, parse_bindings, parse_pattern
from psigene.generator.pedit.formatting import formatted
from psigene.support.diagnostics import Place, Report, Source

CHECKOUT = Path(__file__).parents[2]
UNTIDY = "Bind  A\n\ttarget=B\nb =  1\n  End"
TIDY = "Bind A\n    target = B\n    b      = 1\nEnd\n"
UNTIDY_PATTERN = "Pattern P  Category c\nObjectType use target\nEnd\n"
VALUES = [
    *("", "x", "30 s", "a  +\tb", "'#'", '"a | b"', "(a | b)", "{1: '|'}", "温度"),
    *(r'"\"#"', "it's", '5"', "(open", "shut)", "back\\", r"'a\'", "-", "e\u0301"),
]


def format_text(text, name="a.bind"):
    return formatted(Source(Path(name), text))


def test_bindings_are_indented_and_aligned():
    untidy = """

        Classes a b,c   # modules
          Include   "my  parts.bind"


        Bind   StateMachine   as door#why
        target=Door # one
        \t# between
        initial   =   "a # b"    # two

        transitions=
        |from|to|guard
        |:-|--------------------:|-|
        # the usual way
        |閉|ouve\u0301rt|(a | b) or "|#"|  # wide
        |a||
        #|b|c|
        Except  A B
        # last
          End

    """
    assert format_text(dedent(untidy)) == dedent("""\
        Classes a, b, c  # modules
        Include "my  parts.bind"

        Bind StateMachine as door  #why
            target  = Door         # one
            # between
            initial = "a # b"  # two

            transitions =
                | from | to     | guard           |
                | :--- | -----: | --------------- |
                # the usual way
                | 閉   | ouve\u0301rt | (a | b) or "|#" |  # wide
                | a    |        |
                #|b|c|
            Except A, B
            # last
        End
        """)


def test_a_description_keeps_its_line_breaks():
    untidy = """\
        Pattern  P Category c
        ObjectType  use target   Attribute use a :float in"W"=1
        SingleMethod use f (dt: float,
          now)->None
        Apply Q
        target=target
        b=a
        End
        End"""
    assert format_text(dedent(untidy), "P.pedit") == dedent("""\
        Pattern P Category c
            ObjectType use target Attribute use a: float in "W" = 1
            SingleMethod use f(dt: float,
          now) -> None
            Apply Q
                target = target
                b      = a
            End
        End
        """)


def essence(record):
    """A record without its places, and without the lengths of its rules."""
    if isinstance(record, Text):
        return re.sub(r"^(:?)-+(:?)$", r"\1-\2", record.text)
    if isinstance(record, Place):
        return None
    if isinstance(record, list | tuple):
        return [essence(each) for each in record]
    if isinstance(record, dict):
        return essence([*record.items()])
    return essence(vars(record)) if hasattr(record, "__dataclass_fields__") else record


def assert_only_the_layout_changes(text, name):
    parse = parse_pattern if name.endswith(".pedit") else parse_bindings
    result, report = format_text(text, name), Report()
    before, after = (parse(Source(Path(name), t), report) for t in (text, result))
    report.raise_if_failed()
    assert essence(after) == essence(before), text
    assert re.sub(r"[\s|,-]", "", result) == re.sub(r"[\s|,-]", "", text), text
    assert format_text(result, name) == result, text


def random_bindings(rng):
    def spaced(*words):
        words += (rng.choice(["", "", "# note", "#it's | odd", '# "']),)
        return "".join(rng.choice(["", " ", "\t", "   "]) + word for word in words)

    lines = ["Bind A"]
    for _ in range(rng.randrange(5)):
        lines += [spaced(rng.choice(["a", "größe", "幅"]), "=", rng.choice(VALUES))]
        for _ in range(rng.randrange(4)):
            choices = rng.choice([VALUES, VALUES, ["", "---", ":-:", "- -"]])
            cells = rng.choices(choices, k=rng.randint(1, 4))
            lines += [spaced(*(word for cell in cells for word in ("|", cell)))]
            lines += [spaced()] * rng.randrange(2)
    return "\n".join([*lines, spaced("End")])


def test_random_bindings_keep_their_meaning_and_settle_at_once():
    for seed in range(500):
        assert_only_the_layout_changes(random_bindings(random.Random(seed)), "a.bind")


def test_the_catalog_keeps_its_meaning_however_it_is_spaced():
    rng = random.Random(0)
    for path in sorted(CHECKOUT.glob("patterns/*/*.pedit")):
        text = re.sub(
            r"(?m)^ +| (?=use|implement|=|->)",
            lambda _: rng.choice([" ", "\t", "\n", " # note\n"]),
            path.read_text("utf-8"),
        )
        assert_only_the_layout_changes(text, path.name)


@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_line_ends_and_the_byte_order_mark_are_kept(folder, mark, line_end):
    path = folder.root / "a.bind"
    path.write_bytes((mark + UNTIDY.replace("\n", line_end)).encode())
    assert folder.psigene("format", "a.bind") == (0, "formatted a.bind\n", "")
    assert path.read_bytes() == (mark + TIDY.replace("\n", line_end)).encode()
    assert folder.psigene("format", "--check") == (0, "nothing to format\n", "")


def test_check_writes_nothing(folder):
    folder.write("a.bind", UNTIDY)
    assert folder.psigene("format", "--check") == (1, "", "a.bind is not formatted\n")
    assert folder.read("a.bind") == UNTIDY


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.bind", "Bind A\n target B\nEnd", "a.bind:2:2: error: expected `=`"),
        ("a.bind", "Bind A\n a=1\nBind B\nEnd", "a.bind:1:6: error: this A has no"),
        ("a.pedit", "Pattern P  Category c", "a.pedit:1:9: error: this P has no"),
        ("a.bind", f"Bind A\nb={'1' * 9998}\nEnd", "would not read the same"),
        ("a.bind", f"Bind A\nb=\n|{'1' * 9000}\n" + "|1\n" * 250 + "End", "2 MB"),
        ("a.py", "x=1", "neither a .bind nor a .pedit"),
    ],
    ids=["syntax", "block", "pattern", "long line", "large file", "other file"],
)
def test_a_faulty_file_is_left_alone_and_the_rest_are_done(folder, name, text, message):
    folder.write(name, text)
    folder.write("z.bind", UNTIDY)
    outcome = folder.psigene("format", name, "z.bind")
    assert outcome.status == 1
    assert message in outcome.err
    assert (folder.read(name), folder.read("z.bind")) == (text, TIDY)


def test_without_files_it_takes_those_of_the_project(folder):
    settings = 'bindings = ["a.bind"]\ncatalogs = ["more", "../theirs"]'
    folder.write("ours/pyproject.toml", f"[tool.psigene]\n{settings}")
    folder.write("ours/a.bind", "Include  parts/b.inc")
    for name in ("ours/parts/b.inc", "ours/unlisted.bind"):
        folder.write(name, UNTIDY)
    for shelf in ("ours", "ours/more", "theirs"):
        folder.write(f"{shelf}/patterns/P.pedit", UNTIDY_PATTERN)
    folder.root /= "ours"
    done = folder.psigene("format").out.replace("formatted", "").split()
    expected = ["patterns/P.pedit", "more/patterns/P.pedit", "a.bind", "parts/b.inc"]
    assert [Path(each).as_posix() for each in done] == expected


def test_a_catalog_needs_no_bindings(folder):
    assert "there is no .bind file" in folder.psigene("format").err
    folder.write("patterns/P.pedit", UNTIDY_PATTERN)
    assert folder.psigene("format").status == 0
    assert folder.read("patterns/P.pedit") != UNTIDY_PATTERN
