"""Compiles each public header alone, and checks for warnings and for the stores' libraries."""

import argparse
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

INCLUDE = Path(__file__).resolve().parents[2] / "include"
WARNINGS = ["-Wall", "-Wextra", "-Wpedantic", "-Wconversion", "-Wshadow", "-Werror"]
OPT_IN = {
    "google/protobuf/": ("hbdao/protobuf.hpp",),
    "nlohmann/": ("hbdao/json.hpp", "hbdao/mapping/json/"),
    "boost/asio": (),
    "rocksdb/": (),
    "thrift/": (),
}


def check(compiler: list[str], header: str) -> str:
    """What is wrong, or nothing."""
    done = subprocess.run(
        [*compiler, *WARNINGS, f"-I{INCLUDE}", "-fsyntax-only", "-MD", "-MF-", "-xc++", "-"],
        input=f"#include <{header}>\n",
        capture_output=True,
        text=True,
    )
    if done.returncode != 0:
        return f"<{header}> does not compile alone:\n{done.stderr}"
    return "".join(
        f"<{header}> exposes {library}\n"
        for library, exempt in OPT_IN.items()
        if re.search(f"/include/{library}", done.stdout) and not header.startswith(exempt)
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--all", action="store_true", help="not just the entry headers; is slow")
    parser.add_argument("compiler", help="such as 'clang++-22 -std=c++23'")
    options = parser.parse_args()
    files = INCLUDE.glob("hbdao/**/*.hpp" if options.all else "hbdao/*.hpp")
    headers = sorted(file.relative_to(INCLUDE).as_posix() for file in files)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        failures = "".join(
            pool.map(lambda name: check(shlex.split(options.compiler), name), headers)
        )
    print(failures or f"{len(headers)} headers are sound")
    return 1 if failures or not headers else 0


if __name__ == "__main__":
    sys.exit(main())
