"""Replays the fuzzers' seeds, and every input that once made a target fail."""
import subprocess

from harness import PROGRAM, ROOT, ProgramTest


class FuzzInputs(ProgramTest):
    def test_no_target_fails_on_them(self):
        folders = sorted((ROOT / "tests/fuzz/inputs").iterdir())
        self.assertTrue(folders)
        for folder in folders:
            with self.subTest(folder.name):
                done = subprocess.run([PROGRAM.parent / f"tests/fuzz_{folder.name}",
                                       *sorted(folder.iterdir())], cwd=ROOT, timeout=300,
                                      capture_output=True, errors="replace", check=False)
                self.assertEqual(done.returncode, 0, done.stderr)
