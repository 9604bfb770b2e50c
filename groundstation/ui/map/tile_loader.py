"""Reads, fetches and decodes map tiles on a thread of its own, so that no frame waits for one."""

import math
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from PySide6.QtCore import QBuffer, QByteArray, QObject, QThread, QUrl, Signal, Slot
from PySide6.QtGui import QImage, QImageReader
from PySide6.QtNetwork import (
    QNetworkAccessManager,
    QNetworkCacheMetaData,
    QNetworkDiskCache,
    QNetworkReply,
    QNetworkRequest,
)

from firmware import VERSION
from groundstation.client.files.mbtiles import MAX_TILE_BYTES, MbTiles, Tile
from groundstation.errors import InputError
from groundstation.ui.map.providers import Source

CACHE_BYTES = 1_000_000_000
RETRY_S = 5.0
"""The wait after a tile has failed. It doubles with each failure."""

_AT_ONCE = 4
_SILENCE_MS = 10_000
_LARGEST_PX = 1024
_FORMATS = (b"png", b"jpeg", b"webp")


def decode(data: bytes | None) -> QImage | None:
    buffer = QBuffer()
    buffer.setData(data or b"")
    reader = QImageReader(buffer)
    if reader.format().data() not in _FORMATS:
        return None
    size = reader.size()
    if not 0 < max(size.width(), size.height()) <= _LARGEST_PX:
        return None
    image = reader.read()
    kind = QImage.Format
    fastest = kind.Format_ARGB32_Premultiplied if image.hasAlphaChannel() else kind.Format_RGB32
    return None if image.isNull() else image.convertToFormat(fastest)


class TileLoader(QThread):
    wanted = Signal(object)
    """Emit it with a list of tiles, the most urgent first. It replaces the list before."""
    loaded = Signal(object, object)
    """A tile and its picture. It may be a coarser one, to stand in for one that was wanted."""
    troubled = Signal(str)
    """What is wrong with the source, or nothing once it works."""
    listening = Signal()

    def __init__(self, source: Source, cache_folder: Path) -> None:
        super().__init__()
        self.source, self.cache_folder = source, cache_folder

    def run(self) -> None:
        if not self.source.is_file:
            with closing(_Server(self)) as server:
                self._serve(server)
            return
        try:
            with closing(MbTiles(self.source.address)) as tiles:
                self._serve(_Stored(self, tiles.read))
        except InputError as error:
            self.troubled.emit(str(error))

    def stop(self) -> None:
        self.requestInterruption()
        self.quit()
        self.wait()

    def _serve(self, store: "_Stored") -> None:
        self.wanted.connect(store.want)
        self.listening.emit()
        self.exec()


class _Stored(QObject):
    """Tiles that are on this computer."""

    def __init__(self, loader: TileLoader, read: Callable[[Tile], bytes | None]) -> None:
        super().__init__()
        self.loader, self._read = loader, read
        self._before: set[Tile] = set()

    @Slot(object)
    def want(self, tiles: list[Tile]) -> None:
        new, self._before = [tile for tile in tiles if tile not in self._before], set(tiles)
        tried: set[Tile] = set()
        try:
            for tile in new:
                self._load(tile, tried)
        except InputError as error:
            self.loader.troubled.emit(str(error))
        self.fetch(tiles)

    def fetch(self, tiles: list[Tile]) -> None:
        """A file has no more to give."""

    def _load(self, tile: Tile, tried: set[Tile]) -> None:
        for each in tile.lineage():
            if each in tried or self.loader.isInterruptionRequested():
                return
            tried.add(each)
            if (image := decode(self._read(each))) is not None:
                self.loader.loaded.emit(each, image)
                return


class _Server(_Stored):
    """A kept tile shows at once, however old. Qt asks the server again only once it has expired."""

    def __init__(self, loader: TileLoader) -> None:
        super().__init__(loader, self._kept)
        self._network = QNetworkAccessManager(self)
        self._cache = QNetworkDiskCache(self)
        self._cache.setCacheDirectory(str(loader.cache_folder))
        self._cache.setMaximumCacheSize(CACHE_BYTES)
        self._network.setCache(self._cache)
        self._network.finished.connect(self._finish)
        self._waiting: list[Tile] = []
        self._asked: dict[QNetworkReply, tuple[Tile, QNetworkCacheMetaData, bytes | None]] = {}
        self._next: dict[Tile, tuple[float, float]] = {}
        """Of those that are wanted: when it may be asked for again, and the wait until then."""

    def fetch(self, tiles: list[Tile]) -> None:
        self._next = {tile: self._next.get(tile, (0.0, RETRY_S / 2)) for tile in tiles}
        busy, now_s = {tile for tile, _, _ in self._asked.values()}, time.monotonic()
        self._waiting = [each for each in tiles if each not in busy and self._next[each][0] < now_s]
        self._ask()

    def close(self) -> None:
        self._waiting = []
        for reply in list(self._asked):
            reply.abort()

    def _kept(self, tile: Tile) -> bytes | None:
        device = self._cache.data(self.loader.source.url(tile))
        if device is None:
            return None
        data = bytes(device.readAll().data())
        device.deleteLater()
        return data

    def _ask(self) -> None:
        while self._waiting and len(self._asked) < _AT_ONCE:
            tile = self._waiting.pop(0)
            url = self.loader.source.url(tile)
            before = (tile, self._cache.metaData(url), self._kept(tile))
            request = QNetworkRequest(url)
            request.setHeader(QNetworkRequest.KnownHeaders.UserAgentHeader, f"hilpilot/{VERSION}")
            request.setTransferTimeout(_SILENCE_MS)
            reply = self._network.get(request)
            self._asked[reply] = before
            reply.downloadProgress.connect(self._limit)

    @Slot("qint64", "qint64")
    def _limit(self, received: int, total: int) -> None:
        reply = self.sender()
        if max(received, total) > MAX_TILE_BYTES and isinstance(reply, QNetworkReply):
            reply.abort()

    @Slot(QNetworkReply)
    def _finish(self, reply: QNetworkReply) -> None:
        tile, about, kept = self._asked.pop(reply)
        is_whole = reply.error() == QNetworkReply.NetworkError.NoError
        data = bytes(reply.readAll().data()) if is_whole else None
        if data is None or (data != kept and not self._show(tile, data)):
            wait_s = 2 * self._next.get(tile, (0.0, RETRY_S))[1]
            self._next[tile] = (time.monotonic() + wait_s, wait_s)
            self._put_back(self.loader.source.url(tile), about, kept)
            self.loader.troubled.emit(_trouble(reply))
        else:
            self._next[tile] = (math.inf, RETRY_S)
            self.loader.troubled.emit("")
        reply.deleteLater()
        self._ask()

    def _show(self, tile: Tile, data: bytes) -> bool:
        if (image := decode(data)) is not None:
            self.loader.loaded.emit(tile, image)
        return image is not None

    def _put_back(self, url: QUrl, about: QNetworkCacheMetaData, kept: bytes | None) -> None:
        """Qt drops a tile when the server fails, and keeps a login page in its place."""
        if kept is None:
            self._cache.remove(url)
        elif (device := self._cache.prepare(about)) is not None:
            device.write(QByteArray(kept))
            self._cache.insert(device)


def _trouble(reply: QNetworkReply) -> str:
    """Qt's own words would show the address, and any key in it."""
    status = reply.attribute(QNetworkRequest.Attribute.HttpStatusCodeAttribute)
    if not status:
        return "The map's server cannot be reached"
    return (
        f"The map's server answers {status}"
        if status >= 300
        else "The map's server sent no picture"
    )
