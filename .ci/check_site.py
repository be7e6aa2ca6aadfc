"""Fail if the built site lacks a page, has a broken link, shows raw TeX or needs the network."""

import re
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from urllib.parse import unquote, urlsplit

from bs4 import BeautifulSoup

ROOT = Path(__file__).resolve().parent.parent
SITE = ROOT / "_docs"


@cache
def _parse(page: Path) -> BeautifulSoup:
    return BeautifulSoup(page.read_text(encoding="utf-8"), "html.parser")


def _link_faults(page: Path) -> Iterator[str]:
    for tag in _parse(page).select("[href], [src]"):
        address = tag.get("href") or tag.get("src") or ""
        url = urlsplit(address)
        target = (page.parent / unquote(url.path)).resolve() if url.path else page
        if url.scheme or url.netloc:
            if tag.name != "a" and url.scheme != "data":
                yield f"loads {address} from the network"
        elif not target.exists() or target.suffix == ".ipynb":
            yield f"broken link to {address}"
        elif url.fragment and not _parse(target).find(id=unquote(url.fragment)):
            yield f"broken anchor in {address}"


def _faults(page: Path) -> Iterator[str]:
    if not page.exists():
        yield "is missing"
        return
    yield from _link_faults(page)
    soup = _parse(page)
    if page.name != "index.html" and not soup.select("a.sidebar-link.active"):
        yield "is not in the sidebar"
    for text in soup.main.find_all(string=re.compile(r"\$\$|\\[a-zA-Z]{2,}")):
        if not text.find_parent(["code", "pre", "annotation", "script"]):
            yield f"raw TeX: {text.strip()[:60]}"


def main() -> None:
    """Check the page of every notebook."""
    sources = ROOT / "nbs"
    notebooks = [path.relative_to(sources) for path in sources.glob("**/*.ipynb")]
    pages = [path.with_suffix(".html") for path in notebooks if path.parent.name[:1] != "."]
    faults = [f"{page}: {fault}" for page in pages for fault in _faults(SITE / page)]
    if faults or not pages:
        sys.exit("\n".join(faults) or "No notebooks found.")
    print(f"{len(pages)} pages checked. Open {SITE.name}/index.html.")


if __name__ == "__main__":
    main()
