"""Fill in a learner's copy with the course's solutions. It needs only the standard library."""

import re
from typing import Any


def solved(notebook: dict[str, Any]) -> dict[str, Any]:
    """The notebook with the solution under each exercise in place of its stub."""
    sources = {cell["id"]: "".join(cell["source"]) for cell in notebook["cells"]}
    sources |= {
        name.removesuffix("-help") + "-stub": re.findall(r"(?s)```python\n(.*)```", text)[0]
        for name, text in sources.items()
        if name.endswith("-help")
    }
    return notebook | {"cells": [cell | {"source": sources[cell["id"]]} for cell in notebook["cells"]]}
