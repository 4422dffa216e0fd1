"""Link the editions, which Quarto renders apart, and check every link of the whole."""

import os
import re
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote, urlsplit

from mnist_course.settings import LANGUAGES


def _counterpart(site: Path, page: Path, language: str) -> Path:
    """The same page in `language`, or else that edition's front page."""
    name, home = page.name, site if language == "en" else site / language
    if page.parent.name in LANGUAGES or page == site / "docs/glossary.html":
        for candidate in site / language / name, home / "docs" / name:
            if candidate.exists():
                return candidate
    return home / "index.html"


def resolve_links(site: Path) -> None:
    """Make `#site/PATH` point to that path of the site, and `#edition/CODE` to the same page in that language."""
    for page in site.rglob("*.html"):

        def relative(link: re.Match[str], page: Path = page) -> str:
            target = site / link[2] if link[1] == "site" else _counterpart(site, page, link[2])
            address = Path(os.path.relpath(target, page.parent)).as_posix()
            return f'"{address}"' + (f' hreflang="{link[2]}"' if link[1] == "edition" else "")

        text = re.sub(r'"[./]*#(site|edition)/([^"]+)"', relative, page.read_text(encoding="utf-8"))
        page.write_text(text, encoding="utf-8")


class _Page(HTMLParser):
    def __init__(self, path: Path) -> None:
        super().__init__()
        self.links: list[tuple[str, str]] = []
        self.ids: set[str] = {""}
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.links += [(tag, value) for name, value in attrs if name in ("href", "src") and value]
        self.ids |= {value for name, value in attrs if name == "id" and value}


def faulty_links(site: Path) -> list[str]:
    """Each link to a file or an anchor that the site lacks, and each thing that a page loads from another host."""
    pages = {path.resolve(): _Page(path) for path in site.rglob("*.html")}

    def is_faulty(path: Path, tag: str, link: str) -> bool:
        url = urlsplit(link)
        if url.scheme or url.netloc:
            return bool(url.netloc) and tag != "a"
        target = (path.parent / unquote(url.path)).resolve() if url.path else path
        return not target.exists() or (target in pages and unquote(url.fragment) not in pages[target].ids)

    return [
        f"{path.name}: {link}"
        for path in pages
        for tag, link in pages[path].links
        if is_faulty(path, tag, link)
    ]
