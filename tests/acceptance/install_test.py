"""Installs a build into a temporary folder, and builds programs against nothing else."""

import argparse
import os
import shlex
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

parser = argparse.ArgumentParser()
parser.add_argument("--build", required=True)
parser.add_argument("--prefix", required=True)
parser.add_argument("--libdir", required=True)
parser.add_argument("--sanitize", required=True)
parser.add_argument("compiler", nargs="+")
OPTIONS = parser.parse_args()


class InstalledLibrary(unittest.TestCase):
    folder: Path
    prefix: Path
    libdir: Path

    @classmethod
    def setUpClass(cls) -> None:
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.prefix = cls.folder / Path(OPTIONS.prefix).relative_to("/")
        cls.libdir = cls.prefix / OPTIONS.libdir
        shutil.copytree(Path(__file__).parent / "consumer", cls.folder, dirs_exist_ok=True)
        cls.output("meson", "install", "-C", OPTIONS.build, "--no-rebuild", "--destdir", cls.folder)
        [generator] = cls.pkg_config("--variable=hbdao_gen")
        assert Path(generator).is_relative_to(cls.prefix), generator
        cls.output(generator, "note.hpp", "-o", "note.dao.hpp")

    @classmethod
    def output(cls, *command: str | Path) -> str:
        search_paths = {
            "PKG_CONFIG_PATH": str(cls.libdir / "pkgconfig"),
            "LD_LIBRARY_PATH": str(cls.libdir),
        }
        return subprocess.check_output(
            command, cwd=cls.folder, env=os.environ | search_paths, text=True
        )

    @classmethod
    def pkg_config(cls, *query: str) -> list[str]:
        moved = f"--define-variable=prefix={cls.prefix}"
        return shlex.split(cls.output("pkg-config", moved, *query, "hbdao"))

    def compile(self, *arguments: str) -> None:
        self.output(*OPTIONS.compiler, "-std=c++20", "-Wall", "-Wextra", "-Werror", *arguments)

    def test_pkg_config_builds_a_program_that_keeps_its_data(self) -> None:
        flags = self.pkg_config("--cflags", "--libs")
        if OPTIONS.sanitize != "none":
            flags.append(f"-fsanitize={OPTIONS.sanitize}")
        self.compile("linked.cpp", "-o", "linked", *flags)
        url = (self.folder / "data").as_uri()
        self.assertEqual(self.output("./linked", url, "b", "first"), "b=first\n")
        self.assertEqual(self.output("./linked", url, "a", "second"), "a=second\nb=first\n")

    def test_the_memory_store_needs_only_the_include_folder(self) -> None:
        self.compile("header_only.cpp", "-o", "header_only", f"-I{self.prefix}/include")
        self.assertEqual(self.output("./header_only", "hello"), "hello\n")


if __name__ == "__main__":
    unittest.main(argv=[__file__])
