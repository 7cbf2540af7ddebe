"""Scenes of the people in $CROWDSIM_TEST_DATA, for the benchmarks of rendering."""

import json
import math
import os
from pathlib import Path

WALKS = "accad_female1/Female1_B03_Walk1.bvh", "accad_male1/Male1_B3_Walk.bvh"


def square(
    agents: int,
    frames: int,
    has_camera: bool,
    spacing: float = 1.8,
    is_matched: bool = False,
) -> str:
    """Women walk east and men west, through each other. The camera is at eye level, at
    the middle of the crowd's edge. They play a walk each, unless their motion is
    matched from the built-in capture."""
    data = Path(os.environ["CROWDSIM_TEST_DATA"]).resolve()
    side = spacing * math.sqrt(agents / 2)
    text = f"frames = [1, {frames}]\n"
    for sex, walk, way in zip(["Female", "Male"], WALKS, [1, -1], strict=True):
        people = sorted(map(str, data.glob(f"humans/{sex}_*/*_[0-9][0-9].fbx")))
        clips = f"clips = {{ walk = {json.dumps(str(data / 'mocap' / walk))} }}"
        text += f"""[[group]]
name = '{sex}'
kind = 'walker'
count = {agents // 2}
layout = 'grid'
spacing = {spacing}
at = [{way * spacing / 4}, 0, {way * spacing / 4}]
goal = [{way * 5000}, 0, 0]
character = {json.dumps(people)}
{"" if is_matched else clips}
height_spread = 0.05
"""
    eye, target = [0, 1.65, side / 2 + 4], [0, 1.3, side / 2 - 6]
    return text + has_camera * f"[[camera]]\nat = {eye}\nlook_at = {target}\n"
