"""Adjust an edition's search index, so that a name or a term leads to the right place."""

import json
import re
from pathlib import Path

from tools import ROOT

_ALSO_CALLED = re.compile(r"(?m)^\| [^|]+ \| ([^|,]+?) \|.*\. ([^.|]+?)이?라고도 함 \|$")


def _korean_spellings() -> dict[str, str]:
    """Each term of the glossary, and what else the glossary says that it is called."""
    return dict(_ALSO_CALLED.findall((ROOT / "docs/glossary.md").read_text(encoding="utf-8")))


def tune_search(index: Path, language: str) -> None:
    entries = json.loads(index.read_bytes())
    spellings = _korean_spellings() if language == "ko" else {}
    for entry in entries:
        if entry["href"].startswith("reference/") and entry["section"].isidentifier():
            # Quarto ranks the shortest title that matches highest, and the module's name is not the one sought.
            entry["title"], entry["section"] = entry["section"], f"{entry['section']} · {entry['title']}"
        for term, others in spellings.items():
            for field in "title", "section":
                if term in entry[field]:
                    entry[field] += f" ({others})"
    index.write_text(json.dumps(entries, ensure_ascii=False), encoding="utf-8")
