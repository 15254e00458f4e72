"""What is timed. To add a line, describe it here and give hbdao, and perhaps peers, a form."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Line:
    title: str
    rows_per_unit: int = 1
    reads: tuple[str, ...] = ()
    """The tables that the peers on HBase share."""
    writes: tuple[str, ...] = ()
    """The tables that each of them gets, behind its tag."""
    against: str | None = None
    """The line whose forms a peer runs if it has none for this one."""
    like_calls: bool = True
    """False if each contestant chooses the size of a call, so that latencies do not compare."""


RECORDS = ("READ_RECORD",)
TICKETS = ("PAGE", "PAGE_NEWEST")

READS = {
    "get-1": Line("Get, one caller", reads=RECORDS),
    "get-64": Line("Get, 64 callers", reads=RECORDS),
    "get-batch": Line("Get in batches of 100, 4 callers (rows)", reads=RECORDS),
    "scan": Line("Scan into objects (rows)", reads=RECORDS),
    "page": Line("Newest 20 by the reverse index, 8 callers (pages)", 20, TICKETS),
    "page-best": Line(
        "Newest 20 by a newest-first key, 8 callers (pages)", 20, TICKETS, against="page"
    ),
    "page-scan": Line("Newest 20 by a reversed scan, 8 callers (pages)", 20, TICKETS),
    "range": Line("Key range of 100 rows, 8 callers (rows)"),
    "filter": Line("Integer condition that 1% of the table meets (rows searched)"),
    "count": Line("Count under that condition (rows searched)"),
    "page-merged": Line("Page of 20 merged from 8 buckets, 8 callers (pages)", 20),
    "page-index": Line("Page of 20 by a secondary index, 8 callers (pages)", 20),
    "map-get": Line("Get of a map of 20 entries, 64 callers"),
    "map-scan": Line("Scan of those maps (rows)"),
    "json-get": Line("Get of 10 objects as JSON, 64 callers"),
    "json-scan": Line("Scan of that JSON (rows)"),
    "wide-get": Line("Get of 120 binary columns, 64 callers"),
    "wide-scan": Line("Scan of those columns (rows)"),
}
WRITES = {
    "put": Line("Put, 64 callers", writes=("PUT_RECORD",)),
    "add": Line(
        "Serial add with reverse index, 64 callers", writes=("SERIAL", "ADD", "ADD_NEWEST")
    ),
    "load": Line("Bulk load (rows)", writes=("LOAD_RECORD",), like_calls=False),
    "erase": Line("Erase, 64 callers", writes=("ERASE_RECORD",)),
    "insert-indexed-1": Line("Insert with an index, one caller"),
    "insert-indexed": Line("Insert with an index, 64 callers"),
    "update-indexed": Line("Update that moves an index entry, 64 callers"),
    "insert-unique": Line("Insert with a unique value, 64 callers"),
    "increment": Line("Increment, 64 callers"),
    "map-put": Line("Put or load of a map of 20 entries (rows)"),
    "map-entry": Line("Put and get of one entry among 1,000, 16 callers"),
    "json-put": Line("Put or load of 10 objects as JSON (rows)"),
    "wide-put": Line("Put or load of 120 binary columns (rows)"),
    "backfill": Line("Backfill of an index (rows)"),
}
MAPPING = {
    "encode": Line("Encode ten mixed fields"),
    "decode": Line("Decode ten mixed fields"),
}
LINES = READS | WRITES | MAPPING

_CORE = ["get-1", "get-64", "scan", "put", "load"]
_DAO = [*_CORE, "page", "page-best", "page-scan", "add"]

# What a run without --lines times on each store: the lines that have a target against a peer.
USUAL = {
    "hbase": [*_DAO, "get-batch"],
    "thrift": _CORE,
    "file": [*_DAO, "insert-indexed-1", "insert-indexed"],
    "memory": [],
}
