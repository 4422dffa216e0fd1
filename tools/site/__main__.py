"""Build the course site into _site/ with Quarto, and check its links."""

import argparse

from tools import ROOT
from tools.site.building import build

if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python run.py site", description=__doc__)
    parser.add_argument(
        "lessons",
        nargs="*",
        metavar="NN",
        help="for a preview, run only these lessons; the others then show their stored English outputs",
    )
    build(ROOT / "_site", tuple(number.zfill(2) for number in parser.parse_args().lessons) or ("",))
    print("The site is in _site/")
