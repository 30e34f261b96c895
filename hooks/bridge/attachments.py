"""Files that a reply would send. A gateway attaches them without any tool call."""

import functools
import os
import re
from collections.abc import Callable, Iterator
from typing import Any

from . import internals
from .executables import log, objection

# Looks ahead only, so that a second tag on the same line is found too.
TAG = re.compile(r"""MEDIA:(?=([\s`"']*)([^\n]{1,4096}))""", re.IGNORECASE)
PATH_END = re.compile(r"""[\s`"'.,;:)\]}]|$""")
# A gateway also attaches a file that is merely mentioned, unless the mention is set as code.
MENTION = re.compile(r"(?<![/:\w.])~?/[\w./-]+\.\w+")
CODE = re.compile(r"```[^\n]*\n.*?```|`[^`\n]+`", re.DOTALL)
WITHOUT_ATTACHMENTS = ("cli", "tui", "subagent")


def screen(response_text: str, **fields: Any) -> str | None:
    """The reply without the files that the guard will not let out, if there are any."""

    @functools.cache
    def is_refused(path: str) -> bool:
        call = {"tool_name": "reply_attachment", "args": {"path": os.path.expanduser(path)}}
        try:
            return objection("guard", fields | internals.whereabouts(fields) | call) is not None
        except Exception as error:
            log.warning("an attachment could not be judged: %s; run `herma doctor`", error)
            return True

    text = _withhold(response_text, _tagged, is_refused)
    if fields.get("platform") not in WITHOUT_ATTACHMENTS:
        text = _withhold(text, _mentioned, is_refused)
    return text if text != response_text else None


Found = Iterator[tuple[int, int, str]]


def _withhold(text: str, find: Callable[[str], Found], is_refused: Callable[[str], bool]) -> str:
    pieces, position = [], 0
    for start, end, path in find(text):
        if end > position and _is_file(path) and is_refused(path):
            # The reason stays in the log: it names the path, which would attach the file after all.
            note = f"[{os.path.basename(path)} was not attached; `herma log` says why]"
            pieces += [text[position:start], note]
            position = end
    return "".join(pieces) + text[position:]


def _tagged(text: str) -> Found:
    """Every path that a tag could mean, as an unquoted one may hold spaces."""
    for tag in TAG.finditer(text):
        for end in PATH_END.finditer(tag[2]):
            yield tag.start(), tag.start(2) + end.start(), tag[2][: end.start()]


def _mentioned(text: str) -> Found:
    prose = CODE.sub(lambda code: " " * len(code[0]), text)
    for mention in MENTION.finditer(prose):
        # Hermes stops at an extension that it knows, which may not be the last one.
        for end in re.finditer(r"\.\w+", mention[0]):
            yield mention.start(), mention.start() + end.end(), mention[0][: end.end()]


def _is_file(path: str) -> bool:
    try:
        return path.startswith(("/", "~")) and os.path.isfile(os.path.expanduser(path))
    except ValueError:
        return False
