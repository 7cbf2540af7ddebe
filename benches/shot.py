"""Measures each stage of a whole shot of the people in $CROWDSIM_TEST_DATA.

python3 benches/shot.py [--agents 10000 100000] [--frames 48]

The people are textured, their motion is matched, and the camera is at eye level. Times
are wall-clock, on all cores. The first three stages leave out their set-up, and their
memory includes the stages before them. The last two are whole commands, on a cache.
"""

import argparse
import os
import re
import subprocess
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from people import square


class Run(NamedTuple):
    seconds: float
    megabytes: float
    output: str


def run(*command: object) -> Run:
    start = time.perf_counter()
    with tempfile.TemporaryFile("w+") as log:
        child = subprocess.Popen(list(map(str, command)), stdout=log, stderr=log)
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
        log.seek(0)
        output = log.read()
    if status != 0:
        raise SystemExit(f"failed: {command}\n{output}")
    return Run(seconds, usage.ru_maxrss / 1000, output)


def figure(pattern: str, output: str) -> float:
    found = re.search(rf"^{pattern}\s+([\d.]+)", output, re.MULTILINE)
    if not found:
        raise SystemExit(f"no {pattern!r} in:\n{output}")
    return float(found[1])


def measure(crowdsim: str, folder: str, agents: int, frames: int) -> dict[str, Run]:
    scene, cache = Path(folder, "square.toml"), Path(folder, "square.crowd")
    scene.write_text(square(agents, frames, True, is_matched=True))

    def bench(line: str, count: str | None, *flags: str) -> Run:
        """`line` gives milliseconds for each frame, or for each of `count`."""
        done = run(crowdsim, "bench", scene, *flags)
        times = figure(count, done.output) if count else frames
        return done._replace(seconds=figure(line, done.output) * times / 1000)

    run(crowdsim, "run", scene, "-o", cache)
    usd, film = cache.with_suffix(".usdc"), cache.with_suffix(".gif")
    return {
        "Simulating": bench("total", "steps:"),
        "Performance": bench("performance:", None, "--performance"),
        "Posing every joint": bench("posing:", None, "--poses"),
        "Export to `.usdc`": run(crowdsim, "export", cache, "-o", usd),
        "Preview at 1280 x 720": run(
            crowdsim, "preview", cache, "-o", film, "--every", 1, "--size", "1280x720"
        ),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=(__doc__ or "").splitlines()[0])
    parser.add_argument("--crowdsim", default="target/release/crowdsim")
    parser.add_argument("--agents", type=int, nargs="+", default=[10_000, 100_000])
    parser.add_argument("--frames", type=int, default=48)
    args = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        shots = [measure(args.crowdsim, folder, it, args.frames) for it in args.agents]
    heads = [f"{it:,} people: seconds | ms a frame | Memory, MB" for it in args.agents]
    print(f"| Stage, for {args.frames} frames | {' | '.join(heads)} |")
    print("|---|" + "--:|" * 3 * len(shots))
    for stage in shots[0]:
        cells = [
            f"{seconds:.2f} | {1000 * seconds / args.frames:.1f} | {megabytes:.0f}"
            for seconds, megabytes, _ in (shot[stage] for shot in shots)
        ]
        print(f"| {stage} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
