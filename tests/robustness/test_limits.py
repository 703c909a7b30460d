"""Beyond each limit of docs/limits.md, and on absurd input, comes a short refusal."""

import pytest
from psigene import Simulation

HUGE = 1_900_000
RETURNS_E = "def f(self):\n    return {{ e }}\n"


def pattern(roles="", template="", name="P"):
    return {
        f"patterns/{name}.pedit": f"Pattern {name} Category own\n"
        f"ObjectType use target\n{roles}\nEnd",
        f"templates/{name}.py.j2": template,
    }


def bound(*blocks):
    binds = (f"Bind P\ntarget = Tank\n{lines}\nEnd\n" for lines in blocks)
    return {"plant.bind": "Classes tanks\n" + "".join(binds)}


def own(roles="", template="", lines=""):
    return pattern(roles, template) | bound(lines)


def expression(text):
    return own("Expression use e", RETURNS_E, f"e = {text}")


def apply(name):
    return f"Apply {name}\ntarget = target\nEnd\n"


def doubling(levels):
    files = own(apply("Q0")) | pattern(name=f"Q{levels}")
    for n in range(levels):
        files |= pattern(apply(f"Q{n + 1}") * 2, name=f"Q{n}")
    return files


def includes(depth):
    files = {f"{n}.part": f"Include {n + 1}.part" for n in range(1, depth)}
    return files | {"plant.bind": "Include 1.part", f"{depth}.part": ""}


def defaults(length):
    roles = (f"Expression use a{n} = a{n + 1}\n" for n in range(length))
    return own("".join(roles) + f"Expression use a{length} = 1")


def chain(numbers):
    """Binding n uses the method of binding n + 1."""
    blocks = [f"new = f{n}\nold = f{n + 1}" for n in numbers]
    ends = f"old = f{max(numbers) + 1}"
    return pattern(
        "SingleMethod use old\nSingleMethod implement new",
        "def {{ new }}(self):\n    return self.{{ old }}()\n",
    ) | bound(*(each.replace(ends, "old = level") for each in blocks))


def settings(text):
    return {"pyproject.toml": f"[tool.psigene]\n{text}"}


def scenario(text):
    return {"plant.toml": f'model = "generated.plant"\nuntil = "1 s"\n{text}'}


# Functions, so that only the case that runs takes up memory.
REFUSED = {
    "size": (lambda: {"plant.bind": "\n#" * 1_000_001}, "larger than 2 MB"),
    "line": (lambda: expression("1" * HUGE), "longer than 10,000"),
    "quotes": (lambda: expression('\\"' * (HUGE // 2)), "longer than 10,000"),
    "escapes": (lambda: bound(*["e = " + '\\"' * 4900] * 40), "no pattern `P`"),
    "nesting": (lambda: expression("-" * 900 + "self.level"), "nested too deeply"),
    "brackets": (lambda: expression("(" * 999 + "1" + ")" * 999), "too many nested"),
    "includes": (lambda: includes(33), "over 32 deep"),
    "self-application": (lambda: own(apply("P") * 2), "more than 32 deep"),
    "doubling": (lambda: doubling(25), "more than 1,000 patterns"),
    "defaults": (lambda: defaults(33), "more than 32 roles"),
    "circle": (lambda: own("Expression use a = b\nExpression use b = a"), "a = b = a"),
    "chain": (lambda: chain(range(65)), "more than 64 bindings"),
    "mistakes": (lambda: bound(*[""] * 5000), "stopped after 100 mistakes"),
    "syntax": (lambda: {"plant.bind": "Classes a\n" * 20_000 + "?\n" * 5000}, "`?`"),
    "template": (lambda: own("", "#\n" * 20_001), "more than 20,000 lines"),
    "statements": (lambda: own("", "{%" * (HUGE // 2)), "tag name expected"),
    "comments": (lambda: own("", "{#" * (HUGE // 2)), "end of comment"),
    "braces": (lambda: own("", "{{" * (HUGE // 2)), "nests too deeply"),
    "long echo": (lambda: own("", "(" * HUGE), "invalid Python"),
    "tool": (lambda: {"pyproject.toml": "tool = 1"}, "must be a table"),
    "capitals": (lambda: {"pyproject.toml": "[tool.PSiGene]"}, "[tool.psigene]"),
    "wildcard": (lambda: settings('bindings = ["**a"]'), "not in the project"),
    "dot": (lambda: settings('bindings = ["."]'), "not in the project"),
    "long path": (lambda: settings(f'paths = ["{"a" * 5000}"]'), "not in the project"),
    "null": (lambda: settings('output = "\\u0000"'), "a folder's name"),
    "toml nesting": (lambda: scenario("x = " + "[" * 5000), "nests too deeply"),
    "digits": (lambda: scenario("seed = " + "9" * 5000), "too long"),
    "float": (lambda: scenario("[Tank.a]\nlevel = " + "9" * 400), "too large"),
    "duration": (
        lambda: scenario(f'[Tank.a]\ninterval = "{"1" * HUGE}"'),
        "not a duration",
    ),
    "no literal": (
        lambda: own("Attribute implement preset heat: float = 20,5 K"),
        "20,5 K",
    ),
}
ACCEPTED = {
    "nesting": lambda: expression("-" * 190 + "self.level"),
    "tuple": lambda: expression("1," * 4900),
    "includes": lambda: includes(32),
    "doubling": lambda: doubling(8),
    "defaults": lambda: defaults(32),
    "chain": lambda: chain(range(64)),
    "chain in order": lambda: chain(range(300, 0, -1)),
}


def attempt(plant, files):
    for name, text in files.items():
        plant.write(name, text)
    command = ["run", "plant.toml"] if "plant.toml" in files else ["generate"]
    return plant.psigene(*command)


@pytest.mark.parametrize("case", REFUSED)
def test_refused(plant, case):
    files, cause = REFUSED[case]
    outcome = attempt(plant, files())
    assert outcome.status == 1
    assert cause in outcome.err
    assert len(outcome.err) < 30_000


@pytest.mark.parametrize("case", ACCEPTED)
def test_accepted(plant, case):
    assert attempt(plant, ACCEPTED[case]()) == (0, "wrote generated/plant.py\n", "")


def test_the_range_of_time():
    with pytest.raises(ValueError, match="below 1e18"):
        Simulation().run(until=1e18)
    with pytest.raises(ValueError, match="at least a nanosecond"):
        Simulation().every(1e-10, print)


def test_a_computation_too_long_to_compile_runs_in_python(plant):
    pytest.importorskip("llvmlite")
    plant.write("tanks.py", plant.read("tanks.py") + "        self.level += 1\n" * 5001)
    outcome = plant.psigene("explain", "plant.toml")
    assert "too long to compile" in outcome.out
