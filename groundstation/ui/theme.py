"""The window's colours and fonts.

As on a flight deck: magenta is a target, cyan is what the operator set or chose, green is good,
amber wants attention and red is a failure.
"""

import functools
from pathlib import Path

import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QPalette, QPen
from PySide6.QtWidgets import QApplication

BACKGROUND = "#0d1117"
PANEL = "#161c25"
RAISED = "#222b38"
LINE = "#2f3b4c"
TEXT = "#e6ebf2"
MUTED = "#8d9bb0"
FAINT = "#566377"
ACCENT = "#41c4f0"
TARGET = "#f373e0"
GOOD = "#52d68c"
CAUTION = "#ffbb42"
BAD = "#ff6363"
SERIES = (ACCENT, CAUTION, GOOD, TARGET, "#a595ff", BAD, TEXT, "#c9a57c")
"""For curves that have no meaning of their own."""

_STYLE = f"""
QToolTip {{ background: {RAISED}; color: {TEXT}; border: 1px solid {FAINT}; padding: 4px; }}
Card {{ background: {PANEL}; border-radius: 6px; }}
QLabel[tone="muted"] {{ color: {MUTED}; }}
QLabel[tone="good"] {{ color: {GOOD}; }}
QLabel[tone="caution"] {{ color: {CAUTION}; }}
QLabel[tone="bad"] {{ color: {BAD}; }}
QLabel[tone="heading"] {{ color: {MUTED}; font-size: 10px; font-weight: bold; }}
QPushButton, QToolButton, QComboBox {{
    background: {RAISED}; border: 1px solid {LINE}; border-radius: 4px; padding: 4px 10px; }}
QToolButton {{ padding: 2px 4px; }}
QPushButton:hover, QToolButton:hover, QComboBox:hover {{ border-color: {MUTED}; }}
QPushButton:focus, QToolButton:focus, QComboBox:focus {{ border-color: {TEXT}; }}
QPushButton:pressed, QToolButton:pressed {{ background: {LINE}; }}
QPushButton:checked, QToolButton:checked {{
    background: #14394a; border-color: {ACCENT}; color: {ACCENT}; }}
QPushButton[tone="primary"] {{ background: #1b6885; border-color: #2a8cb1; font-weight: bold; }}
QPushButton[tone="caution"] {{ color: {CAUTION}; border-color: #6d5525; }}
QPushButton:disabled, QToolButton:disabled, QComboBox:disabled {{
    background: {PANEL}; color: {FAINT}; border-color: {RAISED}; }}
QPushButton:checked:disabled {{ color: {ACCENT}; border-color: {LINE}; }}
QComboBox {{ padding: 3px 4px 3px 8px; }}
QComboBox::drop-down {{ border: none; width: 20px; }}
QComboBox::down-arrow {{ image: url("{Path(__file__).with_name("chevron.svg").as_posix()}"); }}
QComboBox[tone="bad"] {{ color: {BAD}; border-color: {BAD}; }}
QListWidget::item, QTreeWidget::item {{ padding: 1px 0; }}
QLineEdit {{ background: {BACKGROUND}; border: 1px solid {LINE}; border-radius: 4px;
    padding: 2px 4px; }}
QLineEdit:focus {{ border-color: {ACCENT}; }}
QLineEdit:disabled {{ color: {FAINT}; border-color: {RAISED}; }}
QLineEdit[tone="good"] {{ border-color: {GOOD}; }}
QLineEdit[tone="caution"] {{ border-color: {CAUTION}; }}
QLineEdit[tone="bad"] {{ border-color: {BAD}; }}
QAbstractItemView {{ background: {PANEL}; border: none; gridline-color: {RAISED}; outline: 0; }}
QComboBox QAbstractItemView, QMenu {{ border: 1px solid {FAINT}; }}
QHeaderView::section {{ background: {PANEL}; color: {MUTED}; border: none;
    border-bottom: 1px solid {LINE}; padding: 4px 6px; }}
QTabBar::tab {{ color: {MUTED}; padding: 7px 11px; border-bottom: 2px solid transparent; }}
QTabBar::tab:hover {{ color: {TEXT}; }}
QTabBar::tab:selected {{ color: {TEXT}; border-bottom-color: {ACCENT}; }}
QTabWidget::pane {{ border: none; }}
QSplitter::handle {{ background: transparent; }}
QScrollArea, QScrollArea > QWidget > QWidget {{ border: none; background: transparent; }}
QScrollBar {{ background: transparent; }}
QScrollBar:vertical {{ width: 8px; }}
QScrollBar:horizontal {{ height: 8px; }}
QScrollBar::handle {{ background: {LINE}; border-radius: 4px; min-height: 24px; min-width: 8px; }}
QScrollBar::add-line, QScrollBar::sub-line {{ height: 0; width: 0; }}
QScrollBar::add-page, QScrollBar::sub-page {{ background: none; }}
QSlider::groove:horizontal {{ height: 4px; background: {LINE}; border-radius: 2px; }}
QSlider::sub-page:horizontal {{ background: {ACCENT}; border-radius: 2px; }}
QSlider::handle:horizontal {{ background: {TEXT}; width: 12px; margin: -4px 0;
    border-radius: 6px; }}
QProgressBar {{ background: {RAISED}; border: none; border-radius: 3px; text-align: center; }}
QProgressBar::chunk {{ background: #1b6885; border-radius: 3px; }}
QCheckBox::indicator, QAbstractItemView::indicator {{
    width: 11px; height: 11px; border: 1px solid {FAINT}; border-radius: 3px; }}
QCheckBox::indicator:checked, QAbstractItemView::indicator:checked {{
    background: {ACCENT}; border-color: {ACCENT}; }}
QCheckBox::indicator:checked:disabled {{ background: {FAINT}; border-color: {FAINT}; }}
"""


def apply(app: QApplication) -> None:
    if app.styleSheet() == _STYLE:
        return
    app.setStyle("Fusion")
    role = QPalette.ColorRole
    palette = QPalette(QColor(RAISED), QColor(BACKGROUND))
    colours = {
        TEXT: (role.WindowText, role.Text, role.ButtonText, role.HighlightedText),
        PANEL: (role.Base,),
        "#1a212c": (role.AlternateBase,),
        "#1b5068": (role.Highlight,),
        FAINT: (role.PlaceholderText,),
    }
    for colour, roles in colours.items():
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in colours[TEXT]:
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(FAINT))
    app.setPalette(palette)
    app.setFont(font(12))
    app.setStyleSheet(_STYLE)
    pg.setConfigOptions(background=PANEL, foreground=MUTED, antialias=False)


@functools.cache
def font(pixels: int = 12, bold: bool = False, mono: bool = False) -> QFont:
    """`mono` is for figures that change, so that they hold still."""
    kind = QFontDatabase.SystemFont
    chosen = QFontDatabase.systemFont(kind.FixedFont if mono else kind.GeneralFont)
    if mono:
        chosen.setFamilies(["Consolas", "Menlo", "DejaVu Sans Mono", chosen.family()])
    chosen.setPixelSize(pixels)
    chosen.setBold(bold)
    return chosen


def colour(name: str, alpha: int = 255) -> QColor:
    made = QColor(name)
    made.setAlpha(alpha)
    return made


@functools.lru_cache(256)
def pen(name: str, width: float = 1.0, alpha: int = 255, dashed: bool = False) -> QPen:
    """Its width is in pixels at any scale. Long curves draw several times faster at width 1.

    It is shared, so copy it to change it.
    """
    style = Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine
    made = QPen(colour(name, alpha), width, style, Qt.PenCapStyle.FlatCap)
    made.setCosmetic(True)
    return made


def cased(name: str, width: float = 1.0, dashed: bool = False) -> tuple[QPen, QPen]:
    """Draw a line with each in turn, and it shows on any picture."""
    return pen(BACKGROUND, width + 2, 170), pen(name, width, dashed=dashed)
