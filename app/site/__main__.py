"""`python -m backpath.site`, which `make site` runs."""

import sys
from argparse import ArgumentParser
from pathlib import Path
from subprocess import CalledProcessError

from ..course import use_course
from ..examples import NAMES
from ..messages import InputError
from .build import build

parser = ArgumentParser(prog="python -m backpath.site", description="Build Backpath as a static site.")
add = parser.add_argument
add("--course", type=Path, metavar="FOLDER", help="your own networks and lessons, to add to the menus")
add("--out", type=Path, default="site", metavar="FOLDER", help="where to write it (default: %(default)s)")
add("--pyodide", type=Path, default="node_modules/pyodide", metavar="FOLDER", help="default: %(default)s")
add("--cache", type=Path, default="build/wheels", metavar="FOLDER", help="keeps the wheels (default: %(default)s)")
given = parser.parse_args()
try:
    if given.course:
        use_course(given.course, NAMES)
    build(given.out, given.pyodide, given.cache)
except InputError as error:
    sys.exit(f"backpath: {error}")
except OSError as error:
    sys.exit(f"backpath: {error.filename}: {error.strerror}.")
except CalledProcessError:
    sys.exit("backpath: The site was not built. The cause is above.")
print(f"The site is in {given.out}. To try it: python3 -m http.server --bind 127.0.0.1 --directory {given.out}")
