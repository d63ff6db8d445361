"""What a user gets from `cmake --install`, the Debian package and pip, tried from outside the checkout."""

import os
import re
import shlex
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SOURCE = Path.cwd()
BUILD = Path(os.environ["TETSPRING"]).parent
CONSUMER = """
cmake_minimum_required(VERSION 3.20)
project(consumer C)
find_package(tetspring 0.1 REQUIRED)
add_executable(minimal minimal.c)
target_link_libraries(minimal tetspring::tetspring)
"""


class Install(unittest.TestCase):
    def setUp(self):
        self.scratch = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def run_(self, *command, **environment):
        done = subprocess.run(command, cwd=self.scratch, env=os.environ | environment, capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, f"{command}\n{done.stdout}\n{done.stderr}")
        return done.stdout

    def check_program(self, prefix):
        examples = prefix / "share/tetspring/examples"
        program = prefix / "bin/tetspring"
        self.run_(program, "run", examples / "drop.yaml", "-o", "out", "--duration", "0.02")
        self.assertTrue(list((self.scratch / "out").glob("*_0002.vtu")))
        manual = (prefix / "share/man/man1/tetspring.1").read_text()
        self.assertIn(r"\-\-output=DIR", manual)
        self.assertLessEqual({"run", "info", "devices"}, set(re.findall(r"(?m)^\.SS (\w+)", manual)))

    def test_an_installed_tree_works_after_it_is_moved(self):
        self.run_("cmake", "--install", BUILD, "--prefix", self.scratch / "first")
        prefix = (self.scratch / "first").rename(self.scratch / "moved")
        self.check_program(prefix)
        (self.scratch / "minimal.c").write_text((prefix / "share/tetspring/examples/minimal.c").read_text())

        (self.scratch / "CMakeLists.txt").write_text(CONSUMER)
        self.run_("cmake", "-G", "Ninja", "-B", "found", f"-DCMAKE_PREFIX_PATH={prefix}")
        self.run_("cmake", "--build", "found")
        by_cmake = self.run_("found/minimal")
        self.assertIn("the floor bears", by_cmake)

        (description,) = prefix.rglob("tetspring.pc")
        flags = self.run_("pkg-config", "--cflags", "--libs", "tetspring", PKG_CONFIG_PATH=str(description.parent))
        self.run_("cc", "minimal.c", "-o", "minimal", *shlex.split(flags))
        self.assertEqual(self.run_("./minimal"), by_cmake)

        exported = self.run_("nm", "--dynamic", "--defined-only", "-j", description.parents[1] / "libtetspring.so")
        header = (prefix / "include/tetspring.h").read_text()
        self.assertEqual(set(exported.split()), set(re.findall(r"(?m)^\w[^(\n]*\b(ts_\w+)\(", header)))

    def test_the_debian_package(self):
        self.run_("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", self.scratch)
        (package,) = self.scratch.glob("tetspring_*.deb")
        depends = self.run_("dpkg-deb", "--field", package, "Depends")
        for needed in ("libyaml", "libopencl", "pocl-opencl-icd | opencl-icd"):
            self.assertIn(needed, depends)
        self.run_("dpkg-deb", "--extract", package, "root")
        self.check_program(self.scratch / "root/usr")

    def test_pip_from_a_git_url_and_from_a_wheel(self):
        git = ("git", f"--git-dir={self.scratch / 'repository'}", f"--work-tree={SOURCE}")
        self.run_(*git, "init")
        self.run_(*git, "add", "--all")
        self.run_(*git, "-c", "user.name=test", "-c", "user.email=test@example.org", "commit", "-m", "All")
        # With the commit in the URL pip keeps the wheel that it built, so the library is compiled once.
        url = f"git+{(self.scratch / 'repository').as_uri()}@{self.run_(*git, 'rev-parse', 'HEAD').strip()}"
        settings = {"PIP_CACHE_DIR": str(self.scratch / "cache"), "SKBUILD_CMAKE_DEFINE": "CMAKE_C_FLAGS_RELEASE=-O0"}
        self.run_(sys.executable, "-m", "venv", "--without-pip", "--system-site-packages", "environment")
        python = self.scratch / "environment/bin/python"
        script = "import tetspring as ts; print(ts.__file__, ts.__version__, ts.Mesh.box([1] * 3, [2] * 3).info.tets)"
        version = self.run_(BUILD / "tetspring", "--version").split()[-1]

        def check_install(source):
            self.run_(python, "-m", "pip", "install", source, **settings)
            module, *answers = self.run_(python, "-c", script).split()
            self.assertEqual(answers, [version, "40"])
            self.assertIn(self.scratch, Path(module).parents)
            self.assertTrue(Path(module).with_name("py.typed").exists())
            self.run_(python, "-m", "pip", "uninstall", "--yes", "tetspring")

        check_install(url)
        self.run_(python, "-m", "pip", "wheel", "--no-deps", url, **settings)
        check_install(self.scratch / next(self.scratch.glob(f"tetspring-{version}-py3-none-*.whl")))


if __name__ == "__main__":
    unittest.main()
