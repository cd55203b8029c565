"""The shared library, used as the manual says."""
import os
import re
import shlex
import subprocess

from harness import PROGRAM, ROOT, ProgramTest

BUILD = PROGRAM.parent


class Library(ProgramTest):
    def output(self, *command, **environment):
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True,
                              env={**os.environ, **environment}, check=False)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout

    def library(self):
        return BUILD / "libphyssim.so"

    def test_the_example_prints_what_the_manual_shows(self):
        page = (ROOT / "docs/library.md").read_text()
        self.write("example.c", re.search(r"```c\n(.*?)```", page, re.S)[1])
        command, printed = re.search(r"```console\n\$ (.*?)\n(.*?)```", page, re.S).groups()
        folder = self.library().parent
        flags = "-Wall -Wextra -Werror " + shlex.join([f"-I{ROOT / 'src'}", f"-L{folder}"])
        if "libasan" in self.output("ldd", self.library()):
            flags += " -fsanitize=address,undefined"
        command = command.replace("$(pkg-config --cflags --libs physsim)", flags + " -lphyssim")
        self.assertEqual(self.output("sh", "-c", command, LD_LIBRARY_PATH=str(folder)), printed)

    def test_it_exports_the_header_and_no_more(self):
        declared = re.findall(r"PHYSSIM_API [^(#]*?(\w+)\(", (ROOT / "src/physsim.h").read_text())
        symbols = self.output("nm", "--dynamic", "--defined-only", "-j", self.library())
        self.assertEqual(set(symbols.split()), set(declared) - {"__attribute__"})
