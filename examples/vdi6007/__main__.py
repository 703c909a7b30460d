"""Simulate a VDI 6007-1 room, and print its hourly means as JSON."""

import argparse
import json
import sys
from pathlib import Path

from .case import read_case
from .room import solve

parser = argparse.ArgumentParser(prog="python -m examples.vdi6007", description=__doc__)
parser.add_argument("case", type=Path, help="the room and its inputs, as JSON")
path = parser.parse_args().case
try:
    print(json.dumps(solve(read_case(path))))
except OSError as error:
    sys.exit(f"{path}: error: {error.strerror}")
except json.JSONDecodeError as error:
    sys.exit(f"{path}:{error.lineno}:{error.colno}: error: not JSON: {error.msg}")
except ValueError as error:
    sys.exit(f"{path}: error: {error}")
