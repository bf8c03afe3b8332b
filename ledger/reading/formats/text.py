"""Any text file as UTF-8, with line feeds and no NULs. The file is never held in memory whole."""

import codecs
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path

from ledger.reading import limits
from ledger.reading.report import ReadError

HEAD_BYTES = 2**17
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_CODE_PAGES = [
    "cp1252",
    "cp1250",
    "cp1251",
    "cp1253",
    "cp1254",
    "cp1255",
    "cp1256",
    "cp1257",
    "cp850",
    "mac_roman",
]
_CODE_PAGES += ["cp932", "gb18030", "cp949", "cp950"]
_ONE_CELL = re.compile(r'"((?:[^"]|"")*+)"\s*')
_CONTROL = re.compile("[\x01-\x08\x0e-\x19\x1c-\x1f]")
# Under Windows-1252, other code pages show as long runs of accents, or as symbols inside words.
_NOT_WESTERN = re.compile(
    rb"[\x80-\x9f\xa1-\xff]{3}|[A-Za-z][\x81\x8d\x8f\x90\x9d\x84\x9c\x9f\xa5\xb3\xb9\xbf][a-z]"
)


def _as_western(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error("duppay-western", _as_western)


@dataclass(frozen=True)
class Text:
    path: Path
    head: str  # the first whole lines
    lines: int
    ends_abruptly: bool

    def read_lines(self) -> Iterator[str]:
        with self.path.open(encoding="utf-8-sig", newline="\n") as file:
            yield from file


def plain_text(path: Path, scratch: Path) -> Text:
    with path.open("rb") as file:
        start = file.read(HEAD_BYTES)
    wide = _wide_encoding(start)
    _refuse_binary(start.decode(wide or "latin-1", "replace"))
    text = None if wide else _survey(path)
    if text is None:
        target = scratch / "text"
        _transcode(path, wide or _narrow_encoding(path), target)
        text = _survey(target)
    if text and _is_quoted_whole(text.head):
        text = _unquoted(text, scratch / "unquoted")
    if text is None or not text.head.strip():
        raise ReadError("The file is empty. Export it again.")
    return text


def _is_quoted_whole(head: str) -> bool:
    """A spreadsheet that opened a CSV into one column saves each line as one quoted cell."""
    lines = [line for line in head.split("\n", 20)[:20] if line.strip()]
    return len(lines) > 1 and sum(bool(_ONE_CELL.fullmatch(line)) for line in lines) > 0.8 * len(lines)


def _unquoted(text: Text, target: Path) -> Text | None:
    with target.open("w", encoding="utf-8", newline="") as out:
        for line in text.read_lines():
            whole = _ONE_CELL.fullmatch(line)
            out.write(whole[1].replace('""', '"') + "\n" if whole else line)
    return _survey(target)


def _pieces(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        yield from iter(partial(file.read, limits.MAX_LINE_BYTES), b"")


def _wide_encoding(start: bytes) -> str | None:
    for mark, encoding in _MARKS:
        if start.startswith(mark):
            return encoding
    even, odd = start[0::2].count(0), start[1::2].count(0)
    if max(even, odd) > len(start) / 4 > min(even, odd) * 5:
        return "utf-16-le" if odd > even else "utf-16-be"
    return None


def _refuse_binary(start: str) -> None:
    controls = len(_CONTROL.findall(start)) + start.count("\ufffd")
    if controls > max(2, len(start) / 50) or start.count("\0") > len(start) * 0.9:
        raise ReadError(
            "This is a binary or encrypted file, not a register that can be read. "
            "Export the register as CSV, Excel, Parquet or a text PDF."
        )


def _survey(path: Path) -> Text | None:
    """Describe a file that is in the wanted form already, or answer None."""
    decoder = codecs.getincrementaldecoder("utf-8")()
    head, last, lines = b"", b"", 0
    for piece in _pieces(path):
        if b"\0" in piece or (b"\r" in piece and re.search(rb"\r[^\n]", piece)) or piece.endswith(b"\x1a"):
            return None
        try:
            if not (piece.isascii() and last[-1:].isascii()):
                decoder.decode(piece, final=len(piece) < limits.MAX_LINE_BYTES)
        except UnicodeDecodeError:
            return None
        _check_line_length(piece, b"\n" in piece, lines)
        lines += piece.count(b"\n")
        limits.check(lines, limits.MAX_ROWS, "rows")
        head, last = head or piece, piece
    if len(head) > HEAD_BYTES:
        head = head[: head.find(b"\n", HEAD_BYTES) + 1 or None]
    abrupt = not last.endswith((b"\n", b"\r"))
    return Text(path, head.decode("utf-8-sig", "ignore"), lines + (not last.endswith(b"\n")), abrupt)


def _check_line_length(piece: bytes, has_line_end: bool, lines_before: int) -> None:
    if len(piece) == limits.MAX_LINE_BYTES and not has_line_end:
        raise ReadError(
            f"Line {lines_before + 1} is over the limit of {limits.MAX_LINE_BYTES:,} bytes. "
            "Export the register with one payment on each line."
        )


def _narrow_encoding(path: Path) -> str:
    """UTF-8 wherever much of the file is that, and otherwise the code page that reads most like language."""
    telling: list[bytes] = []
    for piece in _pieces(path):
        if not piece.isascii():
            found = islice(re.finditer(rb"[\x80-\xff][^\r\n,;\t]{0,200}", piece), 500)
            telling += [piece[max(0, match.start() - 1) : match.end()] for match in found]
        if len(telling) > 500:
            break
    cells = set(telling)
    if sum("\ufffd" not in cell.decode(errors="replace") for cell in cells) * 2 >= len(cells):
        return "utf-8"
    if sum(bool(_NOT_WESTERN.search(cell)) for cell in cells) * 5 < len(cells):
        return "cp1252"
    from charset_normalizer import from_bytes

    best = from_bytes(b"\n".join(sorted(cells)), cp_isolation=_CODE_PAGES).best()
    return best.encoding if best else "cp1252"


def _transcode(path: Path, encoding: str, target: Path) -> None:
    errors = "duppay-western" if encoding == "utf-8" else "replace"
    with (
        path.open(encoding=encoding, errors=errors) as source,
        target.open("w", encoding="utf-8", newline="") as out,
    ):
        while piece := source.read(limits.MAX_LINE_BYTES):
            out.write(piece.replace("\0", "").replace("\x1a", ""))
