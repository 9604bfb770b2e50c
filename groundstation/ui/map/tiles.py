"""The tiles under every map of a window. Nothing is fetched until the user has chosen a source."""

import math
import time
from collections import OrderedDict

from PySide6.QtCore import QObject, QPointF, QRect, QRectF, Signal, Slot
from PySide6.QtGui import QImage, QPainter

from groundstation.client.files.mbtiles import Tile
from groundstation.errors import InputError
from groundstation.ui.map.providers import Choice, Source
from groundstation.ui.map.tile_loader import RETRY_S, TileLoader
from groundstation.ui.session import Session

TILE_PX = 256

_KEPT_BYTES = 160_000_000


class Tiles(QObject):
    changed = Signal()

    @staticmethod
    def of(session: Session) -> "Tiles":
        return session.findChild(Tiles) or Tiles(session)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.session = session
        self.choice = Choice(*(str(session.settings.value(f"map/{k}", "")) for k in Choice._fields))
        self.source: Source | None = None
        self.problem = ""
        self._loader: TileLoader | None = None
        self._images: OrderedDict[Tile, QImage] = OrderedDict()
        self._bytes = 0
        self._wanted: list[Tile] = []
        self._unchecked: set[Tile] = set()
        self._asked_s = 0.0
        session.closed.connect(self._stop)
        try:
            self._start(self.choice.source())
        except InputError as error:
            self.problem = str(error)

    def choose(self, choice: Choice) -> None:
        """After an InputError, the source is as it was."""
        self._start(choice.source())
        self.choice = choice
        for key, value in choice._asdict().items():
            self.session.settings.setValue(f"map/{key}", value)
        self.changed.emit()

    def paint(self, painter: QPainter, room: QRect, corner: QPointF, world_px: float) -> bool:
        """`corner` is where the world's north-west corner lies. Returns whether any tile showed."""
        if self.source is None:
            return False
        zoom = max(0, min(round(math.log2(world_px / TILE_PX)), self.source.deepest_zoom))
        count = 1 << zoom
        size = world_px / count

        def reach(start: float, length: int) -> range:
            return range(math.floor(-start / size), math.floor((length - start) / size) + 1)

        def edge(start: float, index: int) -> int:
            return round(start + index * size)  # neighbours share it, so no seam shows

        boxes = [
            (
                Tile(zoom, x % count, y),
                QRectF(
                    QPointF(edge(corner.x(), x), edge(corner.y(), y)),
                    QPointF(edge(corner.x(), x + 1), edge(corner.y(), y + 1)),
                ),
            )
            for y in reach(corner.y(), room.height())
            for x in reach(corner.x(), room.width())
            if 0 <= y < count
        ]
        boxes.sort(key=lambda each: (each[1].center() - room.center()).manhattanLength())
        self._want([tile for tile, _ in boxes])
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        return sum(self._paint_tile(painter, tile, box) for tile, box in boxes) > 0

    def _paint_tile(self, painter: QPainter, tile: Tile, box: QRectF) -> bool:
        """Or else its part of the finest tile that covers it."""
        for up, each in enumerate(tile.lineage()):
            if (image := self._images.get(each)) is not None:
                self._images.move_to_end(each)
                wide, high = image.width() / 2**up, image.height() / 2**up
                part = QRectF(tile.x % 2**up * wide, tile.y % 2**up * high, wide, high)
                painter.drawImage(box, image, part)
                return True
        return False

    def _want(self, in_view: list[Tile]) -> None:
        """One that came from the disk stays wanted while in view, as it may have expired."""
        self._unchecked &= set(in_view)
        self._unchecked |= {tile for tile in in_view if tile not in self._images}
        wanted = [tile for tile in dict.fromkeys(in_view) if tile in self._unchecked]
        is_due = wanted and time.monotonic() > self._asked_s + RETRY_S
        if is_due or set(wanted) != set(self._wanted):
            self._wanted = wanted
            self._ask()

    @Slot()
    def _ask(self) -> None:
        self._asked_s = time.monotonic()
        if self._loader:
            self._loader.wanted.emit(self._wanted)

    def _start(self, source: Source | None) -> None:
        self._stop()
        self.source, self.problem, self._wanted, self._bytes = source, "", [], 0
        self._images.clear()
        if source:
            self._loader = loader = TileLoader(source, self.session.tiles)
            loader.listening.connect(self._ask)
            loader.loaded.connect(self._keep)
            loader.troubled.connect(self._hear_trouble)
            loader.start()

    def _stop(self) -> None:
        if self._loader:
            self._loader.stop()
        self._loader = None

    @Slot(object, object)
    def _keep(self, tile: Tile, image: QImage) -> None:
        if self._loader is None or self.sender() is not self._loader:
            return
        if (old := self._images.pop(tile, None)) is not None:
            self._bytes -= old.sizeInBytes()
        self._images[tile] = image
        self._bytes += image.sizeInBytes()
        while self._bytes > _KEPT_BYTES:
            self._bytes -= self._images.popitem(last=False)[1].sizeInBytes()
        self.changed.emit()

    @Slot(str)
    def _hear_trouble(self, problem: str) -> None:
        if self._loader and self.sender() is self._loader and problem != self.problem:
            self.problem = problem
            self.changed.emit()
