"""What using a DAO costs the compiler."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from .process import ROOT, output_of
from .settings import Settings

ENTITY_COUNTS = (1, 10, 50)


@dataclass(frozen=True)
class Compilation:
    entities: int
    seconds: float
    runs: list[float]
    peak_megabytes: float


def write_sources(folder: Path, entities: int) -> None:
    """That many copies of dao_user.cpp's function, each with an entity of its own."""
    members = "".join(f"  std::string f{i}{{}};\n" for i in range(10))
    annotation = 'HBDAO_ENTITY(key(serial(c.id, "T", 9)), index("newest", desc(c.id)));'
    structs = "".join(
        f"struct Ticket{n} {{\n  std::string id{{}};\n{members}  {annotation}\n}};\n"
        for n in range(entities)
    )
    header = f"#pragma once\n#include <hbdao/entity.hpp>\nnamespace bench {{\n{structs}}}\n"
    (folder / "records.hpp").write_text(header)

    includes, start, rest = (ROOT / "bench/dao_user.cpp").read_text().partition("std::size_t use_")
    functions = (
        f"{start}{n}_{rest}".replace("bench::Ticket", f"bench::Ticket{n}") for n in range(entities)
    )
    (folder / "user.cpp").write_text(includes + "".join(functions))


def compile_once(source: Path) -> tuple[float, float]:
    """Seconds, and peak megabytes."""
    command = ["g++", "-std=c++23", "-O2", f"-I{ROOT}/include", "-c", str(source), "-o", os.devnull]
    start = time.perf_counter()
    with subprocess.Popen(command, env=os.environ | {"CCACHE_DISABLE": "1"}) as compiler:
        _, status, usage = os.wait4(compiler.pid, 0)
    if status:
        sys.exit("error: the compiler failed")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def time_compilation(entities: int, settings: Settings) -> Compilation:
    with tempfile.TemporaryDirectory(dir=settings.build) as name:
        folder = Path(name)
        write_sources(folder, entities)
        generator = settings.build / "codegen/hbdao-gen"
        output_of(generator, folder / "records.hpp", "-o", folder / "records.dao.hpp")
        # The long ones vary little.
        repeats = settings.repeats if entities == 1 else 1
        runs = [compile_once(folder / "user.cpp") for _ in range(repeats)]
    seconds = [run[0] for run in runs]
    return Compilation(entities, statistics.median(seconds), seconds, max(run[1] for run in runs))
