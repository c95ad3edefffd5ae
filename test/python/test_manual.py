import json
import os
import pathlib
import platform
import re
import subprocess
import sys

import pytest

import clsolve

ROOT = pathlib.Path(__file__).parents[2]


@pytest.mark.parametrize("page", ["index", "python", "ipopt", "pardiso", "gradients"])
def test_the_examples_of_the_manual_run(page):
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / f"docs/{page}.md").read_text(), re.DOTALL)
    assert blocks
    script = "import warnings, clsolve\nwarnings.simplefilter('error', clsolve.AccuracyWarning)\n"
    subprocess.run([sys.executable, "-c", script + "\n".join(blocks)], check=True)


@pytest.mark.parametrize("name", ["cantilever", "hanging-chain"])
def test_a_tutorial_shows_its_program_and_its_output(name):
    if name == "cantilever" and platform.machine() != "x86_64":
        pytest.skip("requirements.txt has Netgen only for x86-64")
    program = ROOT / f"examples/tutorials/{name.replace('-', '_')}.py"
    # The program's first line then finds this interpreter.
    path = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])
    subprocess.run(
        [ROOT / "test/docs/tutorial_test.sh", program, program, ROOT / f"docs/tutorials/{name}.md"],
        env={**os.environ, "PATH": path},
        check=True,
    )


def test_the_figures_are_drawn_from_the_recorded_run():
    subprocess.run([sys.executable, ROOT / "tools/draw_results.py", "--check"], check=True)


def test_the_packages_have_the_version_of_the_library():
    assert json.loads((ROOT / "vcpkg.json").read_bytes())["version"] == clsolve.__version__
    assert f"version: {clsolve.__version__}\n" in (ROOT / "packaging/conda/recipe.yaml").read_text()


def test_links_lead_somewhere():
    pages = [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]
    for page in pages:
        text = re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
            target = page.parent / path if path else page
            assert target.exists(), (page, path)
            if anchor:
                titles = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
                anchors = [re.sub(r"[^\w -]", "", t.lower()).replace(" ", "-") for t in titles]
                assert anchor in anchors, (page, path, anchor)
