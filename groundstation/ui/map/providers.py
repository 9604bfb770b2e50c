"""Where map tiles can come from, and the credit that each source asks for."""

import html
import re
from contextlib import closing
from typing import NamedTuple

from PySide6.QtCore import QUrl

from groundstation.client.files.mbtiles import MbTiles, Tile
from groundstation.errors import InputError

_LONGEST_CREDIT = 200


class Source(NamedTuple):
    address: str
    """A URL with {z}, {x} and {y}, or the path of an MBTiles file."""
    credit: str = ""
    deepest_zoom: int = 19
    is_file: bool = False

    def url(self, tile: Tile) -> QUrl:
        text = self.address
        for mark, number in zip(("{z}", "{x}", "{y}"), tile, strict=True):
            text = text.replace(mark, str(number))
        return QUrl(text)


class Provider(NamedTuple):
    title: str
    source: Source
    terms: str
    """Where they are stated."""
    needs_key: bool = False
    """It goes at the end of the address."""


PROVIDERS = {
    "openstreetmap": Provider(
        "Streets: OpenStreetMap",
        Source("https://tile.openstreetmap.org/{z}/{x}/{y}.png", "© OpenStreetMap contributors"),
        "https://operations.osmfoundation.org/policies/tiles/",
    ),
    "esri": Provider(
        "Satellite: Esri, with your own key",
        Source(
            "https://ibasemaps-api.arcgis.com/arcgis/rest/services/World_Imagery/MapServer"
            "/tile/{z}/{y}/{x}?token=",
            "Powered by Esri. Esri, Maxar, Earthstar Geographics, and the GIS User Community",
        ),
        "https://location.arcgis.com",
        needs_key=True,
    ),
    "usgs": Provider(
        "Satellite: USGS, United States only",
        Source(
            "https://basemap.nationalmap.gov/arcgis/rest/services/USGSImageryOnly/MapServer"
            "/tile/{z}/{y}/{x}",
            "USDA, USGS The National Map",
            deepest_zoom=16,
        ),
        "https://www.usgs.gov/programs/national-geospatial-program/national-map",
    ),
}
SERVER, FILE = "server", "file"


class Choice(NamedTuple):
    """What the user chose, as it is kept in the settings."""

    kind: str = ""
    """One of PROVIDERS, SERVER or FILE. Anything else is no tiles."""
    text: str = ""
    """The key, the URL or the path."""
    credit: str = ""

    def source(self) -> Source | None:
        """Raises InputError if it cannot be used."""
        if self.kind == SERVER:
            return _server(self.text, self.credit)
        if self.kind == FILE:
            return _file(self.text)
        if self.kind not in PROVIDERS:
            return None
        _, source, terms, needs_key = PROVIDERS[self.kind]
        if not needs_key:
            return source
        if not self.text:
            raise InputError(f"this provider needs your own key, from {terms}")
        key = bytes(QUrl.toPercentEncoding(self.text).data()).decode()
        return source._replace(address=source.address + key)


def _server(address: str, credit: str) -> Source:
    source = Source(address, credit[:_LONGEST_CREDIT])
    url = source.url(Tile(0, 0, 0))
    if set(re.findall(r"{\w*}", address)) != {"{z}", "{x}", "{y}"}:
        raise InputError("the address needs {z}, {x} and {y}, and nothing else in braces")
    if not (url.isValid() and url.host() and url.scheme() in ("http", "https")):
        raise InputError("the address must be like https://example.org/{z}/{x}/{y}.png")
    return source


def _file(path: str) -> Source:
    if not path:
        raise InputError("choose an MBTiles file")
    with closing(MbTiles(path)) as tiles:
        credit = html.unescape(re.sub(r"<[^<>]*>", "", tiles.credit))
        return Source(path, " ".join(credit.split())[:_LONGEST_CREDIT], tiles.deepest_zoom, True)
