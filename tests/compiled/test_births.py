"""A kernel makes objects, changes collections and keeps functions as Python does."""

import sys
import textwrap

import pytest

MODEL = """
import dataclasses, heapq, typing
from collections import deque
from functools import partial
import psigene

@dataclasses.dataclass
class Data:
    size: float
    extra: dataclasses.InitVar[int] = 3
    marks: list = dataclasses.field(default_factory=list, kw_only=True)
    def __post_init__(self, extra):
        self.total = self.size + extra

@dataclasses.dataclass(frozen=True, slots=True)
class Frozen:
    size: float

class Pair(typing.NamedTuple):
    size: float
    count: int = 1

class Shown:
    size = 7
    def __repr__(self):
        return repr(vars(self))

class Sometimes(Shown):
    def __init__(self, n):
        if n % 3 == 0:
            self.size = n
        self.seen = self.size
        self.size = -n

class Looping(Shown):
    def __init__(self, n):
        if n % 3 == 0:
            self.size = n
        for _ in range(2):
            self.seen = self.size
        self.size = -n

class Optional(Shown):
    def __init__(self, n):
        if n % 2:
            self.size = n
        self.last = n

class Peeking(Shown):
    def __init__(self, n):
        self.seen = self.peek(2)
        self.size = n
    def peek(self, depth):
        return self.peek(depth - 1) if depth else self.size

class Failing(Shown):
    def __init__(self, owner, n):
        owner.kept = self
        if n % 2:
            raise psigene.Interrupt(n)
        self.size = n

class Evens:
    def __contains__(self, n):
        return n % 2 == 0

class Guard:
    __slots__ = ("log",)
    def __init__(self, log):
        self.log = log
    def __enter__(self):
        self.log.append("in")
    def __exit__(self, kind, error, traceback):
        self.log.append(traceback is None)

def passed_on(function, *args, **kwargs):
    return function(*args, **kwargs)

def halvings(n):
    return 0 if n < 2 else 1 + halvings(n // 2)

class Subject:
    interval = 1.0
    def __init__(self):
        self.n, self.kept, self.log = 0, None, []
        self.numbers, self.queue, self.table = [3, 1, 2], deque([1, 2]), {"a": 1}
        self.alias = self.numbers
    def scaled(self, x, by=1):
        return x * by + self.n
    def step(self, dt):
        self.n = n = self.n + 1
        log, numbers, queue, table = self.log, self.numbers, self.queue, self.table
"""

BODIES = {
    "objects": """
        log.append(Data(0.5 * n, marks=[n]))
        log.append(Data(1.5, n).total)
        log.append(Frozen(n))
        log.append(Pair(count=n, size=0.5))
        log.append((n, (0.5, None)))
    """,
    "attributes that a constructor has yet to assign": """
        log.extend((Sometimes(n).seen, Looping(n).seen, Optional(n), Peeking(n)))
        try:
            Failing(self, n)
        except psigene.Interrupt as stop:
            log.extend([stop, stop.args[0]])
        log.append(self.kept.size)
        self.kept = None
    """,
    "lists": """
        numbers.insert(-1, n)
        numbers.sort(key=lambda each: each % 3 - each * len(numbers), reverse=True)
        for each in numbers:
            if each % 4 == 0:
                numbers.remove(each)
        numbers.extend(len(numbers) for _ in range(2))
        log.append(self.alias[1:] + [numbers.pop(0), numbers.count(3)])
        heap = [0]
        heapq.heappush(heap, -n)
        log.append([heapq.heappop(heap)] * 2)
    """,
    "deques and dicts": """
        queue.appendleft(n)
        queue.rotate(n)
        queue.extend(queue if n < 3 else deque(numbers, maxlen=2))
        table[n % 4] = queue.pop() + queue.popleft()
        table.setdefault("b", n)
        log.append(table.pop("b" if n % 3 else "c", None))
    """,
    "functions": """
        calls = [lambda x: x + n, self.scaled, partial(self.scaled, by=n)]
        def inner(x, by=n):
            return x * by
        calls.append(inner)
        log.append([call(2) for call in calls])
        log.append(passed_on(self.scaled, halvings(n), by=3))
    """,
    "statements": """
        for turn in range(3):
            with Guard(log):
                try:
                    if turn == n % 3:
                        continue
                    if turn == n % 4:
                        raise psigene.Interrupt(turn)
                except psigene.Interrupt as stop:
                    log.append(stop.cause)
                    break
                finally:
                    log.append(turn)
        try:
            with Guard(log):
                raise psigene.Interrupt(n)
        except psigene.Interrupt:
            pass
        found = Frozen(1.0) if n % 2 else None
        if isinstance(found, Frozen) and (found := n) > 3:
            log.append(found)
        log.append(n * 6364136223846793005 + (n > 3 or n) & 2**40 - 1)
        log.append(n in (self.kept or Evens()))
        log.append(psigene.seconds("2 min" if n % 2 else "1 h"))
    """,
}


def model_with(body):
    return MODEL + textwrap.indent(textwrap.dedent(body), " " * 8)


def scenario(bench):
    subject = bench.start(bench.model.Subject())
    for until in (1, 2, 13):
        try:
            bench.run(until)
        except RuntimeError as error:
            bench.note(error)
        bench.note(subject.log, subject.numbers, subject.queue, subject.table)


@pytest.mark.parametrize("body", BODIES.values(), ids=list(BODIES))
def test_it_needs_no_python(agree, body):
    bench = agree(model_with(body), scenario)
    assert (bench.compiled_calls, bench.exits) == (13, 0)


def test_a_loop_notices_that_an_item_was_replaced(agree):
    body = """
        for each in queue if n == 1 else deque():
            queue.remove(each)
            queue.append(each)
        for key in table:
            if n == 2:
                table["b"] = table.pop(key)
    """
    bench = agree(model_with(body), scenario)
    assert sum("during iteration" in each for each in bench.notes) == 2


def test_the_name_of_an_exception_ends_with_its_handler(agree):
    body = """
        stop = 0
        try:
            if n == 5:
                raise psigene.Interrupt(n)
        except psigene.Interrupt as stop:
            pass
        log.append(stop)
    """
    assert "UnboundLocalError" in str(agree(model_with(body), scenario).notes)


def test_what_python_has_lent_is_given_back(make_bench):
    body = """
        numbers.append(Data(self.lent))
        table[n % 3] = (self.lent, numbers.pop(0))
    """
    bench = make_bench(model_with(body))
    subject = bench.start(bench.model.Subject())
    subject.lent, subject.numbers[:] = 0.5, [lent := bench.model.Frozen(1.0)]
    counts = []
    for until in range(10, 3000, 10):
        subject.numbers[0] = lent
        bench.run(until)
        counts.append(sys.getrefcount(lent))
    assert bench.compiled_calls > 2900
    assert max(counts[150:]) <= max(counts[:150])


def test_what_a_test_has_ruled_out_is_not_read(agree):
    source = """
        import math

        class Link:
            def __init__(self, size):
                self.size, self.next = size, self

        class Dot:
            interval = 1.0
            def __init__(self, n):
                self.x, self.other = math.sin(n), self if n else Link(0.5)
            def step(self, dt):
                other = self.other
                self.x += other.next.next.size if type(other) is Link else 1.0
    """

    def scenario(bench):
        dots = [bench.start(bench.model.Dot(n)) for n in range(5000)]
        bench.run(3)
        bench.note(sum(each.x for each in dots))

    assert agree(source, scenario).compiled_calls == 15000
