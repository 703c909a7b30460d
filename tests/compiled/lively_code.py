"""The source of lively models, whose objects, lists, timers and processes come and go."""

import random
import re
import textwrap

from random_code import choose

# In a form, F stands for a float, I for an int, B for a test, T for a text, L for a list of
# floats, K for a list of ints, Q for a deque, O for a thing, A for an actor, R for a random
# generator, C for a callback, D for a delay, P for a priority and W for a wait.
FORMS = {
    "F": """
        F + I; F * 0.5; F - F; F if B else F; sum(L); max(L, default=F); O.size; R.random()
        R.uniform(F, 3); R.gauss(0, 1); R.expovariate(2); R.triangular(); h.record.size
        O.worth(by=I); passed_on(O.worth, plus=F); (lambda e: e + s.x)(F); sum(O.marks)
        getattr(O, "extra", 0.5); sum(e.size for e in h.things); sum(e[1] for e in h.pairs)
        s.xs.pop() if s.xs else F; h.ys.pop(0) if h.ys else F; sum(sum(e) for e in h.rows)
        s.thing.link.size if s.thing.link is not None else F; h.tank.level; sim(h).now
        heapq.heappop(h.heap)[0] if h.heap else F; R.choice(L + [F]); h.desk.mean_wait
    """,
    "I": """
        I + I; I * I % 101; len(L); len(Q); sum(K) % 50; K.count(I); R.randrange(7); O.depth()
        R.randint(-2, 4); R.getrandbits(5); halvings(I); h.table.get(T, I); len(h.table)
        h.table.pop(T, I); h.table.setdefault(T, I); sum(h.table.values()) % 50; sum(Q) % 9
        h.queue.popleft() if h.queue else I; h.recent.pop() if h.recent else I; int(F) % 11
        (I * 0x1E3779B97F4A7C15 & 2**40 - 1) >> 36; len(h.young); h.desk.queue_length
        psigene.count_of(sim(h), Young); h.record.count; sum(len(e) for e in h.rows)
    """,
    "B": """
        F < F; I % 2 == 0; I % 3 == 0; not B; B and B; B or B; I in K; I in Q; T in h.table
        O is O; isinstance(O, Plain); O in h.things; A in sim(h); (I, F) < (I, F); bool(L)
        R.random() < 0.5; hasattr(O, "extra"); h.state == "on"; (I, 0.5) in h.pairs
    """,
    "T": "T if B else T",
    "L": """
        [F, F]; [e + F for e in L]; list(L); L[1:]; L[:I]; L[:5] + L[-5:]; [F] * (I % 3); sorted(L)
        sorted(L, key=abs, reverse=B); L.copy(); L if B else L; O.marks; L or L; []
        h.rows[-1] if h.rows else L; [e.size for e in h.things if B]; list(reversed(L))
    """,
    "K": """
        [I, I, I]; list(Q); sorted(K); [e for e in K if e != I]; R.sample(range(9), 3)
        R.choices([1, 2, 3], [1, 0.5, 2], k=2); list(h.table.values()); list(range(I % 5))
    """,
    "Q": "deque(K); deque(K, maxlen=2); Q if B else Q",
    "O": """
        Plain(F); Plain(F, O); Slotted(F); Slotted(link=O, size=F); Data(F); Data(F, O, L)
        O if B else O; h.things[I % len(h.things)] if h.things else O; O.link or O
        max(h.things, key=lambda e: e.size, default=O)
    """,
    "A": "h.young[I % len(h.young)] if h.young else s",
    "C": """
        partial(A.nudge, F); partial(s.nudge, by=F); lambda: s.nudge(); A.tick
        lambda by=F: h.nudge(by); partial(passed_on, s.nudge, F)
    """,
    "D": "I % 4 / 4; R.random(); D if B else D",
    "W": """
        first_of(D, h.signal); all_of(D, D); first_of(h.shelf.get(), D); spawn(h.errand, I)
        first_of(D, lambda: h.n % 3 == 0); first_of(psigene.receive("flip"), 1.5)
        h.shelf.put(O, patience=D); h.shelf.get(lambda e: e.size > 1, patience=D)
        h.tank.put(I % 4, patience=1); h.tank.get(1.5, I, D); first_of(spawn(h.errand, I), D)
    """,
}
LEAVES = {
    "F": "s.x; s.x; h.x; v; 0.25; 3.5; -1.5",
    "I": "s.n; h.n; h.calls; h.trace % 13; 0; 1; 2; -1",
    "B": "h.calls % 2 == 0; h.trace % 3 == 0; s.n > 40; True",
    "T": '"a"; "b"; "c"; h.state',
    "L": "s.xs; s.xs; h.ys; h.xs; own",
    "K": "h.ks",
    "Q": "h.queue; h.recent",
    "O": "s.thing; h.thing",
    "A": "s; h",
    "R": "h.twister; random_of(h); random_of(h, 'other'); random",
    "C": "s.nudge; s.tick; h.tick; s.later",
    "D": "0; 0.25; 0.5; 1; 1.75",
    "P": "5; 5; 1; 3; 9; 10",
    "W": "0; 0.25; 0.5; 1",
}
CHANGES = """
    s.x = F % 64; s.n = I % 97; v = F; h.mix(I); h.mix(int(F * 16)); own = L; s.xs = L; h.ys = L
    L.append(F); L.append(F); L.insert(I, F); L.extend(L[:3]); L.reverse(); L.sort(); L.clear()
    s.xs += [F]; s.xs, h.ys = h.ys, s.xs; if s.xs: s.xs[I % len(s.xs)] = F; h.ks = K
    if h.ys: del h.ys[I % len(h.ys)]; K.append(I); if 1 in h.ks: h.ks.remove(1); R.shuffle(K)
    K.sort(key=lambda e: e % 3); Q.append(I); Q.appendleft(I); Q.rotate(I); Q.extend(K[:3])
    h.queue = deque(K); h.table[T] = I; h.table = {T: I, "d": 2}; if B: h.table.clear()
    if "b" in h.table: del h.table["b"]; h.rows.append(L); if h.rows: h.ys = h.rows.pop(0)
    h.pairs.append((I, F)); h.pairs.sort(); heapq.heappush(h.heap, (F, I)); s.thing = O
    h.things.append(O); if h.things: s.thing = h.things.pop(); O.size = F % 8; O.extra = F
    O.marks = L; s.thing.link = Plain(F); h.record = Pair(F, I); h.record = Frozen(F)
    h.record = Pair(count=I, size=F); s.later = C; h.tally.observe(F); A.n += 1
    h.things.sort(key=lambda e: e.size); s.interval = 0.25 if B else 0.5
"""
BLOCKS = [
    "if B:\n    ...\nelse:\n    ...",
    "for e in L:\n    v += e\n    if len(s.xs) + len(h.ys) < 9:\n        ...\n    if abs(v) > 9 or B:\n        break\n    v += 1",
    "for e in s.xs:\n    if B:\n        s.xs.remove(e)\n    v += e",
    "for e in list(h.things):\n    e.size = F % 8\n    ...",
    "for key, count in list(h.table.items()):\n    h.mix(count)\n    ...",
    "with Guard(A) as count:\n    ...\n    h.mix(count)",
    "try:\n    ...\n    if B:\n        raise Interrupt(I)\nexcept Interrupt as stop:\n    h.mix(stop.cause)\nfinally:\n    ...",
    "def inner(by, of=s):\n    of.x = (of.x + by) % 64\n...\ninner(F)",
]
EVENTS = """
    sim(h).after(D, C, P); s.timer = sim(h).after(D, C); sim(h).at(sim(h).now + D, C, P)
    if s.timer is not None: s.timer.cancel(); psigene.call_later(h.nudge, F, delay=D, priority=P)
    sim(h).send(h, "flip", I, D); LAMP.fire(h, "flip"); h.ring(I); h.shelf.put(O, patience=1)
    psigene.when(h, lambda: h.n % 2 == 0, C); h.tank.put(1.0, patience=D); h.desk.resize(1 + I % 2)
    h.process = spawn(h.errand, I); if h.process: h.process.interrupt(I)
    AGE.start(h.welcome(sim(h).add(Young(h, I))), P); if s is not h and s in sim(h): sim(h).remove(s)
    AGE.start(h.welcome(sim(h).create(Young, h, I)), first=D)
    psigene.start_process(y := h.welcome(sim(h).add(Young(h, I))), y.life, transient=True)
    if h.young and h.young[-1] in sim(h): sim(h).remove(h.young.pop())
    s.timer and s.timer.cancel() or setattr(s, "timer", sim(h).every(0.75, h.nudge, P))
"""
WAITS = [
    "yield W",
    "yield W",
    "got = yield W\nh.mix(1 if got is None else 2)",
    "v += yield from s.pause(D)",
    "with h.desk.request(I % 3, D) as turn:\n    if (yield turn):\n        ...\n        yield W",
    "with Guard(s):\n    yield W\n    ...",
    "try:\n    yield W\nfinally:\n    ...",
    "for e in L[:2]:\n    yield D\n    v += e",
]

# Python does these to an actor `s`, in a callback or in a rare branch.
ACTS = """
    note(s); note(h); 1 / 0; s.xs[99]; h.table["z"]; h.look(); sim(h).stop(); note(own)
    s.xs[:] = [2.5, *s.xs]; h.ys = s.xs; vars(s.thing.link or s).get("x"); h.ks[::2] = h.ks[::2]
    h.things.append(in_python(Plain, 1.5)); h.queue.extendleft([1, 2]); h.table.update(e=5)
    s.xs.extend(map(float, range(40))); h.twister.seed(h.calls); random.seed(h.calls)
    sim(h).after(2.0**40, s.nudge); sim(h).after(0, partial(note, s), P); s.n = 2**70 % 97
    sim(h).after(D, in_python(partial, h.tick)); s.timer and in_python(s.timer.cancel); repr(sim(h).name_of(h))
    sim(h).after(0, lambda: note(list(sim(h).fork())[0])); h.rows.append(vars(h)["xs"])
"""

METHOD = """
def {name}(s{parameters}):
    h, v, own = s.home, 0.5, [s.x]
    s.begin()
    try:
{body}
    except Interrupt:
        h.mix(7)
    except Exception as error:
        s.fail(error)
"""
MODEL = """
class Mixin:
{shared}
    def pause(s, delay):
        yield delay
        return s.x

class Young(Mixin, Actor):
{young}

class Kind(Mixin, Home):
    priority, has_processes, has_equations = {settings}
{home}
    def live(s):
        while True:
            try:
                yield 0.25
                yield from s.life()
            except Interrupt:
                s.mix(9)
"""


class Writer:
    """Each model uses only some of the forms, which then meet one another more often."""

    def __init__(self, seed):
        self.rng = rng = random.Random(seed)
        self.changes = ";".join(choose(rng, CHANGES) for _ in range(12))
        self.long_method = rng.choice(["tick", "age", "life", "errand"])

    def fill(self, form, depth=2):
        def expression(found):
            kind, rng = found[0], self.rng
            if depth == 0 or kind not in FORMS or rng.random() < 0.5:
                return f"({choose(rng, LEAVES[kind])})"
            return f"({self.fill(choose(rng, FORMS[kind]), depth - 1)})"

        return re.sub(r"\b[FIBTLKQOARCDPW]\b", expression, form)

    def change(self, *_):
        return self.fill(choose(self.rng, self.changes))

    def block(self, forms):
        return re.sub(r"\.\.\.", self.change, self.fill(self.rng.choice(forms), 1))

    def method(self, name, parameters="", events=0, waits=0):
        """Only `step` and one more are long, since compiling takes most of the time."""
        rng, parts = self.rng, [self.change()]
        if name in ("step", self.long_method):
            parts += [self.change(), self.block(BLOCKS)]
            events += rng.randrange(2)
        parts += [f"{self.block(WAITS)}\ns.begin()" for _ in range(waits)]
        for _ in range(events):
            event = self.fill(choose(rng, EVENTS), 1)
            parts.append(f"if s.may_schedule():\n    {event}")
        if rng.random() < 0.5:
            act = self.fill(choose(rng, ACTS), 0)
            parts.append(f"if h.calls % 41 == {rng.randrange(41)}:\n    {act}")
        rng.shuffle(parts)
        body = textwrap.indent("\n".join(parts), " " * 8)
        text = METHOD.format(name=name, parameters=parameters, body=body)
        return textwrap.indent(text, "    ")


def source_of(seed):
    """The classes `Kind<seed>` and `Young<seed>`."""
    method = Writer(seed).method
    text = MODEL.format(
        shared=method("tick"),
        young=method("age", ", dt") + method("life", waits=1),
        home=method("step", ", dt", events=2)
        + method("errand", ", count", waits=1)
        + method("life", waits=1),
        settings=(3 + seed % 3, seed % 2 == 0, seed % 10 == 5),
    )
    return re.sub(r"\b(Kind|Young|Mixin)\b", rf"\g<1>{seed}", text)
