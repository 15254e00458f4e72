"""Runs hbdao-gen as a user does. Meson passes the program in HBDAO_GEN."""

import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
GENERATOR = Path(os.environ["HBDAO_GEN"]).resolve()

# The generator looks only for this member, so most tests can skip parsing the library.
ANNOTATION = "static constexpr int hbdao_entity(auto) { return 0; }"
ENTITY = f"struct Order {{ int id; {ANNOTATION} }};\n"


class InFolder(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.out = self.folder / "out.hpp"

    def write(self, name: str, text: str) -> Path:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def execute(self, *command: str | Path, status: int = 0) -> str:
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done.stderr if status else done.stdout

    def generate(self, header: str | Path, *more: str, status: int = 0) -> str:
        return self.execute(GENERATOR, header, "-o", "out.hpp", *more, status=status)

    def files(self) -> list[str]:
        return sorted(path.name for path in self.folder.iterdir())


class Output(InFolder):
    def test_matches_the_golden_files(self) -> None:
        goldens = sorted(HERE.glob("golden/*.expected"))
        self.assertTrue(goldens)
        for golden in goldens:
            with self.subTest(golden.name):
                self.generate(golden.with_suffix(".hpp"))
                self.assertEqual(self.out.read_text(), golden.read_text())

    def test_takes_cpp23_with_the_standard_library_that_clang_has(self) -> None:
        release = self.write("release.cpp", "#include <version>\n_GLIBCXX_RELEASE\n")
        number = self.execute(os.environ["HBDAO_CLANG"], "-E", "-P", release).split()[-1]
        uses = "#include <utility>\nusing std::to_underlying;\n"
        check = f"static_assert(_GLIBCXX_RELEASE == {number});\n"
        self.generate(self.write("order.hpp", uses + check + ENTITY))
        self.assertIn("OrderDao", self.out.read_text())

    def test_is_the_same_from_any_folder(self) -> None:
        header = self.write("a/order.hpp", ENTITY)
        self.write("b/c/order.hpp", ENTITY)
        outputs = set()
        for path in (header, "a/order.hpp", "./b/../b/c/order.hpp"):
            self.generate(path)
            outputs.add(self.out.read_text())
        self.assertEqual(len(outputs), 1)

    def test_includes_the_header_as_asked(self) -> None:
        self.generate(self.write("order.hpp", ENTITY), "--include", "model/order.hpp")
        self.assertIn('#include "model/order.hpp"\n', self.out.read_text())

    def test_gives_a_dao_name_to_the_first_entity_that_wants_it(self) -> None:
        text = f"struct A {{ {ENTITY} }};\n" + ENTITY.replace("Order", "AOrder")
        self.generate(self.write("order.hpp", text))
        self.assertEqual(
            re.findall("using .*", self.out.read_text()),
            ["using AOrderDao = ::hbdao::Dao<::A::Order>;"],
        )

    def test_leaves_structs_that_cannot_be_walked_to_a_codec(self) -> None:
        text = f"""
            #include <array>
            #include <cstddef>
            #include <optional>
            #include <utility>
            struct Base {{ int a; }};
            template <class T> struct Derived : Base {{ T b; }};
            template <class T> struct Built {{ Built(); T b; }};
            class Private {{ int a; }};
            struct Bits {{ int a : 2; }};
            struct Empty {{}};
            struct Order {{
              Derived<int> derived; Built<int> built; Private hidden; Bits bits; Empty empty;
              std::pair<int, int> pair; std::optional<std::array<int, 3>> array; std::byte byte;
              {ANNOTATION}
            }};"""
        self.generate(self.write("order.hpp", text))
        self.assertEqual(re.findall(r"HBDAO_\w+", self.out.read_text()), ["HBDAO_COLUMN"] * 8)


class Refusals(InFolder):
    def test_reports_every_marked_line_and_no_other(self) -> None:
        headers = sorted(HERE.glob("refused/*.hpp"))
        self.assertTrue(headers)
        for header in headers:
            with self.subTest(header.name):
                expected = {
                    number: line.partition("// error: ")[2]
                    for number, line in enumerate(header.read_text().splitlines(), 1)
                    if "// error: " in line
                }
                pattern = rf"^{re.escape(str(header))}:(\d+):\d+: error: (.*)"
                found = re.findall(pattern, self.generate(header, status=1), re.M)
                self.assertCountEqual([int(number) for number, _ in found], expected)
                for number, message in found:
                    self.assertIn(expected[int(number)], message)
                self.assertEqual(self.files(), [])

    def test_an_error_removes_the_earlier_output(self) -> None:
        self.generate(self.write("order.hpp", ENTITY))
        self.generate(self.write("order.hpp", ENTITY + "oops"), status=1)
        self.assertEqual(self.files(), ["order.hpp"])

    def test_never_overwrites_a_source_file(self) -> None:
        sources = {"order.hpp": '#include "part.hpp"\n' + ENTITY, "part.hpp": "int a;"}
        for name, text in sources.items():
            self.write(name, text)
        (self.folder / "link.hpp").symlink_to("order.hpp")
        for targets in (
            ["-o", "./order.hpp"],
            ["-o", "link.hpp"],
            ["-o", "part.hpp"],
            ["-o", "."],
            ["-o", "out.hpp", "--depfile", "order.hpp"],
            ["-o", "out.hpp", "--depfile", "part.hpp"],
        ):
            with self.subTest(targets):
                said = self.execute(GENERATOR, "order.hpp", *targets, status=1)
                self.assertIn("refusing to overwrite", said)
                for name, text in sources.items():
                    self.assertEqual((self.folder / name).read_text(), text)

    def test_names_the_cause_of_a_bad_command(self) -> None:
        self.write("order.hpp", ENTITY)
        self.write('quo"te.hpp', ENTITY)
        for arguments, status, cause in (
            ("", 2, "missing HEADER"),
            ("order.hpp", 2, "missing -o OUT"),
            ("order.hpp more.hpp -o x", 2, "one header at a time"),
            ("order.hpp -o x -Ifoo", 2, "[-- compiler flags]"),
            ("absent.hpp -o x", 1, "cannot read the header absent.hpp"),
            ("order.hpp -o absent/x", 1, "cannot write absent/x: No such file"),
            ("order.hpp -o x --depfile x", 1, "are the same file"),
            ("order.hpp -o x --flags-from absent", 1, "cannot read the flags in absent"),
            ("order.hpp -o x -- --nonsense", 1, "--nonsense"),
            ("order.hpp -o x -- -std=c++99", 1, "check the compiler flags"),
            ('quo"te.hpp -o x', 1, "rename the header"),
        ):
            with self.subTest(arguments):
                said = self.execute(GENERATOR, *arguments.split(), status=status)
                self.assertIn(cause, said)
                self.assertEqual(self.files(), ["order.hpp", 'quo"te.hpp'])


class CommandLine(InFolder):
    def test_help_and_version(self) -> None:
        self.assertIn("example:\n  hbdao-gen ", self.execute(GENERATOR, "--help"))
        self.assertRegex(self.execute(GENERATOR, "--version"), r"^hbdao-gen \d+\.\d+")

    def test_passes_flags_on_and_tolerates_those_of_gcc(self) -> None:
        self.write("vendor/part.hpp", ENTITY.replace("id", "MEMBER").replace(ANNOTATION, ""))
        text = f"#include <part.hpp>\nstruct Top {{ Order order; {ANNOTATION} }};"
        flags = "-Ivendor -DMEMBER=chosen -Werror -Wlogical-op -Wno-maybe-uninitialized"
        self.generate(self.write("top.hpp", text), "--", *flags.split())
        self.assertIn("HBDAO_COLUMN(chosen);", self.out.read_text())

    def test_reads_flags_from_a_file_and_depends_on_it(self) -> None:
        self.write("flags", "-DMEMBERS=int first; int second\n\n")
        header = self.write("order.hpp", ENTITY.replace("int id", "MEMBERS"))
        self.generate(header, "--flags-from", "flags", "--depfile", "out.d")
        self.assertIn("HBDAO_COLUMN(second);", self.out.read_text())
        self.assertIn("\nflags:\n", (self.folder / "out.d").read_text())

    def test_an_installed_copy_uses_the_headers_installed_with_it(self) -> None:
        program = self.folder / os.environ["HBDAO_BINDIR"].lstrip("/") / "hbdao-gen"
        program.parent.mkdir(parents=True)
        shutil.copy(GENERATOR, program)
        include = os.environ["HBDAO_INCLUDEDIR"].lstrip("/")
        self.write(f"{include}/hbdao/entity.hpp", f"#define INSTALLED {ANNOTATION}")
        self.write("a.hpp", "#include <hbdao/entity.hpp>\nstruct A { int id; INSTALLED };")
        self.execute(program, "a.hpp", "-o", "out.hpp")
        self.assertIn("using ADao", self.out.read_text())


class Depfile(InFolder):
    def test_ninja_reruns_the_generator_only_after_an_included_file_changes(self) -> None:
        part = self.write("odd #1 $x: y/part.hpp", "#include <cstddef>\n")
        self.write("my order.hpp", '#include "odd #1 $x: y/part.hpp"\n' + ENTITY)
        self.write(
            "build.ninja",
            f"rule gen\n  command = '{GENERATOR}' $in -o $out --depfile out.d\n"
            "  depfile = out.d\nbuild my$ out.hpp: gen my$ order.hpp\n",
        )
        self.execute("ninja")
        self.assertIn("no work to do", self.execute("ninja", "-n"))
        later = (self.folder / "my out.hpp").stat().st_mtime + 10
        os.utime(part, (later, later))
        self.assertIn("my order.hpp", self.execute("ninja", "-n"))


if __name__ == "__main__":
    unittest.main()
