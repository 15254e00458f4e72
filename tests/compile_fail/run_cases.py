"""Checks that each mistake in the *.cases files is exactly one compile error.

usage: run_cases.py GENERATOR INCLUDE_DIR COMPILER [PART_OF_A_TITLE]

A case is a header, written as a diff from the mistake to its fix:

    == The title
    error: text that the error must hold; repeat this line for more
      struct Order {
        int id;
    -   HBDAO_ENTITY(table("ORDERS"));
    +   HBDAO_ENTITY(key(c.id));
      };
    use:
      (void)dao.count();

The generator runs on the fixed header, so a change of members makes its output stale. The header
is then compiled with that output and prelude.hpp's use of the DAO of `Order`, followed by the
statements under `use:`, if any. Those may be a diff too, and see `database`, `dao`, `order` and
the columns `c`. The fixed versions must compile without a warning.
"""

import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
FLAGS = ["-std=c++20", "-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Wconversion", "-Werror"]
MOST_LINES = 50

USE = """
void use_{entity}(const hbdao::Database& database, {entity}& order) {{
  [[maybe_unused]] const {entity}Dao dao{{database}};
  [[maybe_unused]] constexpr auto c = hbdao::columns<{entity}>;
  use_dao(database, order);
{statements}
}}
"""


@dataclass
class Case:
    title: str
    errors: list[str]
    entity: str
    header: list[str]
    statements: list[str]

    def source(self, side: str, generated: str) -> str:
        use = USE.format(entity=self.entity, statements=pick(self.statements, side))
        return pick(self.header, side) + generated + use


def pick(lines: list[str], side: str) -> str:
    """One side of a diff."""
    return "".join(line[1:] + "\n" for line in lines if line[:1] in (" ", side))


def read_case(text: str, number: int) -> Case:
    # Types get the case's number, so that all fixed versions can share one compile.
    title, _, text = text.partition("\n")
    types = "|".join(re.findall(r"\b(?:struct|class|enum) ([A-Z]\w*)", text))
    text = re.sub(rf"\b({types})(?=Dao\b|\b)", rf"\g<1>{number}", text)
    header, _, statements = text.partition("\nuse:\n")
    errors = re.findall(r"^error: (.*)", header, re.M)
    return Case(title, errors, f"Order{number}", header.splitlines(), statements.splitlines())


def read_cases() -> list[Case]:
    texts = [
        text
        for path in sorted(HERE.glob("*.cases"))
        for text in re.split(r"^== ", path.read_text(), flags=re.M)[1:]
    ]
    return [read_case(text, number) for number, text in enumerate(texts)]


def generate(generator: str, include: str, cases: list[Case], folder: Path) -> list[str]:
    """Each case's generated code, cut from the output of a single run."""
    header, output = folder / "fixed.hpp", folder / "fixed.dao.hpp"
    prelude = f'#include "{HERE / "prelude.hpp"}"\n'
    header.write_text(prelude + "".join(pick(case.header, "+") for case in cases))
    subprocess.run([generator, header, "-o", output, "--", "-I", include], check=True)
    text = output.read_text()
    pragmas = "".join(re.findall(r"^#pragma GCC diagnostic (?:error|ignored).*\n", text, re.M))
    rest = text.partition(pragmas)[2]
    pieces = []
    for case in cases:
        piece, alias, rest = rest.partition(f"::hbdao::Dao<::{case.entity}>;\n")
        body = pragmas + piece + alias
        pieces.append(f"#pragma GCC diagnostic push\n{body}#pragma GCC diagnostic pop\n")
    return pieces


def complaint_about(case: Case, output: str) -> str:
    count = len(re.findall(r"^\S+: (?:fatal )?error: ", output, re.M))
    if count != 1:
        return f"expected one error, got {count}"
    if len(output.splitlines()) > MOST_LINES:
        return f"the error takes over {MOST_LINES} lines"
    if not case.errors:
        return "the case has no error: line"
    return "".join(f"missing: {text} " for text in case.errors if text not in output)


def main(generator: str, include: str, compiler: str, wanted: str = "") -> int:
    cases = [case for case in read_cases() if wanted in case.title]
    if not cases:
        sys.exit("no case found")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        command = [compiler, *FLAGS, "-I", include]
        prelude = folder / "prelude.hpp"
        prelude.write_text(f'#include "{HERE / "prelude.hpp"}"\n')
        subprocess.run([*command, "-xc++-header", prelude, "-o", f"{prelude}.gch"], check=True)

        def compile_source(source: str) -> str:
            (folder / "case.cpp").write_text(source)
            arguments = [*command, "-fsyntax-only", "-include", "prelude.hpp", "case.cpp"]
            done = subprocess.run(
                arguments, cwd=folder, capture_output=True, text=True, check=False
            )
            return done.stderr or ("the compiler failed silently" if done.returncode else "")

        pairs = list(zip(cases, generate(generator, include, cases, folder), strict=True))
        failures = 0
        if output := compile_source("".join(case.source("+", code) for case, code in pairs)):
            failures += 1
            print(f"FAIL the fixed versions do not compile\n{output}")
        for case, code in pairs:
            output = compile_source(case.source("-", code))
            complaint = complaint_about(case, output)
            failures += bool(complaint)
            print(f"FAIL {case.title}: {complaint}" if complaint else f"ok   {case.title}")
            if complaint or wanted:
                print(output)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
