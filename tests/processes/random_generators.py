"""Seeded random generator functions, which note all that they do in `log`."""

import random
from textwrap import indent

PRELUDE = """
class Boom(Exception):
    pass

class Guard:
    def __init__(self, log, name, swallows):
        self.log, self.name, self.swallows = log, name, swallows

    def __enter__(self):
        self.log.append(("enter", self.name))
        return self.name

    def __exit__(self, kind, error, traceback):
        self.log.append(("exit", self.name, kind and kind.__name__))
        return self.swallows and kind is Boom

def note(log, *values, **named):
    log.append((values, named))
    return len(log) % 3
"""
VARIABLES = "a", "b", "c", "d"


class Writer:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.callees = []
        self.may_yield = True

    def module(self):
        text = PRELUDE
        for name in "inner", "outer", "main":
            # `d` starts without a value, so some reads of it must fail.
            start = "c, cell = 2, [0, 1]\nyield -1\n"
            body = start + self.block(3 if name == "main" else 2, False) + "return a, b"
            text += f"\ndef {name}(log, a, b=1):\n{indent(body, '    ')}\n"
            text += "    d = None\n"
            self.callees.append(name)
        return text

    def pick(self, *choices):
        return self.random.choice(choices)

    def value(self, depth=2):
        if depth == 0 or self.random.random() < 0.3:
            rare = ["d"] * (self.random.random() < 0.2)
            return self.pick("a", "b", "c", "0", "1", "2", "note(log)", *rare)
        forms = [
            *("({} + {}) % 5", "({} and {})", "({} or {} or {})", "({} if {} else {})"),
            *("note(log, {}, {})", "note(log, *cell, {}, key={})", "({} < {})"),
            *("cell[{} % 2]", "(c := {})", "len(f'{{cell}}{{{}!r:>3}}')", "(not {})"),
            *("note(log, {{{}: {}}}, [{}])", "sum([x + 1 for x in ({}, 1)])"),
            *("len(cell[{}:{}])", "max(cell, key=lambda x: x * a)"),
        ]
        if self.may_yield:
            forms += ["(yield {})"] * 8
        form = self.random.choice(forms)
        parts = [self.value(depth - 1) for _ in range(3)]
        # Python allows no assignment in what a comprehension goes through.
        if (" for " in form and ":=" in parts[0]) or ("f'" in form and "'" in parts[0]):
            return parts[0]
        return form.format(*parts)

    def block(self, depth, in_loop):
        count = self.random.randint(1, 3)
        return "".join(self.statement(depth, in_loop) + "\n" for _ in range(count))

    def statement(self, depth, in_loop):
        if depth and self.random.random() < 0.55:
            return self.compound(depth, in_loop).rstrip()
        name, value = self.pick(*VARIABLES), self.value()
        forms = [f"{name} = {value}", f"{name} += {value}", f"note(log, {value})"]
        forms += [f"cell[note(log) % 2] += {value}", f"log.append({value})"]
        forms += [f"if {value}: {self.pick('raise Boom', 'return c, c', 'del d')}"]
        if in_loop:
            forms += [f"if {value}: break", f"if {value}: continue"] * 2
        if self.may_yield:
            forms += [f"yield {value}", f"{name} = yield {value}"] * 2
            forms += [
                f"b, c = yield from {each}(log, {value})" for each in self.callees
            ]
        return self.random.choice(forms)

    def compound(self, depth, in_loop):
        def clause(head, in_loop=in_loop, last=""):
            return f"{head}:\n{indent(self.block(depth - 1, in_loop) + last, '    ')}"

        def maybe(head, **options):
            return clause(head, **options) if self.random.random() < 0.5 else ""

        name = self.pick(*VARIABLES)
        match self.pick("if", "while", "for", "for", "try", "try", "with", "match"):
            case "if":
                return clause(f"if {self.value()}") + maybe("else")
            case "while":
                head = f"while note(log) + len(log) < 60 and {self.value()}"
                return clause(head, True) + maybe("else")
            case "for":
                return clause(f"for {self.items(name)}", True) + maybe("else")
            case "with":
                guard = f"Guard(log, {self.value(1)}, {self.pick(True, False)})"
                second = self.pick("", ", Guard(log, 9, False)")
                return clause(f"with {guard}{self.pick('', f' as {name}')}{second}")
            case "match":
                cases = clause("case 0") + clause(f"case {name} if b") + maybe("case _")
                return f"match {self.value()}:\n{indent(cases, '    ')}"
        text = clause("try")
        if is_caught := self.random.random() < 0.7:
            last = self.pick("", "raise\n", "log.append(error.args)\n")
            head = f"except Boom as error{depth}"
            text += clause(head, last=last.replace("error", f"error{depth}"))
            text += maybe("except UnboundLocalError") + maybe("else")
        if not is_caught or self.random.random() < 0.4:
            before, self.may_yield = self.may_yield, False
            text += clause("finally")
            self.may_yield = before
        return text

    def items(self, name):
        value = self.value(1)
        return self.pick(
            f"{name} in range({value} % 4)",
            f"{name} in range(3, {value}, -2)",
            f"{name} in cell",
            f"{name} in ({value}, 4)",
            f"{name} in reversed(cell)",
            f"a, {name} in enumerate(cell, start={value})",
            f"a, {name} in zip(range(3), cell, strict={self.pick(True, False)})",
            f"a, (b, {name}) in enumerate(zip(cell, {{5: 0, 6: 0, 7: 0}}))",
        )
