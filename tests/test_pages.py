"""Every page of the manual and of the catalog is followed as a reader would.

A code block whose first line is a comment with a file name is saved as that file. A
`console` block is run, and must print what it shows; `...` stands for any text. Other
Python blocks form one script, which runs last, and whose output must include the `text`
block that directly follows a block. Generated code must then pass ruff and mypy.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parents[1]
PAGES = [
    CHECKOUT / "README.md",
    *sorted(CHECKOUT.glob("docs/**/*.md")),
    *sorted(CHECKOUT.glob("patterns/**/*.md")),
]
BLOCK = re.compile(
    r"^```(\w*)\n(.*?)^```\n(?:(?=\n```text\n(.*?)^```))?", re.DOTALL | re.MULTILINE
)
FILE_NAME = re.compile(r"\{?# ([\w/.-]+\.\w+)(?: #\})?\n")
TOOLS = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"


def shell(command, folder):
    return subprocess.run(
        command,
        shell=True,
        cwd=folder.root,
        env=os.environ | {"PATH": TOOLS},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=300,
        check=False,
    )


def succeed(command, folder):
    done = shell(command, folder)
    assert done.returncode == 0, done.stdout
    return done.stdout


def assert_shows(output, shown):
    pattern = ".*".join(map(re.escape, shown.strip().split("...")))
    assert re.search(pattern, output, re.DOTALL), output


def run_console(block, folder):
    for entry in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
        command, _, shown = entry.partition("\n")
        done = shell(command, folder)
        assert_shows(done.stdout, shown)
        assert (done.returncode != 0) == ("error:" in shown), done.stdout


@pytest.mark.parametrize(
    "page",
    [
        page
        for page in PAGES
        if re.search("```(python|console)", page.read_text("utf-8"))
    ],
    ids=lambda page: page.stem,
)
def test_page(page, folder):
    script, printed = "", []
    for language, block, output in BLOCK.findall(page.read_text("utf-8")):
        if named := FILE_NAME.match(block):
            folder.write(named[1], block)
        elif language == "console":
            run_console(block, folder)
        elif language == "python":
            script += block
            printed.append(output)
    if any(folder.root.glob("*.bind")):
        outcome = folder.psigene("generate")
        assert (outcome.status, outcome.err) == (0, "")
        folder.lint()
    if script:
        folder.write("page.py", script)
        shown = "...".join(each.strip() for each in printed if each)
        assert_shows(succeed("python page.py", folder), shown)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!\w+:)([^)#]+)", BLOCK.sub("", page.read_text("utf-8")))
    assert [link for link in links if not (page.parent / link).exists()] == []
