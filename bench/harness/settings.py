"""What a run is asked to do."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Settings:
    lines: list[str] | None
    stores: list[str]
    contestants: list[str]
    seconds: float
    repeats: int
    warm_up: float
    forms: int
    rows: int
    row_bytes: int
    regions: int
    delay: float
    tls: bool
    no_sync: bool
    build: Path
    json: Path | None

    @property
    def hbdao_bench(self) -> Path:
        return self.build / "bench/hbdao_bench"

    @property
    def bench_peers(self) -> Path:
        return self.build / "bench/peers/bench_peers"

    def arguments(self, url: str, prefix: str) -> list[str]:
        return [url, prefix, str(self.rows), str(self.regions), str(self.row_bytes)]
