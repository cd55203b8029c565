"""`physsim sweep --slurm`. The test on a real Slurm runs only under tools/with-slurm."""
import os
import subprocess
import unittest

import test_sweep

ARGUMENTS = ["--vary", "speed=1:60:12", "--set", "word=it's $HOME"]


class Slurm(test_sweep.SweepTest):
    def test_submits_an_array_within_the_limit_and_a_collect(self):
        self.write("bin/sbatch", '#!/bin/sh\necho "$@" >>calls; echo "41;cluster"').chmod(0o755)
        self.write("bin/scontrol", "#!/bin/sh\necho 'MaxArraySize = 9'\n"
                   "echo 'SchedulerParameters = defer,max_array_tasks=3'").chmod(0o755)
        self.sweep(*ARGUMENTS, "-o", "d", "--slurm", "--sbatch=--time=5",
                   env={"PATH": str(self.folder / "bin")})
        array, collect = (self.folder / "calls").read_text().splitlines()
        self.assertIn("--time=5 --array=0-2 d/slurm/sweep.sh", array)
        self.assertIn("--dependency=afterany:41", collect)
        for task in "012":
            subprocess.run(["sh", self.folder / "d/slurm/sweep.sh"], cwd="/", check=False,
                           env={**os.environ, "SLURM_ARRAY_TASK_ID": task}, capture_output=True)
        self.assertEqual((self.folder / "d/results.csv").read_text(),
                         self.sweep(*ARGUMENTS, status=1).stdout)

    def test_says_when_there_is_no_slurm(self):
        done = self.sweep(*ARGUMENTS, "-od", "--slurm", env={"PATH": str(self.folder)}, status=2)
        self.assertIn("not on the PATH", done.stderr)

    @unittest.skipUnless(os.environ.get("PHYSSIM_TEST_SLURM"), "needs tools/with-slurm")
    def test_on_a_real_slurm(self):
        job = self.sweep(*ARGUMENTS, "-o", "100% d", "--slurm", "--sbatch=--time=5").stdout.strip()
        folder = self.folder / "100% d"
        log = folder / f"slurm/collect-{job}.log"
        self.wait_until(lambda: log.exists() and log.read_text())
        self.assertEqual(log.read_text(), "12 cases: 10 ok, 2 expect_failed\n")
        self.assertEqual(len(list(folder.glob("slurm/sweep-*.log"))), 5)
        self.assertEqual((folder / "results.csv").read_text(),
                         self.sweep(*ARGUMENTS, status=1).stdout)
