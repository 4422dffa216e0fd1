"""Hold every library to AVX2, which is what most laptops have, and confirm that they obey."""

import os
import re
import subprocess
import sys

AVX2 = {
    "ATEN_CPU_CAPABILITY": "avx2",
    "ONEDNN_MAX_CPU_ISA": "AVX2",
    "MKL_ENABLE_INSTRUCTIONS": "AVX2",
    "OPENBLAS_CORETYPE": "Haswell",
    "NPY_DISABLE_CPU_FEATURES": "X86_V4 AVX512_ICL AVX512_SPR",
}
_PROBE = """
import numpy, threadpoolctl, torch
print("PyTorch:", torch.backends.cpu.get_cpu_capability())
print("NumPy:", {kind["current"] for loop in numpy.lib.introspect.opt_func_info().values() for kind in loop.values()})
for pool in threadpoolctl.threadpool_info():
    print("OpenBLAS:", pool["architecture"]) if pool["internal_api"] == "openblas" else None
torch.nn.Conv2d(16, 16, 3)(torch.rand(8, 16, 16, 16)), torch.rand(64, 64) @ torch.rand(64, 64)
"""


def _reports() -> str:
    """What each library says of the instructions that it uses, in a fresh process."""
    environment = os.environ | {"ONEDNN_VERBOSE": "1", "MKL_VERBOSE": "1"}
    output = subprocess.check_output([sys.executable, "-c", _PROBE], env=environment, text=True)
    return "\n".join(re.findall(r"PyTorch: .*|NumPy: .*|OpenBLAS: .*|isa:.*|MKL_VERBOSE oneMKL.*", output))


def choose_instructions(capped: bool) -> str:
    """Set the environment for the measurements' processes, and name the instruction set that they will use."""
    for name in AVX2:
        os.environ.pop(name, None)
    reports = _reports()
    if capped and "AVX512" in reports:
        os.environ.update(AVX2)
        if re.search("AVX-?512|X86_V4|Skylake|Cooperlake|Sapphire", reports := _reports()):
            raise SystemExit(f"A library did not take the cap to AVX2:\n{reports}")
    return re.findall("PyTorch: (.*)", reports)[0]
