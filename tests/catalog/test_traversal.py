import pytest

MODEL = """
    from __future__ import annotations
    from dataclasses import dataclass, field

    @dataclass
    class Item:
        calls: int = 0

    class File(Item):
        def touch(self, times: int) -> None:
            self.calls += times

    class Secret(File):
        pass

    @dataclass
    class Folder:
        items: list[Item] = field(default_factory=list)
        readme: File | None = None
        next: Folder | None = None

    @dataclass
    class Disk:
        folders: dict[str, Folder]
"""


def traversal(lines="", start="Disk", end="File"):
    return (
        f"Bind Traversal\nfrom = {start}\nto = {end}\noperation = touch\n{lines}\nEnd\n"
    )


@pytest.mark.parametrize(
    ("lines", "calls"),
    [
        ("", [1, 1, 1, 0]),
        ("unique = False", [2, 1, 1, 0]),
        ("avoidingRelations = Folder.next", [1, 1, 0, 0]),
        ("avoidingClasses = Secret", [1, 0, 1, 0]),
        ("usingRelations = readme", [1, 0, 1, 0]),
        ("usingRelations = next, items", [1, 1, 0, 0]),
        ("unique = False\navoidingRelations = next, items", [1, 0, 0, 0]),
    ],
)
def test_who_is_called_in_a_ring(folder, lines, calls):
    app = folder.load(MODEL, traversal(lines))
    items = twice, secret, far, other = app.File(), app.Secret(), app.File(), app.Item()
    first = app.Folder([twice, secret, other], twice)
    first.next = app.Folder([], far, first)
    app.Disk({"root": first}).touch(1)
    assert [each.calls for each in items] == calls


def test_a_long_chain_needs_no_deep_stack(folder):
    app = folder.load(MODEL, traversal("parameter = 7", start="Folder"))
    file = app.File()
    head = app.Folder([file])
    for _ in range(5000):
        head = app.Folder(next=head)
    head.touch()
    assert file.calls == 7


@pytest.mark.parametrize(
    ("lines", "reason"),
    [
        ("avoidingRelations = items, readme", "Disk reaches Folder without"),
        ("avoidingClasses = Folder", "no path leads from Disk to File"),
        ("usingRelations = nxt", "did you mean `next`"),
        ("avoidingClasses = Fodler", "there is no class `Fodler`"),
    ],
)
def test_mistakes_are_explained(folder, lines, reason):
    assert reason in folder.refusal(MODEL, traversal(lines))


def test_an_inherited_relation_is_avoided_at_its_base(folder):
    model = MODEL + "\n    class Archive(Folder):\n        pass\n"
    bindings = traversal("avoidingRelations = Archive.next")
    assert "avoid `Folder.next`" in folder.refusal(model, bindings)


def test_too_many_paths_are_refused(folder):
    names = [f"link{number}" for number in range(30)]
    model = MODEL + "".join(f"        {name}: Disk\n" for name in names)
    bindings = traversal(f"usingRelations = {', '.join(names)}")
    assert "more than 20,000 paths" in folder.refusal(model, bindings)


def test_a_reached_twin_must_have_been_added(folder, sim):
    observer = "Bind Observer\ntarget = File\nattribute = calls\ncode = print(new)\nEnd"
    app = folder.load(MODEL, traversal() + observer)
    file = app.File()
    root = app.Folder([file])
    sim.add(app.Disk({"root": root}))
    sim.add(root)
    with pytest.raises(ValueError, match="items holds a File that was never added"):
        sim.run(until=1)
    sim.add(file)
    sim.run(until=1)
