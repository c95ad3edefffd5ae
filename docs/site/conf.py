"""Sphinx's settings for the site, which tools/site builds."""

import re
import sys
from pathlib import Path

from docutils import nodes
from sphinx import addnodes
from sphinx.domains.cpp import CPPDomain

ROOT = Path(__file__).resolve().parents[2]

project = "clsolve"
version_header = (ROOT / "include/clsolve/version.hpp").read_text()
release = ".".join(re.findall(r"#define CLSOLVE_VERSION_\w+ (\d+)", version_header))
extensions = ["breathe", "myst_parser", "sphinx.ext.autodoc"]

# The Markdown must mean here what it means in the repository.
myst_heading_anchors = 4
highlight_language = "none"
smartquotes = False

# tools/site gives the folder of Doxygen's XML.
breathe_projects = {"clsolve": ""}
breathe_default_project = "clsolve"
breathe_show_include = False
maximum_signature_line_length = 100
toc_object_entries_show_parents = "hide"
# Each header's page declares the namespace again.
suppress_warnings = ["duplicate_declaration.cpp"]

# The package is imported for its docstrings, with stand-ins for the extension and large imports.
sys.path.insert(0, str(ROOT / "python"))
autodoc_mock_imports = ["clsolve._core", "jax", "scipy", "torch"]
autodoc_member_order = "bysource"
python_use_unqualified_type_names = True
default_role = "literal"

html_theme = "furo"
html_title = f"clsolve {release}"
html_static_path = ["style.css"]
html_css_files = ["style.css"]
html_show_copyright = False
html_show_sourcelink = False
html_copy_source = False


def link_to_the_manual(app, tree):
    """Turn a comment's mention of docs/NAME.md into a link."""
    if not app.env.docname.startswith("reference/"):
        return
    for text in list(tree.findall(nodes.Text)):
        parts = re.split(r"docs/([\w-]+)\.md", text)
        if len(parts) == 1:
            continue
        pieces = [nodes.Text(part) for part in parts]
        for k in range(1, len(parts), 2):
            target = {"refdomain": "std", "reftype": "doc", "reftarget": f"/{parts[k]}"}
            pieces[k] = addnodes.pending_xref(
                "", nodes.inline("", parts[k]), refexplicit=False, refwarn=True, **target
            )
        text.parent.replace(text, pieces)


class CppWithoutParameters(CPPDomain):
    """Sphinx would list each parameter of a function among the results of a search."""

    def get_objects(self):
        return (entry for entry in super().get_objects() if not entry[2].endswith("Param"))


def setup(app):
    app.add_domain(CppWithoutParameters, override=True)
    app.connect("doctree-read", link_to_the_manual)
