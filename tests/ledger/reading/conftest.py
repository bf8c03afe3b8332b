from itertools import count
from textwrap import dedent

import pytest

from ledger.reading import ReadOptions, read_register


@pytest.fixture
def save(tmp_path):
    """Write text or bytes to a file with no extension, as stored uploads have."""
    numbers = count()

    def write(content):
        path = tmp_path / f"file{next(numbers)}"
        path.write_bytes(content if isinstance(content, bytes) else dedent(content).lstrip("\n").encode())
        return path

    return write


@pytest.fixture
def read(save):
    def read(content, **options):
        return read_register(save(content), ReadOptions(**options), name="march", keep_cells=True)

    return read
