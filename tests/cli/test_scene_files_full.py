"""Long runs into scene.glb and scene.usda, however they end."""

import os
import resource
import signal
import subprocess
import time
import unittest

from players import BOTH, PlayerTest
from program import BLOCK, CLOTH, PROGRAM


class LongRuns(PlayerTest):
    def start(self, *options):
        """Returns at its first checkpoint. With a stated interval that comes at once, while the files are small."""
        command = [PROGRAM, "run", "scene.json", "-o", self.out, "--checkpoint", "1", *options]
        process = self.enterContext(subprocess.Popen(command, cwd=self.folder, stderr=subprocess.PIPE, text=True))
        self.addCleanup(process.kill)
        while not (self.out / "checkpoint.bin").exists():
            self.assertIsNone(process.poll())
            time.sleep(0.005)
        return process

    def test_a_long_run_is_cut_into_spans(self):
        self.simulate(self.scene(duration=0.1802, fps=10000, bodies=[{**BLOCK, "spin": [0, 900, 0]}]), *BOTH)
        glb, stage = self.open_both()
        self.assertEqual([len(mesh.weights) for mesh in glb.file.meshes], [901, 901, 3])
        self.assert_play(glb, stage, "block", 10000, [0, 1, 899, 900, 901, 1799, 1800, 1801, 1802])

    def test_a_run_resumes_however_it_ended(self):
        self.scene(fps=10, bodies=[BLOCK, CLOTH], colliders=[{"plane": {}}])
        for ending in "SIGINT", "SIGKILL", "full disk":
            self.out = self.folder / ending
            process = self.start(*BOTH, "--duration", "1e4")
            if ending == "full disk":
                limit = (self.out / "scene.usda.part").stat().st_size + 1_000_000
                resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (limit, limit))
                self.assertRegex(process.communicate()[1], "scene.usda: cannot be written.*--resume")
            else:
                process.send_signal(getattr(signal, ending))
                process.communicate()
            is_whole = (self.out / "scene.usda").exists()
            self.assertNotEqual((self.out / "scene.usda.part").exists(), is_whole)
            self.assertEqual((self.out / "scene.glb").exists(), ending != "SIGKILL")
            if ending != "full disk":  # where the frames that were kept may or may not leave room
                self.assertEqual(is_whole, ending == "SIGINT")
            if is_whole:
                summary = self.assert_whole("interrupted" if ending == "SIGINT" else "failed")
                self.assert_play(*self.open_both(), "block", 10, [0, summary["frames"] - 1])
            rows = len(next(self.out.glob("log.csv*")).read_text().splitlines())
            longer = *BOTH, "--duration", str(rows / 10 + 0.2)
            self.assertIn("resuming at frame", self.simulate("scene.json", *longer, "--resume").stderr)
            resumed = self.contents() | {"summary.json": ""}
            self.simulate("scene.json", *longer, "--force")
            self.assertTrue(resumed == self.contents() | {"summary.json": ""})

    def test_a_run_too_long_for_a_glb_file_says_so_at_once(self):
        self.scene(duration=1e6)
        process = self.start("--format", "glb")
        process.send_signal(signal.SIGINT)
        self.assertRegex(process.communicate()[1], r"scene.glb has room for only \d+ of the 60000001 frames")

    def test_memory_does_not_grow_with_the_frames(self):
        self.scene(fps=10000, bodies=[BLOCK])
        peaks = []
        for frames in 100, 1000, 30000:  # the first may compile kernels
            self.out = self.folder / str(frames)
            process = self.start("--format", "glb,usd", "--duration", str(frames / 10000))
            _, status, usage = os.wait4(process.pid, 0)
            self.assertEqual(status, 0)
            peaks.append(usage.ru_maxrss * 1024)
        self.assertLess(peaks[2] - peaks[1], (self.out / "scene.glb").stat().st_size / 10)


if __name__ == "__main__":
    unittest.main()
