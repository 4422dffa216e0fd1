"""The watch that a check keeps on an answer, from another thread."""

import subprocess
import sys

from mnist_course.exercises import running

BUSY_ANSWER = """
import gc, threading, time
from mnist_course.exercises import running

running._TICK = 0.001
gc.set_threshold(1, 10**6, 10**6)
# Whenever the watching thread collects garbage, the answer runs on.
gc.callbacks.append(lambda *_: threading.current_thread().daemon or time.sleep(0.0002))


def deep(n, *_):
    return deep(n - 1, "x", "y") if n else time.sleep(0)


def wide(n, a="a", b="b", c="c", d="d", e="e"):
    return wide(n - 1) if n else time.sleep(0)


for _ in range(5):
    assert running.guarded(lambda: [(deep(n % 30), wide(n % 17)) for n in range(1500)]).error is None
"""


def test_watching_a_busy_answer_does_not_crash_python():
    subprocess.run([sys.executable, "-c", BUSY_ANSWER], check=True)


def test_a_slow_import_is_not_held_against_an_answer(tmp_path, monkeypatch):
    (tmp_path / "slow_to_start.py").write_text("import time\n\ntime.sleep(0.6)")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(running, "PATIENCE", 0.2)
    assert running.guarded(lambda: __import__("slow_to_start").__name__).value == "slow_to_start"

    def endless():
        while True:
            __import__("slow_to_start")

    assert isinstance(running.guarded(endless).error, running.NeverEnds)
