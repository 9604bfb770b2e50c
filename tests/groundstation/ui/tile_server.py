"""A tile server on loopback, whose tiles are plain but for a red dot at each marked place."""

import math
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from PySide6.QtCore import QBuffer, QPointF, Qt
from PySide6.QtGui import QColor, QImage, QPainter


def picture(zoom, x, y, places=(), colour="#00ff00", size=256):
    """By the formula of OpenStreetMap's tile names, and not by the code under test."""
    image = QImage(size, size, QImage.Format.Format_RGB32)
    image.fill(QColor(colour))
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor("#ff0000"))
        for lat_deg, lon_deg in places:
            lat, count = math.radians(lat_deg), 2**zoom
            down = (1 - math.log(math.tan(lat) + 1 / math.cos(lat)) / math.pi) / 2 * count - y
            across = (lon_deg + 180) / 360 * count - x
            for turn in (-count, 0, count):
                painter.drawEllipse(QPointF(across + turn, down) * size, 5, 5)
    buffer = QBuffer()
    image.save(buffer, "PNG")
    return bytes(buffer.data().data())


class TileServer(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.address = f"http://127.0.0.1:{self.server_port}/{{z}}/{{x}}/{{y}}.png"
        self.places, self.requests, self.agents = [], [], set()
        self.colour, self.max_age_s, self.fault = "#00ff00", 3600, ""
        self.released = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def stop(self):
        self.released.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """The map hangs up on a broken answer."""


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server, tile = self.server, tuple(map(int, self.path[1:-4].split("/")))
        server.requests.append(tile)
        server.agents.add(self.headers["User-Agent"])
        if server.fault == "silent":
            server.released.wait(20)
            return
        size = 2000 if server.fault == "vast picture" else 256
        body = picture(*tile, server.places, server.colour, size)
        body = {"login page": b"<html>Log in</html>", "endless": bytes(3_000_000)}.get(
            server.fault, body
        )
        self.send_response(int(server.fault) if server.fault.isdigit() else 200)
        self.send_header("Content-Type", "image/png")
        self.send_header("Expires", self.date_time_string(time.time() + server.max_age_s))
        if server.fault != "endless":
            self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[:100] if server.fault == "cut short" else body)

    def log_message(self, *_):
        pass
