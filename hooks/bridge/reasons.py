"""Getting the reason for a block past a compressing proxy.

Hermes shows the model a block as `{"error": REASON}`, and Headroom puts a marker in place of any
long string in a tool's JSON. Every such result is treated alike, whoever wrote it and whenever, so
that the requests of a session keep the same prefix for the provider's cache.
"""

import json
from collections.abc import Iterator

from .executables import Json

OPENING = '{"error": "'
TAG = "tool-error"
# Headroom's own bounds: for a string that it leaves alone, and for a failure that it does.
MAX_SAFE_BYTES = 256
MAX_FAILURE_CHARACTERS = 8000


def protect(request: Json) -> None:
    for holder, key in _results(request):
        if holder[key].startswith(OPENING) and _is_a_long_error(holder[key]):
            holder[key] = _protected(holder[key], spares_failures="messages" in request)


def _is_a_long_error(result: str) -> bool:
    """Hermes may have added a warning after the JSON."""
    try:
        fields, end = json.JSONDecoder().raw_decode(result)
    except ValueError:
        return False
    return len(fields) == 1 and len(result[:end].encode(errors="replace")) > MAX_SAFE_BYTES


def _protected(result: str, spares_failures: bool) -> str:
    """A second word for failure is enough where it works, and the result stays JSON."""
    failure = '{"status": "failed", ' + result.removeprefix("{")
    if spares_failures and len(failure) <= MAX_FAILURE_CHARACTERS:
        return failure
    # What stands in a tag that is not HTML is never compressed. JSON reads `\/` as `/`.
    inside = result.replace(f"</{TAG}", f"<\\/{TAG}")
    return f"<{TAG}>{inside}</{TAG}>"


def _results(request: Json) -> Iterator[tuple[Json, str]]:
    """Where the text of each tool result lies, in any of the providers' layouts."""
    for entry in request.get("messages") or request.get("input") or []:
        for item in [entry, *_parts(entry.get("content"))]:
            if item.get("role") == "tool" or item.get("type") == "tool_result":
                yield from _texts(item, "content")
            elif item.get("type") == "function_call_output":
                yield from _texts(item, "output")


def _texts(result: Json, key: str) -> list[tuple[Json, str]]:
    places = [(result, key), *((part, "text") for part in _parts(result.get(key)))]
    return [(holder, key) for holder, key in places if isinstance(holder.get(key), str)]


def _parts(content: object) -> list[Json]:
    return [part for part in content if isinstance(part, dict)] if isinstance(content, list) else []
