"""A tile server on loopback for the window's benchmark. Its tiles are as heavy as photographs."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
from PySide6.QtCore import QBuffer
from PySide6.QtGui import QImage

from groundstation.ui.map.tiles import TILE_PX

MANNERS = ("quick", "slow", "broken")

_SLOW_S = 3.0


class TileServer(ThreadingHTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        noise = np.random.default_rng(0).bytes(3 * TILE_PX**2)
        buffer = QBuffer()
        QImage(noise, TILE_PX, TILE_PX, QImage.Format.Format_RGB888).save(buffer, "JPEG")  # type: ignore[call-overload]
        self.tile = bytes(buffer.data().data())
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def address(self, manner: str) -> str:
        return f"http://127.0.0.1:{self.server_port}/{manner}/{{z}}/{{x}}/{{y}}"

    def close(self) -> None:
        self.closing.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, *_: object) -> None:
        """The map hangs up when it changes its source."""


class _Handler(BaseHTTPRequestHandler):
    server: TileServer

    def do_GET(self) -> None:
        manner, tile = self.path.split("/")[1], self.server.tile
        if manner == "slow":
            self.server.closing.wait(_SLOW_S)
        self.send_response(200)
        self.send_header("Content-Length", str(len(tile)))
        self.end_headers()
        self.wfile.write(tile[:100] if manner == "broken" else tile)

    def log_message(self, *_: object) -> None:
        pass
