"""Lesson 16's download, with no connection. nbdev-test runs the lesson with one."""

import os
import socket
import subprocess
import sys


def test_with_no_connection_it_prints_one_line_and_does_not_retry(tmp_path):
    with socket.socket() as closed:  # bound, but not listening
        closed.bind(("127.0.0.1", 0))
        hub = {"HF_ENDPOINT": f"http://127.0.0.1:{closed.getsockname()[1]}", "HF_HUB_CACHE": str(tmp_path)}
        code = "from mnist_course.support.pretrained import fetch_weights\nassert not fetch_weights('resnet18.a1_in1k')"
        done = subprocess.run(
            [sys.executable, "-c", code], env=os.environ | hub, capture_output=True, text=True
        )
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.startswith("Skipped") and done.stdout.count("\n") == 1
