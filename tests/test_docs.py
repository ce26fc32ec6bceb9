"""The manual's examples run and print what it shows, its links lead somewhere, and its reference is current."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import ROOT

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def shown_output(page):
    """The lines of a `text` block that directly follows a python block, and those under a `$` command."""
    text = page.read_text("utf-8").replace("\\\n", "")
    blocks = re.findall(r"^```python\n[^`]*^```\n\n```text\n(.*?)^```", text, re.M | re.S)
    blocks += re.findall(r"^```console\n(.*?)^```", text, re.M | re.S)
    lines = (line.rstrip() for block in blocks for line in block.splitlines())
    return [line for line in lines if line.strip(" …") and not line.startswith("$ ")]


@each_page
def test_examples_run(page, tmp_path):
    """A page's python blocks and `$` commands run in order, as one program, beside the example files."""
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    for example in ROOT.glob("examples/*.csv"):
        shutil.copy(example, tmp_path)
    program = []
    for language, block in re.findall(r"^```(python|console)\n(.*?)^```", page.read_text("utf-8"), re.M | re.S):
        if language == "python":
            program.append(block)
        else:
            commands = re.findall(r"^\$ (.*)", block.replace("\\\n", ""), re.M)
            program += [f"__import__('subprocess').run({command!r}, shell=True, check=True)" for command in commands]
    (tmp_path / "page.py").write_text("\n".join(program), "utf-8")
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run([sys.executable, "page.py"], cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    printed = {line.rstrip() for line in (done.stdout + done.stderr).splitlines()}
    assert [line for line in shown_output(page) if line not in printed] == []


@each_page
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def test_the_reference_is_current(tmp_path):
    subprocess.run([sys.executable, ROOT / "docs/write_reference.py", tmp_path], check=True)
    for page in tmp_path.iterdir():
        assert page.read_text("utf-8") == (ROOT / "docs" / page.name).read_text("utf-8"), "run `make reference`"
