"""The source of random models. Each is a class with a random `step`, and acts to do to it."""

import random
import re

# In a form, F stands for a float, I for an int, N for any number, B for a test,
# E for a member of an enum, T for a text, and S for a sequence of numbers.
FORMS = {
    "F": """
        F + N; N - F; F * N; N / (N or 3); F % (N or 2); F // (N or 2); -F; float(N)
        abs(F); math.sin(N); math.sqrt(abs(N)); abs(F) ** 0.5; math.atan2(N, N)
        math.copysign(N, N); round(F, 2); math.exp(-abs(F)); np.float64(N); scaled(F)
        np.interp(N, s.xs, s.ys); np.interp(N, (0, 1.5, 4), (N, 2, 0.5), left=N)
        np.clip(F, -1, N); np.clip(N, 0.5, None); shifted(F); s.curve(F); s.ys[I % 3 - 1]
        np.sqrt(N); np.abs(F); np.maximum(F, N); np.minimum(N, F)
        s.part.size * F; GAINS.get(T, F); s.doubled; math.log(abs(F) + 1, 3)
    """,
    "I": """
        I + I; I - B; I * I; I // (I or 2); I % (I or -3); ~I; I & I; I ^ B; I << 2
        I >> 1; round(N); int(N); math.floor(N); math.ceil(N); math.trunc(N); len(S)
        I ** 2; s.level + I; -s.level; np.int64(I); np.clip(I, -2, I); s.counts[I % 3]
        np.abs(I); np.maximum(I, I); np.minimum(I, B)
        RANKS[s.mode]; s.flags.value; bisect.bisect(s.xs, N); sum(N > e for e in S)
    """,
    "N": """
        N + N; N - N; N * N; N // (N or 2); N % (N or -2); -N; abs(N); N ** 2; N / N
        2 ** (I % 5 - 2); min(N, N); max(N, N, N); N and N; N or N; N if B else N
        s.bump(N); limited(N, N); sum(e.m * N for e in s.peers if B); sum(S); sum(S, N)
        (N, N)[I % 2]; s.o or N; max(S, default=N); min(S, key=abs, default=0)
        max(N, N, key=lambda e: -e); min(s.peers, key=lambda e: e.x).m; divmod(N, 3)[1]
        s.peer.m if s.peer else N; getattr(s, "late", N); s.part.worth(); type(s).RATE
        sum(a * b for a, b in zip(S, s.ys)); s.__class__.RATE; s.part(N)
    """,
    "B": """
        N < N; N >= N; N == N; N != N; N < N <= N; not N; B and B; B or B; s.o is None
        N in (0, 1.0); N not in {2, -1, 0.5}; I in PRIMES; N in S; T in WORDS; T == T
        any(e.x > N for e in s.peers); all(S); s.peer is s; isinstance(N, int); E is E
        E == E; E in (Mode.FAILED, Word.ON); not E; s.level > N; s.word == T; not T
        s.token is NOTHING; s.token is not UNSET; type(N) is float; hasattr(s, "late")
        isinstance(s.peer, Heir); math.isnan(N); bool(s.flags)
    """,
    "E": "E if B else E; E or E",
    "T": "T if B else T; T or T; s.mode.name; s.word.value",
    "S": """
        (N, N, N); [N, s.level]; [e.m for e in s.peers]; [e * N for e in S if B]; list(S)
        [a - b for a in S for b in S]; tuple(S); range(I % 4); [i + e for i, e in enumerate(S)]
    """,
}
LEAVES = {
    "F": "s.x; s.x; dt; GAIN; 0.0; -0.0; 0.1; -1.5; 2.5",
    "I": "s.n; s.n; s.calls; 0; 1; -1; 3; -5",
    "N": "s.m; s.m; p; q; s.x; s.n; s.RATE; 0; True; -0.0",
    "B": "s.on; s.on; True; False",
    "E": "s.mode; s.level; s.word; Mode.ALIAS; Mode.é; Mode.mro_; Level.NONE; Word.ON",
    "T": 's.label; s.label; "on"; ""; "naïve"',
    "S": "s.weights; s.ys; s.counts; TABLE",
}
STATEMENTS = """
    s.x = F; s.x = F; s.n = I % 1000; s.m = N; s.m += N; s.on = B; p = N; q -= N
    p, q = N, p; s.o = N if B else None; if s.peer: s.peer.m = N; if B: return
    s.interval = 0.5 if B else 1; s.label = T; s.late = N; s.part.size = F
    s.mode = Mode.FAILED if B else Mode.é; s.level = Level.HIGH if B else Level.NONE
    s.token = NOTHING if B else UNSET; s.peer = s.peers[I % 2] if B else None
    if (p := N) > q: s.m = p; s.doubled = F; s.größe += F; s.big, s.o = s.big, N
    s.weights, s.spare = s.spare, s.weights; s.flags = Flags.A if B else Flags.BOTH
"""
BLOCKS = [
    "if B:\n    ...",
    "if B:\n    ...\nelse:\n    ...",
    "for q in range(I % 4):\n    ~~~",
    "for p in S:\n    ~~~\nelse:\n    ...",
    "turn = 0\nwhile (turn := turn + 1) < 3 and B:\n    ~~~\nelse:\n    q = N",
    "kept = [e + N for e in S]\n...\nq = sum(kept) + len(kept)",
    "try:\n    p = 1 / (s.n + N)\nexcept ZeroDivisionError:\n    ...\nfinally:\n    q = N",
    "match s.mode:\n    case Mode.FAILED | Mode.é if B:\n        ...\n    case _:\n        p = N",
]

# Python does these to an object `s`, in a callback or in a rare branch of a `step`.
MILD_ACTS = """
    note(s, type(s).__name__, state(s)); note(s, state(s.peers[0])); note(s, s.big + s.n)
    note(s, object.__getattribute__(s, "x")); object.__setattr__(s, "x", s.x * 0.5)
    vars(s)["last"] = s.last; s.part.resize(1.25); s.held["größe"] = 0.75
    note(s, dict(s.held).get("größe")); s.__dict__ = dict(vars(s)); nap(s, Kind)
    note(s, sorted(getattr(s, "model_fields_set", ()))); forget_set_fields(s)
    rebind("GAIN", GAIN + 0.25); Kind.RATE += 1; set_shift(float(s.calls)); s.big *= -3
    s.weights.append(0.5); s.spare.reverse(); s.weights[0] = 7; GAINS["on"] += 1.0
    PRIMES.symmetric_difference_update({1, 3}); s.ys.base[:] += 0.5; s.counts[1] += 1
    s.xs.sort(); s.peers.reverse(); s.interval = 1.5 - s.interval; 1 / 0
    sim(s).stop(); sim(s).after(0, partial(nudge, s), priority=1); replace(s)
    sim(s).after(0.25, partial(nudge, s)); note(s, state(copy.copy(s)))
    note(s, state(find(sim(s).fork(), s))); s.curve.__defaults__ = (float(s.calls),)
"""

# Each of these may need another program, so they are all done at about the same time.
DRASTIC_ACTS = """
    del s.x; del s.late; s.m = 2**62 + 1; s.n = 2**70; s.m = np.int64(2**60 + 1)
    s.x = np.float32(0.1); s.m = "text"; s.RATE = 0.5; sim(s).remove(s)
    s.part.__dict__ = vars(s.peers[0].part); sim(s).periodic.suspend(s, None)
    s.__dict__ = vars(s.peers[0]); vars(s).update(vars(s.peers[0]))
    s.__class__, s.peers[0].__class__ = type(s.peers[0]), type(s)
    Kind.bump = lambda s, value: -value; vars(s)["bump"] = abs; rebind("limited", max)
    scaled.__defaults__ = (-3,); scaled.__kwdefaults__["plus"] = 0.5; rebind("abs", float)
    shifted.__code__ = make_shift(0.0)[2].__code__; s.curve.__code__ = other_curve.__code__
    s.weights = np.arange(3.0)[::-1]; s.ys = s.ys.astype(np.float32); s.part = None
    override(s, "x", 0.25); override(s, "m", s.m); release(s, "größe")
    Kind.on_change = lambda s, old, new: setattr(s, "changes", -1)
"""

PLANTED = "  # This is meant for Python."

MAKES = {
    "plain": ("", "", ""),
    "class-level defaults": ("", "", "x, n, on, late = 0.5, 2, False, 1"),
    "slots": ("", "", '__slots__ = ("x", "m", "peer", "late", "__dict__")'),
    "dataclass": ("@dataclasses.dataclass(eq=False)", "", "x: float = 0.5"),
    "attrs": ("@attrs.define(eq=False, slots=False)", "", "x: float = 0.5"),
    "pydantic": ("", "(Fields)", ""),
}
MODEL = """
{decorator}
class Kind{bases}:
    {members}
    RATE: typing.ClassVar = 2

    @property
    def doubled(s):
        return 2 * s.x

    @doubled.setter
    def doubled(s, value):
        s.x = value / 2

    def bump(s, value):
        s.changes += 1
        return value

    def on_change(s, old, new):
        s.changes += 1 if new > old else 100

    def step(s, dt):
        s.calls += 1
        s.compiled_calls += select(True, 1, 1) or 0
        p, q = s.m, s.n
        try:
{body}
            s.last = p - q
        except Exception as error:
            s.errors += 1
            note(s, error)
            if s.calls % 16 == 5:
                raise

    def mild_act(s):
        {mild}

    def drastic_act(s):
        {drastic}

class Heir(Kind):
    {heir}
"""


def choose(rng, options):
    return rng.choice(re.split(r"\s*[;\n]\s*", options.strip()))


def fill(rng, form, depth):
    return re.sub(
        r"\b[FINBETS]\b", lambda kind: f"({expression(rng, kind[0], depth)})", form
    )


def expression(rng, kind, depth):
    if depth == 0 or rng.random() < 0.35:
        return choose(rng, LEAVES[kind])
    kind = rng.choice("NNNFFIB") if kind == "N" else kind
    return fill(rng, choose(rng, FORMS[kind]), depth - 1)


def statement(rng, in_loop=False):
    jumps = "if B: break; if B: continue; " * 4 * in_loop
    return fill(rng, choose(rng, jumps + STATEMENTS.strip()), rng.choice([1, 2, 2]))


def block(rng):
    """`...` stands for a statement, and `~~~` for one that may leave its loop."""
    text = fill(rng, rng.choice(BLOCKS), 1)
    return re.sub(r"\.\.\.|~~~", lambda gap: statement(rng, gap[0] == "~~~"), text)


def source_of(seed):
    """The classes `Kind<seed>` and `Heir<seed>`."""
    rng = random.Random(seed)
    decorator, bases, members = MAKES[make := rng.choice(list(MAKES))]
    parts = [statement(rng), block(rng) if rng.random() < 0.6 else statement(rng)]
    if rng.random() < 0.5:
        turn = rng.randrange(13)
        parts.append(
            f"if s.calls % 13 == {turn}:\n    {choose(rng, MILD_ACTS)}{PLANTED}"
        )
    rng.shuffle(parts)
    parts.append("if s.is_due:\n    s.is_due = False\n    call(s, 'drastic_act')")
    text = MODEL.format(
        decorator=decorator,
        bases=bases,
        members=members,
        body="\n".join(" " * 12 + line for line in "\n".join(parts).splitlines()),
        mild=choose(rng, MILD_ACTS),
        drastic=choose(rng, DRASTIC_ACTS),
        heir="__slots__ = ()" if make == "slots" else "pass",
    )
    return re.sub(r"\b(Kind|Heir)\b", rf"\g<1>{seed}", text)
