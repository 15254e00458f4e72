"""Checks that the manual's C++ is compiled, and that its relative links lead somewhere.

usage: check_docs.py SOURCE_ROOT BUILD_FOLDER

Each ```cpp block of *.md and docs/*.md must appear, whitespace aside, in one file under
examples/ or tests/ that the build compiles or includes.
"""

import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

FENCED = re.compile(r"^[ \t]*```(\S*)[^\n]*\n(.*?)^[ \t]*```", re.M | re.S)
LINK = re.compile(r"\]\(([^)\s]+)[^)]*\)|^\[[^\]]+\]: +(\S+)", re.M)


def squeeze(text: str) -> str:
    return "".join(text.split())


def compiled_files(root: Path, build: Path) -> set[Path]:
    commands = json.loads((build / "compile_commands.json").read_text())
    pending = [Path(command["directory"], command["file"]) for command in commands]
    found: set[Path] = set()
    while pending:
        path = pending.pop().resolve()
        ours = path.is_relative_to(root / "examples") or path.is_relative_to(root / "tests")
        if ours and path.is_file() and path not in found:
            found.add(path)
            for name in re.findall(r'^#include "(.+?)"', path.read_text(), re.M):
                # Generated code includes the header that it was made from.
                header = name.replace(".dao.hpp", ".hpp")
                pending += [path.parent / header, root / "tests" / header]
    return found


def without_code(text: str, code: re.Pattern[str]) -> str:
    """Keeps the line numbers."""
    return code.sub(lambda match: "\n" * match[0].count("\n"), text)


def anchors(page: Path) -> set[str]:
    headings = re.findall(r"^#+ +(.*)", without_code(page.read_text(), FENCED), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def leads_somewhere(page: Path, link: str) -> bool:
    name, _, anchor = unquote(link).partition("#")
    target = page.parent / name if name else page
    return target.exists() and (not anchor or target.suffix != ".md" or anchor in anchors(target))


def complaints(page: Path, sources: list[str]) -> Iterator[tuple[int, str]]:
    text = page.read_text()
    for block in FENCED.finditer(text):
        if block[1] in ("cpp", "c++") and not any(squeeze(block[2]) in code for code in sources):
            yield text.count("\n", 0, block.start()), "no compiled file holds this C++ block"
    prose = without_code(without_code(text, FENCED), re.compile(r"`[^`]*`"))
    for match in LINK.finditer(prose):
        link = match[1] or match[2]
        if not re.match(r"[a-z]+:", link) and not leads_somewhere(page, link):
            yield prose.count("\n", 0, match.start()), f"broken link {link}"


def main(root: Path, build: Path) -> int:
    sources = [squeeze(path.read_text()) for path in compiled_files(root, build)]
    pages = sorted([*root.glob("*.md"), *root.glob("docs/*.md")])
    if not pages:
        sys.exit(f"no page found in {root}")
    failures = [
        f"{page.relative_to(root)}:{line + 1}: {complaint}"
        for page in pages
        for line, complaint in complaints(page, sources)
    ]
    print("\n".join(failures) or f"{len(pages)} pages are sound")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve(), Path(sys.argv[2])))
