"""Models with random methods, data, links and timing run alike on both back ends."""

import math
import random

import pytest

CLASSES, OBJECTS, SECONDS = 4, 4, 8
FLOATS = [0.0, -0.0, 0.1, 0.5, -1.5, 2.5, 3.0, -7.25, 1e-7, 123.456]
INTS = [0, 1, -1, 2, 3, -5, 17]
NUMBERS = [*FLOATS, *INTS, True, False]
RARE = [math.inf, math.nan, 1e300, 2.0**53]

# In a form, F stands for a float, I for an int, N for any number and B for a test.
FORMS = {
    "F": "F + N|N - F|F * N|N / (N or 3)|F % (N or 2)|F // (N or 2)|-F|float(N)|abs(F)"
    "|math.sin(N)|math.sqrt(abs(N))|abs(F) ** 0.5|math.atan2(N, N)|math.copysign(N, N)",
    "I": "I + I|I - B|I * I|I // (I or 2)|I % (I or -3)|~I|I & I|I ^ B|I << 2|I >> 1"
    "|round(N)|int(N)|math.floor(N)|math.ceil(N)|len(s.peers)|+B|I ** 2",
    "N": "N + N|N - N|N * N|N // (N or 2)|N % (N or -2)|-N|abs(N)|N ** 2|2 ** (I % 5 - 2)"
    "|min(N, N)|max(N, N, N)|N and N|N or N|N if B else N|s.bump(N)|clip(N, N)"
    "|sum(e.m * N for e in s.peers if B)|sum((N, N, N))|(N, N)[I % 2]|s.o or N"
    "|max((e.m for e in s.peers), default=0)|s.peer.m if s.peer else N|N / (N + 1.5)",
    "B": "N < N|N >= N|N == N|N != N|N < N <= N|not N|B and B|B or B|s.o is None"
    "|N in (0, 1.0)|any(e.x > N for e in s.peers)|s.peer is s|isinstance(N, int)",
}
LEAVES = {
    "F": ["s.x", "dt", "s.x", *map(repr, FLOATS[:6])],
    "I": ["s.n", "s.n", "s.count", *map(repr, INTS)],
    "N": ["s.m", "s.m", "p", "q", "s.x", "s.n", "0", "True", "-0.0"],
    "B": ["s.on", "s.on", "True", "False"],
}
STATEMENTS = [
    *(
        "s.x = F",
        "s.n = I % 1000",
        "s.m = N",
        "s.m += N",
        "s.on = B",
        "p = N",
        "q -= N",
    ),
    *("p, q = N, p", "s.o = N if B else None", "if s.peer: s.peer.m = N"),
    *("if B: return", "s.interval = 0.5 if B else 1.0"),
]
BLOCKS = ["if B:", "for q in range(I % 4):", "for p in (N, N):"]
COMMON = """
import math

def clip(value, limit):
    for turn in range(2):
        if value > limit + turn:
            return limit
    return value

class Base:
    def bump(s, value):
        s.count += 1
        return value
"""


def fill(rng, form, depth):
    return "".join(
        (
            f"({expression(rng, letter, depth)})"
            if letter in FORMS and not word
            else letter
        )
        for letter, word in zip(form, [*map(str.isalpha, form[1:]), False], strict=True)
    )


def expression(rng, kind, depth):
    if depth == 0 or rng.random() < 0.25:
        return rng.choice(LEAVES[kind])
    kind = rng.choice("NNNFIB") if kind == "N" else kind
    return fill(rng, rng.choice(FORMS[kind].split("|")), depth - 1)


def statements(rng, count, depth, in_loop=False):
    for _ in range(count):
        if depth and rng.random() < 0.3:
            yield (header := fill(rng, rng.choice(BLOCKS), 1))
            inner = statements(rng, 2, depth - 1, in_loop or header.startswith("for"))
            yield from (f"    {line}" for line in inner)
        else:
            jumps = ["if B: break", "if B: continue"] * in_loop
            yield fill(rng, rng.choice(STATEMENTS + jumps), 2)


def source_for(seed):
    rng, lines = random.Random(seed), [COMMON]
    for number in range(CLASSES):
        body = ["p, q = s.m, s.n", *statements(rng, 4, 2), "s.last = p - q"]
        lines += [f"class Kind{number}(Base):", "    def step(s, dt):"]
        lines += (f"        {line}" for line in body)
    return "\n".join(lines)


def scenario_for(seed):
    def scenario(bench):
        rng, objects = random.Random(seed), []

        def shuffle():
            for at, obj in enumerate(objects):
                obj.x = rng.choice(RARE if rng.random() < 0.02 else FLOATS)
                obj.n, obj.on = rng.choice(INTS), rng.random() < 0.5
                # Each class has ints and floats from the start, so one kernel serves.
                obj.m = obj.last = rng.choice([INTS, FLOATS, NUMBERS, NUMBERS][at % 4])
                obj.o = rng.choice([INTS, FLOATS, [None], [None, *NUMBERS]][at % 4])

        def look():
            names = ("x", "n", "m", "o", "on", "last", "count", "interval")
            bench.note([[getattr(obj, name) for name in names] for obj in objects])
            shuffle()

        for order in range(CLASSES):
            priority = rng.randrange(1, 4)
            for _ in range(OBJECTS):
                obj = getattr(bench.model, f"Kind{order}")()
                obj.count, obj.interval = 0, rng.choice([0.25, 0.5, 1.0, 1.0])
                objects.append(bench.start(obj, order, priority=priority))
        for obj in objects:
            obj.peer = rng.choice([None, obj, *rng.sample(objects, 3)])
            obj.peers = rng.sample(objects, rng.randrange(4))
        shuffle()
        bench.sim.every(1, look)
        bench.run(SECONDS)

    return scenario


@pytest.mark.parametrize("seed", range(5))
def test_the_back_ends_agree(agree, seed):
    bench = agree(source_for(seed), scenario_for(seed))
    assert bench.compiled_calls > CLASSES * OBJECTS * SECONDS / 2
