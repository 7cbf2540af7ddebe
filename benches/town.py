"""Times walkers crossing a Moving AI map, each to one of a number of goals.

python3 benches/town.py Berlin_0_256.map [--walkers 10000] [--goals 200] [--threads 2]
"""

import argparse
import json
import random
import resource
import subprocess
import tempfile
from pathlib import Path

Cell = tuple[int, int]


def largest_open_area(path: Path) -> list[Cell]:
    """The cells of the largest part of a map that can be walked through."""
    rows = path.read_text().splitlines()[4:]
    unseen = {
        (x, z)
        for z, row in enumerate(rows)
        for x, cell in enumerate(row)
        if cell in ".GS"
    }
    largest: list[Cell] = []
    while len(unseen) > len(largest):
        area = [unseen.pop()]
        for x, z in area:
            sides = {(x + 1, z), (x - 1, z), (x, z + 1), (x, z - 1)} & unseen
            unseen -= sides
            area.extend(sides)
        largest = max(largest, area, key=len)
    return sorted(largest)


def write_scene(
    folder: Path, ground: Path, walkers: int, goals: int, steps: int
) -> Path:
    """A scene of walkers on distinct random cells, who leave at their goals."""
    cells, draw = largest_open_area(ground), random.Random(1)
    ends = draw.sample(cells, goals)
    lines = ["x,y,z,goal_x,goal_y,goal_z"]
    for index, (x, z) in enumerate(draw.sample(cells, walkers)):
        goal_x, goal_z = ends[index % goals]
        lines.append(f"{x}.5,0,{z}.5,{goal_x}.5,0,{goal_z}.5")
    (folder / "walkers.csv").write_text("\n".join(lines))
    scene = folder / "town.toml"
    scene.write_text(
        f"frames = [0, {steps}]\n[world]\nground = {json.dumps(str(ground.resolve()))}\n"
        '[[group]]\nkind = "walker"\npoints = "walkers.csv"\non_arrival = "leave"\n'
    )
    return scene


def processor_seconds(command: list[str], *, quiet: bool) -> float:
    """Runs a command, and gives the time that all its threads worked."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL if quiet else None)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("map", type=Path)
    parser.add_argument("--walkers", type=int, default=10_000)
    parser.add_argument("--goals", type=int, default=200)
    parser.add_argument("--steps", type=int, default=1440)
    parser.add_argument("--threads", default="2")
    parser.add_argument("--command", default="target/release/crowdsim")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        scene = write_scene(
            Path(folder), options.map, options.walkers, options.goals, options.steps
        )
        bench = [options.command, "bench", str(scene), "--threads", options.threads]
        set_up = processor_seconds([*bench, "--frames", "0:0"], quiet=True)
        stepping = processor_seconds(bench, quiet=False) - set_up
    print(f"processor time to load and set up: {set_up:.2f} s")
    print(f"steps a second of processor time: {options.steps / stepping:.0f}")


if __name__ == "__main__":
    main()
