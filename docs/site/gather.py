"""Gathers the site's pages in the folder that is its argument.

The manual's links are written for the repository. Here each one is turned to a page of the site:
a header's to its part of the reference, and any other file's to a listing of that file.
"""

import os
import re
import shutil
import sys
from pathlib import Path

SITE = Path(__file__).resolve().parent
DOCS, ROOT = SITE.parent, SITE.parents[1]
INCLUDE = ROOT / "include/clsolve"
PACKAGE = ROOT / "python/clsolve/__init__.py"
HEADERS = sorted(set(INCLUDE.rglob("*.h*")) - set(INCLUDE.glob("detail/*")))
IMAGES = (".png", ".svg")
LANGUAGES = {".c": "c", ".cpp": "cpp", ".f90": "fortran", ".hpp": "cpp", ".py": "python"}

# Code comes first, so that nothing inside it is taken for a link.
CODE_OR_LINK = re.compile(r"```.*?```|`[^`]*`|\]\((?!\w+:)(?P<path>[^)#]+)", re.DOTALL)


def place_of(source: Path) -> Path:
    """Where a file or a folder of the repository goes among the pages."""
    if source == PACKAGE:
        return Path("reference/python.md")
    if source in HEADERS:
        return Path("reference", source.name.replace(".", "-") + ".md")
    is_kept = source.suffix in (".md", *IMAGES)
    if is_kept and source.is_relative_to(DOCS):
        return source.relative_to(DOCS)
    name = source.relative_to(ROOT)
    return Path("repository", name if is_kept else f"{name}.md")


def listing(source: Path) -> str:
    head = f"---\nno-search: true\n---\n# `{source.relative_to(ROOT)}`\n\n"
    if source.is_dir():
        names = sorted(entry.name for entry in source.glob("[!._]*"))
        return head + "".join(f"- [`{name}`]({source.name}/{name})\n" for name in names)
    return head + f"````{LANGUAGES.get(source.suffix, 'text')}\n{source.read_text()}````\n"


def text_of(source: Path) -> str:
    if source == PACKAGE:
        return (SITE / "python.md").read_text()
    if source in HEADERS:
        name = source.relative_to(INCLUDE)
        return f"# {name}\n\n```{{doxygenfile}} {source.name}\n```\n"
    if source.suffix != ".md":
        return listing(source)
    text = source.read_text()
    if source == DOCS / "index.md":
        return text + "\n" + (SITE / "contents.md").read_text()
    if source == DOCS / "reference.md":
        entries = "".join(f"{place_of(part)}\n" for part in (PACKAGE, *HEADERS))
        return text + f"\n```{{toctree}}\n:hidden:\n{entries}```\n"
    return text


def gather(source: Path, pages: Path) -> None:
    """Write the page for `source`, and for all that it links to."""
    page = pages / place_of(source)
    if page.exists():
        return
    page.parent.mkdir(parents=True, exist_ok=True)
    if source.suffix in IMAGES:
        shutil.copy(source, page)
        return
    page.touch()  # Links may lead back here.

    def turned(found: re.Match[str]) -> str:
        if not found["path"]:
            return found[0]
        target = (source.parent / found["path"]).resolve()
        if not (target.exists() and target.is_relative_to(ROOT)):
            raise SystemExit(f"{source}: the link to {found['path']} leads nowhere")
        gather(target, pages)
        return "](" + os.path.relpath(pages / place_of(target), page.parent)

    text = CODE_OR_LINK.sub(turned, text_of(source))
    if page.is_relative_to(pages / "repository"):
        # Such a page need not be in the side bar.
        has_fields = text.startswith("---\n")
        text = "---\norphan: true\n" + (text[4:] if has_fields else "---\n" + text)
    page.write_text(text)


if __name__ == "__main__":
    for start in (*DOCS.glob("*.md"), *DOCS.glob("tutorials/*.md"), PACKAGE, *HEADERS):
        gather(start, Path(sys.argv[1]))
    for name in ("CHANGELOG.md", "CONTRIBUTING.md"):
        gather(ROOT / name, Path(sys.argv[1]))
