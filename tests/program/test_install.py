"""What `meson install` leaves, used from outside the checkout."""
import os
import subprocess

from harness import PROGRAM, ProgramTest


class Installed(ProgramTest):
    def setUp(self):
        super().setUp()
        self.shell(f"meson install -C '{PROGRAM.parent}' --no-rebuild --quiet --destdir \"$PWD\"")
        self.program = self.find("bin/physsim")

    def find(self, pattern):
        return next(self.folder.rglob(pattern))

    def shell(self, command):
        done = subprocess.run(["bash", "-ec", command], cwd=self.folder, capture_output=True,
                              text=True, timeout=300, check=False)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout

    def test_it_runs_and_views_an_example(self):
        self.shell(f"PATH={self.program.parent}; physsim example pendulum -o p.yaml;"
                   "physsim run p.yaml -o p.jsonl; physsim view p.jsonl -o p.html")
        self.assertEqual((self.folder / "p.jsonl").read_text(),
                         self.physsim("run", "p.yaml").stdout)
        self.assertGreater(os.path.getsize(self.folder / "p.html"), 100000)
        self.assertEqual(self.find("share/physsim/schemas/scene.schema.json").read_text(),
                         self.physsim("schema", "scene").stdout)

    def test_pkg_config_finds_the_library(self):
        self.write("version.c", "#include <physsim.h>\nint main() { return !physsim_version(); }")
        self.shell(f"export PKG_CONFIG_PATH={self.find('physsim.pc').parent};"
                   "cc version.c $(PKG_CONFIG_SYSROOT_DIR=$PWD pkg-config --cflags --libs physsim)")

    def test_the_man_page_has_the_options(self):
        page = self.find("man1/physsim.1").read_text().replace("\\-", "-")
        for text in ("physsim sweep SCENE", "--checkpoint-every", r"\fItext|json|junit\fR"):
            self.assertIn(text, page)

    def test_completion(self):
        for line, wanted in (("swe", "sweep"), ("run a.yaml --res", "--resume"), ("run a", ""),
                             ("diff --format ju", "junit"), ("example pendu", "pendulum")):
            self.assertEqual(self.shell(
                f". {self.find('completions/physsim.bash')}; COMP_WORDS=(physsim {line});"
                f"COMP_CWORD={len(line.split())}; _physsim; echo $COMPREPLY").strip(), wanted)
