"""How the roles of a user's own pattern are filled, and what its template can do."""

import textwrap

import pytest
from psigene import Simulation

HOUSE = """
from __future__ import annotations
from dataclasses import dataclass, field
import math

LIMIT = 20

@dataclass
class Wall:
    area: float = 2.0
    def loss(self, scale: float = 1.0) -> float: return self.area * scale

@dataclass
class Room:
    amount: float = 10.0
    walls: list[Wall] = field(default_factory=list)
    door: Wall | None = None
    log: list = field(default_factory=list)
    def warm(self) -> str: return "warm"
    def cold(self) -> str: return "cold"
"""


def pattern(folder, name, roles, template):
    roles = roles.replace("; ", "\n")
    folder.write(f"patterns/{name}.pedit", f"Pattern {name} Category own\n{roles}\nEnd")
    folder.write(f"templates/{name}.py.j2", template)


def bind(header, lines):
    return f"Bind {header}\n" + lines.replace("; ", "\n") + "\nEnd\n"


def getter(folder, roles, code):
    """The pattern Get, whose method `get` returns `code`."""
    roles = f"ObjectType use target; SingleMethod implement preset get; {roles}"
    pattern(folder, "Get", roles, "def {{ get }}(self):\n    return " + code)


def get(folder, lines="", **values):
    return folder.load(HOUSE, bind("Get", f"target = Room; {lines}")).Room(**values)


@pytest.fixture
def decay(folder):
    roles = """ObjectType use target; Attribute use amount
        Expression implement rate; SingleMethod implement step"""
    code = "def {{ step }}(self) -> None:\n    self.{{ amount }} *= 1 - {{ rate }}"
    pattern(folder, "Decay", roles, code)
    return bind("Decay", "target = Room; rate = 0.1 + 0.1; step = fade")


def test_a_role_may_be_bound_to_what_a_later_binding_implements(folder, decay, sim):
    clock = bind("ContinuousComputation", "target = Room; compute = fade")
    room = sim.add(folder.load(HOUSE, clock + decay).Room())
    sim.run(until=30)
    assert room.amount == pytest.approx(8)


def test_a_role_that_is_written_takes_no_literal(folder, decay):
    refusal = folder.refusal(HOUSE, decay.replace("End", "amount = 3\nEnd"))
    assert "cannot be a literal" in refusal


def test_two_bindings_of_one_member_show_both_places(folder, decay):
    refusal = folder.refusal(HOUSE, decay * 2)
    assert "app.bind:10:8: error: Room.fade is implemented twice" in refusal
    assert "app.bind:5:8: note" in refusal


@pytest.mark.parametrize(
    ("role", "code", "value", "expected"),
    [
        ("Attribute use it", "self.{{ it }}", "0.3", 0.3),
        ("Attribute use it", "self.{{ it }}", "-1", -1),
        ("Attribute use it", "self.{{ it }}", "None", None),
        ("Attribute use it", "self.{{ it }}", "[1, 2]", [1, 2]),
        ("Attribute use it", "self.{{ it }}", "1, 2", (1, 2)),
        ("Attribute use it", "self.{{ it }}", "2 min", 120),
        ("Attribute use it", "self.{{ it }}", r'"a\"{{ b }}\\ # c"', 'a"{{ b }}\\ # c'),
        ("Attribute use it", "self.{{ it }}", "door.area", 5),
        ("SingleMethod use it", "self.{{ it }}()", "amount", 10),
        ("SingleMethod use it", "self.{{ it }}()", "door.loss", 5),
        ("SingleMethod use it", "self.{{ it }}()", "0.5", 0.5),
        ("Expression implement it", "2 * {{ it }}", "LIMIT + math.floor(1.5)", 42),
        ("Expression implement it", "{{ it }}.real", "1 + 2", 3),
        ("Expression implement it", "{{ it }} ** 2", "-3", 9),
        ("Expression implement it", "[{{ it }}]", "1, 2", [(1, 2)]),
        ("Expression implement it", "[{{ it }} for _ in 'a']", "1 if 0 else 2", [2]),
        ("Expression implement it", "{{ it }}", "f'{LIMIT}{{x}}'", "20{x}"),
        ("Expression implement it", "{{ it }}", "'é' * LIMIT", "é" * 20),
        ("Expression implement it", "{{ it }}", "Wall(3).area", 3),
        (
            "Expression implement it: text",
            "{{ it }}",
            r"""a "b' \n {c}""",
            "a \"b' \\n {c}",
        ),
        ("Expression implement it", "{{ it | literal }}", r"'\n' + 'b'", r"'\n' + 'b'"),
    ],
)
def test_what_a_read_role_takes(folder, role, code, value, expected):
    getter(folder, role, code)
    app = folder.load(HOUSE, bind("Get", f"target = Room; it = {value}"))
    assert app.Room(door=app.Wall(5)).get() == expected


def test_a_path_through_an_unset_relation_says_so(folder):
    getter(folder, "Attribute use it", "self.{{ it }}")
    with pytest.raises(AssertionError, match=r"Room\.door is not set"):
        get(folder, "it = door.area").get()


def test_a_role_with_a_default_captures_nothing(folder):
    getter(folder, "Attribute use amount = 3", "self.{{ amount }}")
    assert "write `amount = amount`" in folder.refusal(
        HOUSE, bind("Get", "target = Room")
    )
    room = folder.load(HOUSE, bind("Get as my", "target = Room")).Room()
    assert (room.my_get(), room.amount) == (3, 10)


def test_a_preset_is_the_users_member_or_else_is_created(folder):
    roles = "Attribute use preset amount; Attribute use preset setPoint: float"
    getter(folder, roles, "self.{{ amount }}, self.{{ setPoint }}")
    assert get(folder, set_point=2).get() == (10, 2)


def test_an_unbound_optional_role_leaves_no_trace(folder):
    code = "1{% if bonus %} + self.{{ bonus }}{% endif %}\n"
    getter(folder, "Attribute use optional bonus", code)
    assert get(folder).get() == 1
    assert "bonus" not in folder.read("generated/app.py")
    assert get(folder, "bonus = amount").get() == 11


def test_a_table(folder):
    code = "[{% for r in rows %}({{ r.start }}, {{ r.value }}, {{ r.note or 0 }}),{% endfor %}]"
    getter(folder, "Table use rows(start: duration, value, note?: text)", code)
    rows = (
        "rows =; | start | value |; | 1 min | LIMIT + 1 | it's {x} |; | 2 h | 'a|b' |"
    )
    assert get(folder, rows).get() == [(60, 21, "it's {x}"), (7200, "a|b", 0)]


def test_several_classes_a_role_named_from_imports_and_module_code(folder):
    roles = """ObjectType use from; ObjectType use to; SingleRelation use link: to
        SingleMethod implement ask; SingleMethod implement answer at to
        SingleMethod use optional remoteOperation at to"""
    template = """
        from statistics import fmean
        {% module %}
        {{ binding.constant("half") }} = 0.5
        {% endmodule %}
        def {{ ask }}(self):
            return "{{ from }}", self.{{ link }}.{{ answer }}()
        {% at to %}
        def {{ answer }}(self):
            return fmean([self.{{ remoteOperation }}(), {{ binding.constant("half") }}])
        {% endat %}
    """
    pattern(folder, "Ask", roles, template)
    lines = "from = Room; to = Wall; link = door; ask = ask; answer = reply"
    app = folder.load(HOUSE, bind("Ask", f"{lines}; remoteOperation = loss"))
    assert app.Room(door=app.Wall()).ask() == ("Room", 1.25)


def test_bindings_add_to_a_shared_method_in_their_order(folder):
    roles = """ObjectType use target; Expression implement what
        SingleMethod implement preset shared note"""
    code = "def {{ note }}(self):\n    self.log.append({{ what }})"
    pattern(folder, "Note", roles, code)
    notes = [bind("Note", f"target = Room; what = {n}") for n in (2, 1)]
    room = folder.load(HOUSE, "".join(notes)).Room()
    room.note()
    assert room.log == [2, 1]


@pytest.mark.parametrize(
    ("block", "call"),
    [
        (
            (
                "Apply ContinuousComputation; target = target; compute = grow; "
                "interval = every; End"
            ),
            "",
        ),
        (
            "",
            (
                "{% do apply('ContinuousComputation', target=target, compute=grow,"
                " interval=every) %}"
            ),
        ),
    ],
)
def test_a_pattern_applies_another(folder, block, call, sim):
    roles = f"""ObjectType use target; SingleMethod implement preset grow
        Attribute use preset every: period = 5 s; {block}"""
    pattern(folder, "Grow", roles, call + "\ndef {{ grow }}(self): self.amount += 1")
    app = folder.load(HOUSE, bind("Grow", "target = Room"))
    rooms = sim.add(app.Room()), sim.add(app.Room(every=2))
    sim.run(until=10)
    assert [room.amount for room in rooms] == [12, 15]


PLAIN_TEMPLATES = {
    "VariableValue": "{{ variable }}: float = 1.5",
    "MethodAlias": "def {{ alias }}(self):\n    return self.{{ realName }}()",
    "MethodBranch": """
        def {{ branch }}(self{% if parameter %}, {{ parameter }}{% endif %}):
            if {{ condition }}:
                return self.{{ methodOnTrue }}()
            {% if methodOnFalse %}
            return self.{{ methodOnFalse }}()
            {% endif %}
    """,
    "FollowRelationAndSum": """
        def {{ operation }}(self):
            total = 0
            {% for each in relation %}
            for other in {{ each.each if each.many else "[" ~ each.read ~ "]" }}:
                total += other.{{ remoteOperation }}({{ parameter }})
            {% endfor %}
            return total
    """,
    "ContinuousComputation": """
        def {{ init }}(self):
            self.{{ interval }} = self.{{ interval }} or 30
            self.{{ establish }}()

        def {{ establish }}(self):
            sim = psigene.simulation_of(self)
            sim.every(self.{{ interval }}, self.{{ compute }}, {{ priority }})
    """,
}


def test_the_published_samples_work_with_plain_templates(folder, shared):
    for name, template in PLAIN_TEMPLATES.items():
        sample = (shared / "pedit" / f"{name}.pedit").read_text("utf-8")
        folder.write(f"patterns/{name}.pedit", sample)
        folder.write(f"templates/{name}.py.j2", template)
    blocks = {
        "VariableValue": "variable = gain",
        "MethodAlias": "alias = heat; realName = warm",
        "MethodBranch": "branch = feel; parameter = t; condition = t > LIMIT; "
        "methodOnTrue = heat; methodOnFalse = cold",
        "FollowRelationAndSum": "relation = walls, door; operation = losses; "
        "remoteOperation = loss; parameter = self.gain",
        "ContinuousComputation": "activeObject = door; event = door; compute = warm; "
        "priority = 3",
    }
    app = folder.load(
        HOUSE, "".join(bind(n, f"target = Room; {b}") for n, b in blocks.items())
    )
    room = Simulation().add(app.Room(walls=[app.Wall(1)], door=app.Wall(3)))
    assert (room.feel(21), room.feel(19)) == ("warm", "cold")
    assert (room.losses(), room.interval) == (6, 30)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("return self.{{ amuont }}", "did you mean `amount`?"),
        ("return self.{{ amount }} +", "invalid Python"),
        ("return amount", "write `{{ amount }}`"),
        ("return sqrt(2)", "import it"),
        ("return {{ amount.colour }}", "no `colour`"),
        ("return {{ extra.type }}", "optional and unbound"),
        ("return self.{{ extra }}", "`extra`"),
        ("return {{ amount | shout }}", "shout"),
        ("return {{ 1 / 0 }}", "ZeroDivisionError"),
        ("return {{ amount", "not closed"),
        ("{% if amount %}", "endif"),
        ("{% include 'nothing.j2' %}", "no template `nothing.j2`"),
        ("{% at amount %}x = 1{% endat %}", "ObjectType"),
        ("pass{{ apply('Nothing') }}", "Nothing"),
        ("pass{{ apply('Get', targt=target) }}", "did you mean `target`?"),
    ],
)
def test_a_mistake_in_a_template_is_told_at_its_line(folder, line, words):
    roles = "Attribute use amount; Attribute use optional extra"
    getter(folder, roles, "")
    template = """\
        {# two
           lines #}
        def {{ get }}(self):
            LINE"""
    folder.write("templates/Get.py.j2", textwrap.dedent(template).replace("LINE", line))
    refusal = folder.refusal(HOUSE, bind("Get", "target = Room"))
    assert "templates/Get.py.j2:4:" in refusal
    assert words in refusal


def test_a_template_has_a_phrase_parsed_by_a_function_of_the_project(folder):
    folder.write("sizes.py", "def parse(text):\n    return ['S', 'M'].index(text)")
    code = '{{ size | parsed("sizes.parse") if size.is_literal else size.paths }}'
    getter(folder, "Expression implement size: phrase", code)
    for size, result in ("M", 1), (
        "self.door.area + self.amount",
        ["door.area", "amount"],
    ):
        app = folder.load(HOUSE, bind("Get", f"target = Room; size = {size}"))
        assert app.Room().get() == result
    refusal = folder.refusal(HOUSE, bind("Get", "target = Room; size = XL"))
    assert "app.bind:4:8: error: " in refusal
