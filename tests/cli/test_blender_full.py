"""Blender's Mesh Cache modifier plays the caches. This needs Debian's `blender`, which the scripts do not install."""

import json
import shutil
import subprocess
import unittest

import numpy
from program import BLOCK, ROOT, ProgramTest

# Two objects with a seam between them, and a vertex that no face uses.
FLAG = """v 9 9 9
v 0 1 0
v 0.3 1 0
v 0.3 1 0.3
v 0 1 0.3
v 0.3 1 0
v 0.6 1 0
v 0.6 1 0.3
v 0.3 1 0.3
vt 0 0
vt 1 0
vt 1 1
vt 0 1
o left
usemtl red
f 2/1 3/2 4/3 5/4
o right
usemtl blue
f 9/4 6/1 7/2 8/3
"""


@unittest.skipUnless(shutil.which("blender"), "Blender is not installed")
class Blender(ProgramTest):
    def test_the_mesh_cache_modifier_plays_every_frame(self):
        flag = {"mesh": str(self.write("flag.obj", FLAG)), "pins": [{"select": {"vertices": [1, 4]}}]}
        block = {**BLOCK, "translate": [1, 0.2, 0], "spin": [100, 0, 30]}
        scene = self.scene(duration=0.5, fps=24, bodies=[block, flag], colliders=[{"plane": {}}])
        self.simulate(scene, "--format", "mdd,pc2,npy")
        caches = [self.out / f"{body}.{extension}" for body in ("block", "flag") for extension in ("mdd", "pc2")]
        script = ["--python-exit-code", "1", "--python", ROOT / "tests/cli/in_blender.py", "--", "13", *caches]
        subprocess.run(["blender", "--background", "--factory-startup", *script], cwd=self.folder, check=True)
        shown = json.loads((self.folder / "shown.json").read_text())
        for cache in caches:
            frames = numpy.load(cache.with_suffix(".npy"))
            self.assertGreater(abs(frames[-1] - frames[0]).max(), 0.1)
            z_up = frames[:, :, [0, 2, 1]] * [1, -1, 1]
            numpy.testing.assert_allclose(shown[cache.name]["frames"], z_up, atol=1e-5)
        self.assertEqual((shown["flag.mdd"]["uv_layers"], shown["flag.mdd"]["materials"]), (1, ["red", "blue"]))


if __name__ == "__main__":
    unittest.main()
