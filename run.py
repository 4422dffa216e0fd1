"""Set up .venv if needed, then start the course.

python run.py                  update your lessons, and open them in JupyterLab
python run.py test [--quick]   run the checks (also: refresh, translations, site, benchmarks)
python run.py ARGS...          run mnist-course ARGS...
"""

import hashlib
import os
import platform
import re
import shutil
import signal
import subprocess
import sys

if not (3, 11) <= sys.version_info[:2] <= (3, 14) or sys.version_info[:3] == (3, 14, 1):
    message = "This course needs Python 3.11 to 3.14, except 3.14.1, and this is Python %d.%d.%d."
    sys.exit(message % sys.version_info[:3])

from pathlib import Path  # only now: Python 2 has no pathlib

TOOLS = {name: "tools." + name for name in ("test", "refresh", "translations", "site")}
TOOLS["benchmarks"] = "benchmarks"
OLDEST_TORCH = (2, 7)  # the bound in pyproject.toml
OLDEST_MACOS = 14  # that the pinned PyTorch has a wheel for
TORCH_FAMILY = r"(?mi)^(torch|torchvision|triton|sympy|setuptools|nvidia-.*|cuda-.*)==.*\n"
CPU_INDEX_URL = "https://download.pytorch.org/whl/cpu"
PIP_SOURCE_OPTIONS = r"(?m)^\S*\.(index-url|pypi-url|extra-index-url|find-links|no-index)='[^']"

root = Path(__file__).resolve().parent
venv = root / ".venv"
python = str(venv / ("Scripts/python.exe" if os.name == "nt" else "bin/python"))
pip = [python, "-m", "pip"]
args = sys.argv[1:] or ["lab"]
tool = TOOLS.get(args[0])
pins = (root / "constraints.txt").read_text()
checksum = hashlib.sha256(bytes(root) + pins.encode() + (root / "pyproject.toml").read_bytes()).hexdigest()
stamp = venv / "installed.txt"  # written last, so that the next start finishes an interrupted set-up
extra = "dev" if tool else "lab"


def use_relative_path():  # type: () -> None
    """The install writes `root` in UTF-8, which Python before 3.12.4 may fail to decode at start-up."""
    packages = "Lib/site-packages" if os.name == "nt" else "lib/*/site-packages"
    for file in venv.glob(packages + "/*mnist_course*.pth"):
        file.write_text(os.path.relpath(root, file.parent) + "\n")


def prefers_cpu_build():  # type: () -> bool
    """Whether this is Linux with no NVIDIA driver, and pip has no package source configured."""
    if sys.platform != "linux" or shutil.which("nvidia-smi") or os.path.exists("/proc/driver/nvidia"):
        return False
    config = subprocess.check_output(pip + ["config", "list"], text=True, errors="replace")
    return not re.search(PIP_SOURCE_OPTIONS, config)


def install_packages(*options):  # type: (*str) -> None
    command = pip + ["install", "--constraint", ".venv/constraints.txt"] + list(options)
    subprocess.check_call(command, cwd=root, stdout=sys.stderr)


if not stamp.exists() or stamp.read_text() not in (checksum + extra, checksum + "dev"):
    sys.stderr.write("Setting up .venv. A first start downloads about 500 MB, or 3 GB with CUDA on Linux.\n")
    try:
        use_relative_path()
        if not os.path.exists(python):
            subprocess.check_call([sys.executable, "-m", "venv", "--without-pip", str(venv)])
        if subprocess.run(pip + ["--version"], capture_output=True).returncode:
            subprocess.check_call([python, "-m", "ensurepip"], stdout=sys.stderr)
        frozen = subprocess.check_output(pip + ["list", "--format=freeze"], text=True)
        torch = re.search(r"(?m)^torch==(\d+)\.(\d+).*\n", frozen)
        torch = torch if torch and (int(torch[1]), int(torch[2])) >= OLDEST_TORCH else None
        if torch and torch[0] not in pins:
            sys.stderr.write("Keeping your " + torch[0])
            pins = torch[0] + re.sub(TORCH_FAMILY, "", pins)
        elif 0 < int(platform.mac_ver()[0].partition(".")[0] or 0) < OLDEST_MACOS:
            pins = re.sub(TORCH_FAMILY, "", pins)  # pip then takes the last PyTorch that was built for it
        (venv / "constraints.txt").write_text(pins)
        if (not torch or "+cpu" in torch[0] and "torchvision==" not in frozen) and prefers_cpu_build():
            try:  # without dependencies, whose pinned versions this index may lack
                install_packages(
                    "--index-url", CPU_INDEX_URL, "--retries=1", "--no-deps", "torch", "torchvision"
                )
            except subprocess.CalledProcessError:
                sys.stderr.write("PyTorch's CPU build is not available; installing the default build.\n")
        install_packages("--editable", ".[%s]" % extra)
    except (subprocess.CalledProcessError, KeyboardInterrupt):
        sys.exit(
            "The set-up did not finish. After an interruption, a network error or a full disk, run the same "
            "command to resume. For any other error above, see docs/troubleshooting.md."
        )
    use_relative_path()
    stamp.write_text(checksum + extra)

signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is for the program that we start
command = [tool] + args[1:] if tool else ["mnist_course"] + args
sys.exit(subprocess.call([python, "-m"] + command, cwd=root if tool else None))
