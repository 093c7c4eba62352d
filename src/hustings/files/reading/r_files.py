"""R's saved objects, through ``rdata``.

``rdata`` makes several objects for each cell of a column of text, which takes minutes on a long
table of votes. R shares equal strings, and so do the two subclasses here.
"""

import bz2
import gzip
import lzma
import re
import warnings
from typing import Any

from rdata.conversion import SimpleConverter
from rdata.parser import DEFAULT_ALTREP_MAP, RObjectType, parse_data
from rdata.parser._xdr import ParserXDR

_COMPRESSIONS = {b"\x1f\x8b": gzip.decompress, b"BZh": bz2.decompress, b"\xfd7zXZ": lzma.decompress}
_USUAL_FORMAT = re.compile(rb"(RDX[23]\n)?X\n")
_TEXT = RObjectType.CHAR.value


def decompressed(content: bytes) -> bytes:
    """The file without the compression that R gave it."""
    for magic, decompress in _COMPRESSIONS.items():
        if content.startswith(magic):
            return decompress(content)
    return content


def r_objects(content: bytes, ending: str) -> Any:
    """The one object of an ``.rds`` file, or those of an ``.rda`` file by name."""
    content = decompressed(content)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about R classes and encodings that it takes as plain
        if header := _USUAL_FORMAT.match(content):
            parsed = _SharingParser(content[header.end() :]).parse_all()
        else:
            parsed = parse_data(content, extension=ending)
        return _SharingConverter().convert(parsed)


class _SharingParser(ParserXDR):
    def __init__(self, content: bytes) -> None:
        options: Any = {"expand_altrep": True, "altrep_constructor_dict": DEFAULT_ALTREP_MAP}
        super().__init__(memoryview(content), **options)
        self._content = content
        self._texts: dict[bytes, Any] = {}

    def parse_R_object(self, *arguments: Any, **named: Any) -> Any:
        """A string is 4 bytes of flags that end in its type, 4 of length, and then its bytes."""
        start, content = self.file.tell(), self._content
        if named.get("info_int") is not None or content[start + 3] != _TEXT:
            return super().parse_R_object(*arguments, **named)
        end = start + 8 + max(int.from_bytes(content[start + 4 : start + 8], signed=True), 0)
        key = content[start:end]
        if key in self._texts:
            self.file.seek(end)
        else:
            self._texts[key] = super().parse_R_object(*arguments, **named)
        return self._texts[key]


class _SharingConverter(SimpleConverter):
    def __init__(self) -> None:
        super().__init__(default_encoding="utf_8")  # R leaves text in its own locale unmarked
        self._texts: dict[int, Any] = {}

    def _convert_next(self, data: Any) -> Any:
        if id(data) in self._texts:
            return self._texts[id(data)]
        value = super()._convert_next(data)
        if getattr(data, "info", None) and data.info.type is RObjectType.CHAR:
            self._texts[id(data)] = value
        return value
