"""Khronos's validator passes our glTF, and three.js finds in it what the cache holds."""

import json
import math
import unittest

from shots import ROOT, every_shot, fight, numbers, run

READER = ROOT / "tests" / "exports" / "read_gltf.mjs"


def box(points: list) -> list[float]:
    return [pick(axis) for pick in (min, max) for axis in zip(*points)]


class GltfTest(unittest.TestCase):
    def read(self, shot, *flags: str) -> list:
        path = shot.export("glb", *flags)
        report = json.loads(run("node", READER, path, *shot.frames))
        self.assertEqual(report["faults"], [], shot.name)
        return report["frames"]

    def test_skinned_agents_are_ours_within_a_millimetre(self):
        for shot in every_shot():
            for frame, agents in zip(shot.frames, self.read(shot), strict=True):
                for agent, ours in zip(agents, shot.points(frame), strict=True):
                    self.assertEqual(agent["shows"], ours is not None)
                    if ours:
                        miss = math.dist(agent["box"], box(ours))
                        self.assertLess(miss, 0.001, (shot.name, frame))

    def test_instanced_agents_follow_the_cache(self):
        shot = fight()
        rows, frames = shot.rows(), self.read(shot, "--bodies", "instanced")
        for frame, agents in zip(shot.frames, frames, strict=True):
            self.assertEqual(len(agents), 6)
            for index, agent in enumerate(agents):
                self.assertEqual(agent["shows"], (frame, index) in rows)
                if agent["shows"]:
                    place = numbers(rows[frame, index], "x y z")
                    self.assertLess(math.dist(agent["place"], place), 0.001)
