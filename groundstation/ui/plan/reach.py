"""What the pointer is near enough to take hold of."""

from PySide6.QtCore import QLineF, QPointF

REACH_PX = 11
SHAKE_PX = 4  # a click may move this far without being a drag


def is_at(pointer: QPointF, mark: QPointF) -> bool:
    return QLineF(pointer, mark).length() < REACH_PX


def is_on_line(pointer: QPointF, start: QPointF, end: QPointF) -> bool:
    leg = end - start
    share = QPointF.dotProduct(pointer - start, leg) / max(QPointF.dotProduct(leg, leg), 1e-9)
    return QLineF(pointer, start + leg * min(max(share, 0.0), 1.0)).length() < 2 * SHAKE_PX
