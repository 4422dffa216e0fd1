"""Development tasks, started as `python run.py NAME`."""

import sysconfig
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def script(name: str) -> str:
    """A command of this Python's environment, which need not be activated."""
    return str(Path(sysconfig.get_path("scripts"), name))
