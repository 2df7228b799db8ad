"""JSON that is safe to print."""

import json
import re

_UNSAFE = re.compile("[\x7f-\x9f\u2028\u2029\ud800-\udfff]")


def json_line(data: object) -> str:
    """Korean stays readable. What a terminal obeys, or a reader takes for a line end, does not."""
    line = json.dumps(data, ensure_ascii=False, default=lambda moment: moment.isoformat())
    return _UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", line)
