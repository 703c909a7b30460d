import bdb
import linecache
import pickle
import subprocess
import sys
import traceback

import psigene
import pytest


def test_it_starts_in_an_event_and_waits_for_each_kind_of_duration(stage, sim):
    actor = stage("""
        def run(self):
            for wait in 1, 0.5, timedelta(seconds=2), "1 min", 0:
                self.note()
                yield wait
            return "done"
        """)
    assert (actor.log, actor.process.is_alive) == ([], True)
    sim.run()
    assert actor.log == [(0,), (1,), (1.5,), (3.5,), (63.5,)]
    assert (actor.process.is_alive, actor.process.result) == (False, "done")


def test_it_waits_for_processes_events_and_conditions(play):
    assert play("""
        def run(self):
            self.level, bell = 0, Event()
            child = spawn(self.fill, bell, times=3)
            limit = 2
            yield lambda: self.level >= limit
            self.note(self.level)
            self.note((yield bell), (yield bell), (yield child), (yield child))

        def fill(self, bell, *, times):
            for _ in range(times):
                yield 10
                self.level += 1
            bell.trigger("ring")
            yield 5
            return "full"
        """) == [(20, 2), (35, "ring", "ring", "full", "full")]


def test_a_condition_still_holds_when_its_process_goes_on(play):
    assert play("""
        def run(self):
            self.stock = 0
            spawn(self.take), spawn(self.take)
            for _ in range(2):
                yield 1
                self.stock += 1

        def take(self):
            yield lambda: self.stock > 0
            self.stock -= 1
            self.note(self.stock)
        """) == [(1, 0), (2, 0)]


def test_it_receives_each_event_of_an_instant(stage, sim):
    actor = stage("""
        def run(self):
            while True:
                self.note((yield receive("call")).event_data)
        """)
    for data, delay in ("a", 0), ("b", 3), ("c", 3):
        sim.send(actor, "call", data, delay)
    sim.run()
    assert actor.log == [(0, "a"), (3, "b"), (3, "c")]


def test_the_first_and_all_of_several(play):
    assert play("""
        def run(self):
            never, child = Event(), spawn(self.nap, 7)
            self.note((yield first_of(never, "5 s", child, lambda: False)))
            self.note((yield first_of(receive("x"), 9, child)) is child)
            self.note((yield all_of(spawn(self.nap, 2), first_of(3, 1), child)))

        def nap(self, span):
            yield span
            return span
        """) == [(5, "5 s"), (7, True), (9, [2, 1, 7])]


def test_interrupts_arrive_in_turn_and_none_is_lost(stage, sim):
    actor = stage("""
        def run(self):
            for wait in 100, Event(), lambda: False, 100:
                try:
                    yield from self.wait(wait)
                except Interrupt as interrupt:
                    self.note(interrupt.cause)

        def wait(self, wait):
            yield wait
        """)
    actor.process.interrupt("early")
    sim.run(until=5)
    actor.process.interrupt("a")
    actor.process.interrupt("b")
    sim.run()
    actor.process.interrupt("late")
    sim.run()
    assert (actor.log, sim.now) == ([(0, "early"), (5, "a"), (5, "b")], 105)


@pytest.mark.parametrize("how", ["self.sim.remove(self)", "self.sim.after(1, self.go)"])
def test_removal_ends_every_process_through_its_exits(stage, sim, how):
    actor = stage(f"""
        def run(self):
            spawn(self.hold, self.lift)
            yield 1
            {how}
            yield from self.hold(self.desk)
            self.log.append("never")

        def go(self):
            self.sim.remove(self)

        def hold(self, resource):
            try:
                with resource.request():
                    yield 100
            except Exception:
                self.log.append("never")
            finally:
                self.log.append("finally")
        """)
    sim.run()
    assert actor.log == ["finally"] * 2
    assert (actor.desk.in_use, actor.lift.in_use) == (0, 0)
    assert (actor.process.is_alive, sim.now < 3) == (False, True)


def test_a_transient_object_leaves_when_its_own_run_returns(folder, sim):
    app = folder.load(
        """
        class Guest:
            def stay(self):
                yield 1

        class Lodger(Guest):
            __nights = 2

            def stay(self):
                yield from super().stay()
                __extra: int = yield from self.__linger()
                yield __extra

            def __linger(self):
                yield self.__nights
                return 4
        """,
        "Bind Process\ntarget = Guest\nrun = stay\ntransient = True\nEnd",
    )
    guest, lodger = sim.add(app.Guest()), sim.add(app.Lodger())
    sim.run(until=2)
    assert (guest in sim, lodger in sim) == (False, True)
    copy = pickle.loads(pickle.dumps(sim))
    for each in sim, copy:
        each.run()
        assert (list(each), each.now) == ([], 7)


def test_decorated_static_and_handed_on_generators(stage, sim):
    actor = stage("""
        def twice(method):
            @functools.wraps(method)
            def wrapper(*args):
                yield from method(*args)
                yield from method(*args)
            return wrapper

        @twice
        def run(self):
            later = self.hand_on(2)
            self.note((yield from later))

        def hand_on(self, span):
            return self.nap(span, 5, extra=6)

        @staticmethod
        def nap(span, /, *more, scale=10, **named):
            yield span * scale
            return more, named
        """)
    sim.run(until=1)
    copy = pickle.loads(pickle.dumps(sim))
    sim.run(), copy.run()
    result = (5,), {"extra": 6}
    assert actor.log == copy["actor"].log == [(20, result), (40, result)]


BUSY = """
    def run(self):
        self.rng, self.bell = Random(1), Event()
        for number, kind in enumerate({"a": 1, "b": 2, "c": 3}.keys()):
            spawn(self.visit, number, kind)
            yield 3
        self.bell.trigger()
        self.process.interrupt(self.desk)
        try:
            yield 1
        except Interrupt as interrupt:
            yield 4
            self.note(interrupt.cause is self.desk)

    def visit(self, number, kind):
        for lap in [0, 1, 2]:
            with self.lift.request(priority=-number, patience=6) as turn:
                try:
                    self.note(kind, (yield turn))
                    yield self.rng.random() * 5
                except Interrupt:
                    yield first_of(self.bell, lambda: self.tank.level > lap + 5, 9)
            yield self.shelf.put(lap, patience=2)
            yield all_of(self.tank.put(2), self.tank.get(1))
            self.note((yield self.shelf.get(lambda item: item != lap, patience=3)))
    """


def outcome(sim):
    sim.run()
    return list(sim["actor"].log), sim["lift"].mean_wait, sim["shelf"].mean_level


def test_copies_from_any_moment_go_on_alike(stage, sim):
    stage(BUSY)
    copies, snapshots = [], []

    def keep():
        copies.extend([sim.fork(), pickle.loads(pickle.dumps(sim))])
        snapshots.append(sim.snapshot())

    while sim.step():
        keep()
    expected = outcome(sim)
    assert len(snapshots) > 15
    assert [outcome(each) for each in copies] == [expected] * len(copies)
    for each in snapshots + snapshots[:1]:
        sim.restore(each)
        assert outcome(sim) == expected


class Forker:
    def __init__(self, sim):
        self.sim = sim

    def fork(self):
        Forker.copy = self.sim.fork()


def test_a_copy_from_within_a_callback_or_in_another_python(stage, sim, folder):
    stage(BUSY)
    sim.at(6, Forker(sim).fork)
    sim.run(until=10)
    (folder.root / "sim.pickle").write_bytes(pickle.dumps(sim))
    script = "import pickle; s = pickle.load(open('sim.pickle', 'rb')); s.run(); print(s['actor'].log)"
    shown = subprocess.check_output([sys.executable, "-c", script], cwd=folder.root)
    assert outcome(Forker.copy) == outcome(sim)
    assert shown.decode().strip() == str(sim["actor"].log)


def test_what_is_no_longer_needed_does_not_hinder_a_copy(stage, sim):
    stage("""
        def run(self):
            with open(__file__) as file:
                yield 1
                file.read()
            yield 5
        """)
    sim.run(until=2)
    assert sim.fork().now == 2


def test_a_breakpoint_shows_the_variables_under_their_names(stage):
    actor = stage("""
        def run(self):
            count = 3
            yield 1
            self.note(count)
        """)
    code, seen = actor.run.__code__, []

    class Debugger(bdb.Bdb):
        def user_line(self, frame):
            if frame.f_code.co_filename == code.co_filename:
                seen.append(
                    (frame.f_code.co_name, frame.f_lineno, dict(frame.f_locals))
                )
            self.set_continue()

    debugger, line = Debugger(), code.co_firstlineno + 3
    debugger.set_break(code.co_filename, line)
    debugger.runcall(actor.sim.run)
    debugger.clear_all_breaks()
    ((name, number, variables),) = seen
    assert (name, number, variables["self"], variables["count"]) == (
        "run",
        line,
        actor,
        3,
    )


@pytest.mark.parametrize(
    ("line", "error", "words"),
    [
        ("yield 1 / 0", ZeroDivisionError, "division"),
        ("yield", TypeError, "cannot wait for None"),
        ("yield self", TypeError, "a duration, a request, an event"),
        ("yield self.sim.now > 3", TypeError, "yield lambda:"),
        ("yield [1, 2]", TypeError, "first_of"),
        ("yield first_of(1, None)", TypeError, "cannot wait for None"),
        ("yield -1.0", ValueError, "not negative"),
        ("yield 'soon'", ValueError, "not a duration"),
        ("yield self.nap()", TypeError, "yield from nap"),
        ("yield self.nap", TypeError, "yield from nap"),
        ("self.nap()", TypeError, "yield from self.nap"),
        ("yield from self.desk.request()", TypeError, "`yield` without `from`"),
        ("spawn(self.nap())", TypeError, "then its arguments"),
        (
            "self.process.interrupt('why'); yield 2",
            psigene.Interrupt,
            "why.*\n.*except",
        ),
        ("yield self.desk.request() | 5", TypeError, "first_of"),
        ("self.tank.get(1); yield 2", RuntimeError, "without yielding"),
        ("t = self.desk.request(); t.release(); t.release()", RuntimeError, "already"),
        ("t = self.desk.request(); t.release(); yield t", RuntimeError, "new one"),
        ("e = Event(); e.trigger(); e.trigger()", RuntimeError, "already"),
        ("yield self.tank.get(11)", ValueError, "tank must be from 0 to its capacity"),
        ("yield self.shelf.get(2)", TypeError, "one item at a time"),
        ("self.desk.capacity = -1", ValueError, "capacity of desk"),
        ("self.sim.fork()", RuntimeError, "within actor.run"),
    ],
)
def test_an_error_explains_itself_at_its_line(stage, sim, line, error, words):
    actor = stage(f"""
        def run(self):
            yield 1
            {line}

        def nap(self):
            yield 1
        """)
    with pytest.raises(error, match=words) as caught:
        sim.run()
    first = next(f for f in traceback.extract_tb(caught.tb) if "model.py" in f.filename)
    assert (first.name, first.line) == ("run", line)
    assert any("actor.run at t = 1 s" in each for each in caught.value.__notes__)
    assert not actor.process.is_alive
    sim.run()


@pytest.mark.parametrize(
    ("lines", "culprit", "words"),
    [
        (["try: pass", "finally: yield 1"], "yield 1", "wait after the `try`"),
        (["try: yield 1", "except* OSError: pass"], "try:", "plain `except`"),
        (["self.log[(yield 1)] = 2"], "yield 1", "statement of its own"),
        (["a = yield 1", "print(locals())"], "locals()", "name the variables"),
        (["a = yield 1", "def f():", " nonlocal a"], "nonlocal", "in an attribute"),
        (
            ["for i in 1, 2:", " self.sim.after(5, lambda: self.note(i))", " yield 1"],
            "lambda: self",
            "lambda i=i",
        ),
    ],
)
def test_what_cannot_be_carried_is_refused_when_generating(
    folder, texts, lines, culprit, words
):
    body = "".join(f"    {each}\n" for each in lines)
    methods = f"def run(self):\n    yield from self.part()\ndef part(self):\n{body}"
    message = folder.refusal(*texts(methods))
    name, line, column = message.split(":")[:3]
    assert (
        folder.read(name)
        .split("\n")[int(line) - 1][int(column) - 1 :]
        .startswith(culprit)
    )
    assert words in message


@pytest.mark.parametrize(
    ("method", "words"),
    [
        ("def run(self): self.note()", "has no `yield`"),
        ("async def run(self): self.note()", "async"),
    ],
)
def test_a_method_that_is_no_generator_is_refused(folder, texts, method, words):
    assert words in folder.refusal(*texts(method))


def test_source_that_has_changed_is_not_run(folder, sim, texts):
    app = folder.load(*texts("def run(self):\n    yield 1"))
    folder.write("model.py", folder.read("model.py").replace("yield 1", "yield 22"))
    linecache.clearcache()
    with pytest.raises(OSError, match="changed since it was imported"):
        sim.add(app.Actor())


class Local:
    def count(self):
        for number in range(3):
            yield 1
            assert number < 3


def test_any_object_can_spawn_even_in_a_test_module(sim):
    with pytest.raises(LookupError, match="in no simulation"):
        psigene.spawn(Local().count)
    psigene.spawn(sim.add(Local()).count)
    sim.run()
    assert sim.now == 3
