"""A name in the source means one thing."""

import re
from collections import Counter

from tests.support import ROOT


def test_no_two_public_classes_share_a_name():
    sources = [path.read_text(encoding="utf-8") for path in (ROOT / "src" / "prowess").rglob("*.py")]
    uses = Counter(name for source in sources for name in re.findall(r"(?m)^class ([A-Z]\w*)", source))
    assert uses["Match"] == 1
    assert [name for name, count in uses.items() if count > 1] == []
