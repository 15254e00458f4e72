"""Builds and runs consumer/ by each route of docs/install.md, outside the checkout."""

import argparse
import os
import re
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
parser.add_argument("--compiler", required=True)
OPTIONS, UNITTEST_ARGUMENTS = parser.parse_known_args()

CONSUMER = Path(__file__).resolve().parent / "consumer"
ROOT = CONSUMER.parents[2]
WARNINGS = ["-Wall", "-Wextra", "-Wpedantic", "-Wconversion", "-Wshadow", "-Werror"]


def install(destination: Path) -> Path:
    """Gives the prefix."""
    command = ["meson", "install", "-C", OPTIONS.build, "--no-rebuild", "--quiet", "--destdir"]
    subprocess.run([*command, destination], check=True)
    prefix = destination / Path(OPTIONS.prefix).relative_to("/")
    for file in (prefix / OPTIONS.libdir).glob("pkgconfig/*.pc"):
        replace(file, f"prefix={OPTIONS.prefix}\n", f"prefix={prefix}\n")
    return prefix


def replace(file: Path, old: str, new: str) -> None:
    text = file.read_text()
    assert old in text, f"{file} lacks {old}"
    file.write_text(text.replace(old, new))


class Project(unittest.TestCase):
    """A copy of the consumer, and an installation that no search path leads to."""

    def setUp(self) -> None:
        self.scratch = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.folder = shutil.copytree(CONSUMER, self.scratch / "notes")
        self.prefix = install(self.scratch / "installed")
        self.libdir = self.prefix / OPTIONS.libdir
        sanitize = [] if OPTIONS.sanitize == "none" else [f"-fsanitize={OPTIONS.sanitize}"]
        self.environment = os.environ | {
            "CXX": OPTIONS.compiler,
            "CXXFLAGS": shlex.join(WARNINGS + sanitize),
            "LDFLAGS": shlex.join(sanitize),
            "CCACHE_BASEDIR": str(self.scratch),
            "LD_LIBRARY_PATH": "",
        }

    def execute(self, *command: str | Path, status: int = 0) -> str:
        done = subprocess.run(
            command, cwd=self.folder, env=self.environment, capture_output=True, text=True
        )
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done.stdout + done.stderr

    def use_pkg_config(self) -> None:
        """It sees nothing else, as on a machine without the stores' development files."""
        self.environment["PKG_CONFIG_LIBDIR"] = str(self.libdir / "pkgconfig")

    def check_keeps_notes(self, program: str) -> None:
        url = (self.folder / "data").as_uri()
        self.assertEqual(self.execute(program, url, "b", "first"), "b=first\n")
        self.assertEqual(self.execute(program, url, "a", "second"), "a=second\nb=first\n")

    def check_regenerates(self, build: list[str], dry_run: list[str]) -> None:
        """`dry_run` names the generated header if and only if it is out of date."""

        def files() -> dict[Path, int]:
            return {path: path.stat().st_mtime_ns for path in self.folder.rglob("*")}

        before = files()
        self.execute(*build)
        self.assertEqual(files(), before, "an unchanged build wrote files")

        replace(self.folder / "include/colour.hpp", "pink", "pink, green")
        self.execute(*build)
        [generated] = self.folder.rglob("note.dao.hpp")
        self.assertIn("green", generated.read_text())

        self.assertNotIn("note.dao.hpp", self.execute(*dry_run))
        replace(self.folder / "note.hpp", "text", "body")
        self.assertIn("note.dao.hpp", self.execute(*dry_run))


class Meson(Project):
    def test_installed(self) -> None:
        self.use_pkg_config()
        self.execute("meson", "setup", "build", "--wrap-mode=nofallback", "-Dbuildtype=plain")
        self.execute("ninja", "-C", "build")
        self.check_keeps_notes("build/notes")
        self.check_regenerates(["ninja", "-C", "build"], ["ninja", "-C", "build", "-n", "-v"])

    def test_subproject_from_git(self) -> None:
        origin = self.scratch / "hbdao"
        for name in ("codegen", "include", "packaging", "src"):
            shutil.copytree(ROOT / name, origin / name)
        for name in ("meson.build", "meson_options.txt"):
            shutil.copy(ROOT / name, origin)
        git = ["git", "-C", str(origin), "-c", "user.name=test", "-c", "user.email=test@localhost"]
        self.execute(*git, "init", "--initial-branch=main")
        self.execute(*git, "add", ".")
        self.execute(*git, "commit", "--no-gpg-sign", "--message=Copy the library")
        replace(self.folder / "subprojects/hbdao.wrap", "file:///path/to/hbdao", origin.as_uri())

        # Only what compiles quickly. These flags would reach the library's own sources too.
        del self.environment["CXXFLAGS"], self.environment["LDFLAGS"]
        options = [f"-Dhbdao:{name}=disabled" for name in ("file", "hbase", "thrift", "cli")]
        options += ["--force-fallback-for=hbdao", "-Dbuildtype=plain", "-Dwerror=true"]
        self.execute("meson", "setup", "build", *options)
        self.execute("ninja", "-C", "build", "notes")
        self.assertEqual(self.execute("build/notes", "memory://", "a", "text"), "a=text\n")


class CMake(Project):
    def configure(self, *options: str, status: int = 0) -> str:
        prefix = f"-DCMAKE_PREFIX_PATH={self.prefix}"
        return self.execute("cmake", "-B", "build", "-G", "Ninja", prefix, *options, status=status)

    def test_installed(self) -> None:
        self.configure()
        self.execute("ninja", "-C", "build", "notes")
        self.check_keeps_notes("build/notes")
        build = ["ninja", "-C", "build", "notes"]
        self.check_regenerates(build, [*build, "-n"])

    def test_admin_tool_in_cpp23_from_a_library_of_entities(self) -> None:
        self.configure("-DCMAKE_CXX_STANDARD=23")
        self.execute("ninja", "-C", "build", "notes-admin")
        admin = ["build/notes-admin", "--url", (self.folder / "data").as_uri()]
        self.execute(*admin, "schema", "apply")
        self.execute(*admin, "put", "Note", "id=a", "colour=pink")
        self.assertIn("pink", self.execute(*admin, "get", "Note", "a"))

    def test_refuses_a_version_that_may_differ(self) -> None:
        replace(self.folder / "CMakeLists.txt", "hbdao 0.1", "hbdao 0.0.1")
        self.assertIn("compatible", self.configure(status=1))

    def test_checked_in_code_needs_no_generator(self) -> None:
        generator = self.prefix / "bin/hbdao-gen"
        self.execute(
            generator, "note.hpp", "-o", "note.dao.hpp", "--", "-Iinclude", "-DWITH_COLOUR"
        )
        generator.unlink()
        self.assertIn("without hbdao-gen", self.configure(status=1))
        replace(self.folder / "CMakeLists.txt", "hbdao_generate(", "#")
        self.configure()
        self.execute("ninja", "-C", "build", "notes")
        self.check_keeps_notes("build/notes")


class ByHand(Project):
    def test_makefile_with_pkg_config(self) -> None:
        self.use_pkg_config()
        self.environment["LD_LIBRARY_PATH"] = str(self.libdir)
        self.execute("make")
        self.check_keeps_notes("./notes")
        self.check_regenerates(["make"], ["make", "--dry-run"])

    def test_the_memory_store_needs_only_the_include_folder(self) -> None:
        self.execute(
            self.prefix / "bin/hbdao-gen", "note.hpp", "-o", "note.dao.hpp", "--", "-Iinclude"
        )
        # This route compiles the whole engine, so it is the one that tries the oldest compilers.
        includes = ["-Iinclude", f"-I{self.prefix}/include"]
        for compiler in ["g++-12", "-std=c++20"], ["clang++-16", "-std=c++2b"]:
            self.execute(*compiler, *WARNINGS, *includes, "header_only.cpp")
            self.assertEqual(self.execute("./a.out", "hello"), "hello\n")


class Manual(unittest.TestCase):
    def test_its_build_files_are_those_built_here(self) -> None:
        names = {
            "meson": "meson.build",
            "ini": "subprojects/hbdao.wrap",
            "cmake": "CMakeLists.txt",
            "make": "Makefile",
        }
        page = (ROOT / "docs/install.md").read_text()
        for language, name in names.items():
            blocks = re.findall(rf"^```{language}\n(.*?)^```", page, re.M | re.S)
            self.assertTrue(blocks, language)
            for block in blocks:
                self.assertIn(block, (CONSUMER / name).read_text())


if __name__ == "__main__":
    unittest.main(argv=[__file__, *UNITTEST_ARGUMENTS])
