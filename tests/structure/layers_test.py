"""Holds every #include of the library, the generator and the examples to layers.txt."""

import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

TABLE = Path(__file__).resolve().with_name("layers.txt")
ROOT = TABLE.parents[2]
INCLUDE = re.compile(r'\s*#\s*include\s*([<"])(.+?)[>"]')
ALWAYS_ALLOWED = re.compile(
    r"[a-z_]+|boost/(?!asio|beast).+|(sys|netinet|arpa|linux)/\w+\.h"
    r"|(dirent|fcntl|getopt|iconv|malloc|netdb|poll|pthread|pwd|sched|semaphore|spawn|unistd)\.h"
)


@dataclass
class Layer:
    name: str
    paths: list[str]
    allowed: list[str]

    def may_use_library(self, header: str) -> bool:
        prefixes = tuple(word.strip("<*>") for word in self.allowed if word.startswith("<"))
        return bool(ALWAYS_ALLOWED.fullmatch(header)) or header.startswith(prefixes)


def read_layers() -> list[Layer]:
    layers: list[Layer] = []
    for line in TABLE.read_text().splitlines():
        if line and not line.startswith("#"):
            name, paths, allowed = line.split("|")
            above = [layer.name for layer in layers]
            if stray := [word for word in allowed.split() if word[0] != "<" and word not in above]:
                sys.exit(f"{TABLE.name}: {name.strip()} names {stray}, which is not above it")
            layers.append(Layer(name.strip(), paths.split(), allowed.split()))
    return layers


LAYERS = read_layers()


def layer_of(file: Path) -> Layer | None:
    name = file.relative_to(ROOT).as_posix()
    matches = [(path, layer) for layer in LAYERS for path in layer.paths if name.startswith(path)]
    return max(matches, key=lambda match: len(match[0]))[1] if matches else None


def resolve(file: Path, header: str, quoted: bool) -> Path | None:
    """Our file of that name. Generated code counts as the file that it is made from."""
    source = re.sub(r"\.dao\.hpp$", ".hpp", re.sub(r"\.pb\.h$", ".proto", header))
    if re.fullmatch(r"thrift/(THBaseService|hbdao_gateway_types)\.h", header):
        source = "thrift/hbdao_gateway.thrift"
    folders = [ROOT / "include", ROOT / "src"]
    candidates = [folder / source for folder in ([file.parent, *folders] if quoted else folders)]
    return next((path.resolve() for path in candidates if path.is_file()), None)


def complaints(file: Path) -> Iterator[str]:
    layer = layer_of(file)
    if layer is None:
        yield f"{file.relative_to(ROOT)}: is in no layer"
        return
    for number, line in enumerate(file.read_text().splitlines(), 1):
        if not (match := INCLUDE.match(line)):
            continue
        if ours := resolve(file, match[2], quoted=match[1] == '"'):
            other = layer_of(ours)
            allowed = other is not None and other.name in [layer.name, *layer.allowed]
        else:
            allowed = layer.may_use_library(match[2])
        if not allowed:
            yield f"{file.relative_to(ROOT)}:{number}: {layer.name} may not include {match[2]}"


def main() -> int:
    folders = ("include", "src", "codegen", "examples")
    files = sorted(file for folder in folders for file in (ROOT / folder).rglob("*.[ch]pp"))
    failures = [complaint for file in files for complaint in complaints(file)]
    print("\n".join(failures) or f"{len(files)} files keep to {TABLE.name}")
    return 1 if failures or not files else 0


if __name__ == "__main__":
    sys.exit(main())
