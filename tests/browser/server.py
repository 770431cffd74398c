"""`frmc serve` in a process of its own."""

import os
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import suppress
from pathlib import Path
from typing import Self

import psutil
from sqlalchemy import delete

from db.store import open_store
from db.tables.base import Base
from db.tables.settings import SettingRow

ROOT = Path(__file__).resolve().parents[2]


class Server:
    """Keeps its port and its data across `kill` and `start`. `store` is the same database, opened here.

    `environment` is added to the server's at each start. `command` is run in `folder`.
    """

    def __init__(self, home: Path | str, database_url: str | None = None) -> None:
        self.environment = {"STREAMLIT_SERVER_HEADLESS": "true", "OMP_NUM_THREADS": "1"}
        self.command, self.folder = [sys.executable, "-m", "frmc_app"], ROOT
        self.home, self.log = Path(home), Path(home) / "server.log"
        self.database_url = database_url or f"sqlite:///{self.home / 'frmc.sqlite'}"
        self.store = open_store(self.database_url)
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()
        self.store.engine.dispose()

    def start(self) -> None:
        settings = {"FRMC_HOME": str(self.home), "FRMC_DATABASE_URL": self.database_url}
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                [*self.command, "serve", "--port", str(self.port)],
                cwd=self.folder,
                env=os.environ | settings | self.environment,
                stdout=log,
                stderr=subprocess.STDOUT,
            )
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        deadline = time.monotonic() + 180
        while self.process.poll() is None and time.monotonic() < deadline:
            with suppress(OSError), direct.open(f"{self.url}/_stcore/health", timeout=5):
                return
            time.sleep(0.1)
        self.kill()
        raise RuntimeError(f"the server did not start:\n{self.log.read_text()}")

    def empty_store(self) -> None:
        """As new, but for what the running app holds on to. Numbers are not given again, so its caches stay true."""
        with self.store.write() as session:
            session.execute(delete(SettingRow).where(SettingRow.key != "signing_secret"))
            for table in reversed(Base.metadata.sorted_tables):
                if table.name not in ("settings", "workers"):
                    session.execute(delete(table))

    def kill(self) -> None:
        """End the app and its worker as a power cut would."""
        with suppress(psutil.NoSuchProcess):
            server = psutil.Process(self.process.pid)
            for process in [server, *server.children(recursive=True)]:
                with suppress(psutil.NoSuchProcess):
                    process.kill()
        self.process.wait()
