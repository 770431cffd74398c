"""The kept store of the first format, changed as its users might have, and then opened by today's code."""

import lzma
import sqlite3
from contextlib import closing
from pathlib import Path

from db.store import open_store


def first_format(folder, change):
    path = folder / "first.sqlite"
    path.write_bytes(lzma.decompress((Path(__file__).parent / "stores/format-0001/store.sqlite.xz").read_bytes()))
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(change)
    return open_store(f"sqlite:///{path}")
