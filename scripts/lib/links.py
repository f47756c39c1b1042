"""Checks that each link of the Markdown pages given leads to a file, and to a heading of it.

Any other file is checked for the pages of docs/ that it names. Web addresses are not fetched.
"""

import re
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

LINK = re.compile(r"\]\(([^)\s]+)\)")
NAMED_PAGE = re.compile(r"\bdocs/[a-z][\w-]*\.md(?:#[\w-]+)?")


def prose(page: Path) -> Iterator[tuple[int, str]]:
    """The numbered lines outside code blocks."""
    in_code = False
    for number, line in enumerate(page.read_text("utf-8").splitlines(), 1):
        if line.lstrip().startswith("```"):
            in_code = not in_code
        elif not in_code:
            yield number, line


def anchors(page: Path) -> Iterator[str]:
    """As GitHub makes them."""
    seen: Counter[str] = Counter()
    for _, line in prose(page):
        if heading := re.match(r"#+ +(.*)", line):
            name = re.sub(r"[^\w -]", "", LINK.sub("", heading[1]).lower()).replace(" ", "-")
            yield f"{name}-{seen[name]}" if seen[name] else name
            seen[name] += 1


def links(file: Path) -> Iterator[tuple[int, Path, str]]:
    """Each link's line, the folder that it starts from, and its text."""
    if file.suffix == ".md":
        for number, line in prose(file):
            for link in LINK.findall(re.sub(r"`[^`]*`", "", line)):
                yield number, file.parent, link
    else:
        for number, line in enumerate(file.read_text("utf-8", "replace").splitlines(), 1):
            for link in NAMED_PAGE.findall(line):
                yield number, Path(), link


def faults(file: Path) -> Iterator[str]:
    for number, folder, link in links(file):
        if re.match(r"[a-z]+:", link):
            continue
        name, _, anchor = link.partition("#")
        target = folder / name if name else file
        if not target.exists():
            yield f"{file}:{number}: {link}: there is no such file"
        elif anchor and (target.suffix != ".md" or anchor not in anchors(target)):
            yield f"{file}:{number}: {link}: there is no such heading"


found = [fault for name in sys.argv[1:] for fault in faults(Path(name))]
sys.exit("\n".join(found) or 0)
