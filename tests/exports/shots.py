"""Small caches for the tests of exports, and what each should hold."""

import atexit
import csv
import json
import os
import re
import subprocess
import tempfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILT = ROOT / os.environ.get("CARGO_TARGET_DIR", "target") / "debug"
DATA = os.environ.get("CROWDSIM_TEST_DATA")
_folder = tempfile.TemporaryDirectory()
atexit.register(_folder.cleanup)
DESK = Path(_folder.name)

ODD_NAME = '1é"; error \\ `quit` </script> @a@ $x'
# Far from the origin, at another rate, across frame 0, and with a death.
FIGHT = f"""frames = [-10, 330]
fps = 30
[[group]]
name = '{ODD_NAME}'
kind = 'soldier'
count = 3
at = [49998, 0, 0]
[[group]]
name = 'blue'
kind = 'soldier'
count = 3
at = [50002, 0, 0]
"""
EDITS = """[[edit]]
group = 'blue'
agents = [0]
hide = true
frames = [5, 9]
[[edit]]
group = 'blue'
agents = [1]
move = [0, 0, 7]
"""
RIGS = """frames = [1, 30]
[[group]]
kind = 'walker'
count = 2
goal = [9, 0, 9]
character = '{0}/characters/Knight.glb'
height = 1.9
[[group]]
kind = 'walker'
count = 2
at = [5, 0, 0]
goal = [-9, 0, 9]
character = '{0}/characters/Fox.glb'
character_scale = 0.01
"""


def run(*command: object) -> str:
    done = subprocess.run(
        [str(word) for word in command], cwd=DESK, capture_output=True, text=True
    )
    assert done.returncode == 0, f"{command}: {done.stdout[-2000:]}{done.stderr}"
    return done.stdout


def crowdsim(*words: object) -> str:
    return run(BUILT / "crowdsim", *words)


@dataclass(frozen=True)
class Shot:
    name: str
    # The frames on which it is compared.
    frames: tuple[int, ...]
    flags: tuple[str, ...] = ()

    def export(self, extension: str, *flags: str) -> Path:
        path = DESK / f"{self.name}{len(self.flags)}{''.join(flags)}.{extension}"
        detail = () if extension == "csv" else ("--detail", "low")
        crowdsim(
            "export", f"{self.name}.crowd", "-o", path, *detail, *self.flags, *flags
        )
        return path

    def rows(self) -> dict[tuple[int, int], dict[str, str]]:
        """The CSV export, by frame and id."""
        with self.export("csv").open(encoding="utf-8") as file:
            return {(int(r["frame"]), int(r["id"])): r for r in csv.DictReader(file)}

    def points(self, frame: int) -> list:
        """Our own skinned points by id, or None for the absent."""
        edits = self.flags[1:]
        tool = BUILT / "examples" / "points"
        return json.loads(run(tool, f"{self.name}.crowd", frame, *edits))


def numbers(row: dict[str, str], columns: str) -> list[float]:
    return [float(row[column]) for column in columns.split()]


@cache
def fight() -> Shot:
    (DESK / "fight.toml").write_text(FIGHT, encoding="utf-8")
    (DESK / "edits.toml").write_text(EDITS)
    crowdsim("run", "fight.toml")
    return Shot("fight", (-10, 4, 5, 9, 10, 100, 330), ("--edits", "edits.toml"))


@cache
def example(name: str) -> Shot:
    crowdsim("run", name, "--agents", 12, "--frames", "40:52")
    return Shot(name, (40, 47))


@cache
def rigs() -> list[Shot]:
    """Characters from files, if the test data is there."""
    if not DATA:
        print("Skipped characters from files: CROWDSIM_TEST_DATA is not set")
        return []
    (DESK / "rigs.toml").write_text(RIGS.format(Path(DATA).resolve().as_posix()))
    crowdsim("run", "rigs.toml")
    return [Shot("rigs", (1, 23))]


def every_shot() -> list[Shot]:
    listed = re.search(r"possible values: (.*?)]", crowdsim("new", "-h"), re.S)
    names = re.findall(r"[\w-]+", listed[1])
    assert "battle" in names
    return [fight(), *rigs(), *map(example, names)]
