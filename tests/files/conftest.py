from itertools import count

import pytest

from tests.files.reading import read_with


@pytest.fixture
def saved(tmp_path):
    """Writes text or bytes to a new file. In text, ` / ` ends a line."""
    numbers = count(1)

    def save(content, name=None):
        path = tmp_path / (name or f"file{next(numbers)}")
        path.write_bytes(content if isinstance(content, bytes) else content.replace(" / ", "\n").encode() + b"\n")
        return path

    return save


@pytest.fixture
def reads(saved):
    return lambda *contents, **options: read_with([saved(content) for content in contents], **options)
