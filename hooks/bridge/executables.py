"""Asking one of Herma's executables about one event."""

import contextlib
import json
import logging
import os
import re
import selectors
import signal
import subprocess
import time
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

Json = dict[str, Any]

INSTALLED_IN = Path(__file__).absolute().parents[2]
REPAIR = (
    "Tell the owner, who can find the fault with `herma doctor`, put the executables back with "
    "`./install.sh`, or take Herma out with `./install.sh --uninstall` and restart Hermes."
)

# Above the executables' own 15 s, so that they get to report their own hangs.
DEADLINE_SECONDS = 20.0
MAX_ANSWER_BYTES = 16 << 20
LONE_SURROGATE = re.compile("[\ud800-\udfff]")

log = logging.getLogger(__name__)


class Fault(Exception):
    """An executable gave no usable answer."""


def hermes_home() -> Path:
    """The profile of this turn, if it has Herma. One gateway may serve several with one plugin."""
    with contextlib.suppress(Exception):
        profile = Path(import_module("hermes_constants").get_hermes_home()).absolute()
        if os.path.lexists(profile / "herma" / "bin"):
            return profile
    return INSTALLED_IN


def herma() -> Path:
    return hermes_home() / "herma"


def is_configured(hook: str) -> bool:
    return os.path.lexists(herma() / f"{hook}.toml")


def ask(hook: str, event: str, fields: Json) -> Json:
    """The answer of `hook`. `fields` are the keyword arguments of a Hermes hook."""
    program = herma() / "bin" / hook
    try:
        output, status = _run([str(program), "--event", event], _payload(event, fields))
        answer = json.loads(output)
    except OSError as error:
        raise Fault(f"{program} failed: {error.strerror or error}") from error
    except ValueError as error:
        raise Fault(f"{program} did not print one JSON object") from error
    if not isinstance(answer, dict):
        raise Fault(f"{program} did not print one JSON object")
    if status != 0 and answer.get("decision") != "block":
        raise Fault(f"{program} exited with status {status}")
    return answer


def consult(hook: str, event: str, fields: Json) -> Json:
    """Like `ask`, for the events on which a fault must not hold anything up."""
    try:
        return ask(hook, event, fields)
    except Fault as fault:
        log.warning("%s: %s; run `herma doctor`", event, fault)
        return {}


class Objection(NamedTuple):
    reason: str
    # Of the request, if the owner can lift it.
    code: str | None


def objection(hook: str, fields: Json) -> Objection | None:
    """Why `hook` stops a tool call. Only `{}` lets one through."""
    answer = ask(hook, "pre_tool_call", fields)
    if not answer:
        return None
    reason = answer.get("reason")
    if answer.get("decision") == "block" and isinstance(reason, str) and reason:
        return Objection(reason, answer.get("code"))
    raise Fault(f"{hook} gave an answer that is neither {{}} nor a block with a reason")


def _payload(event: str, fields: Json) -> bytes:
    """The JSON that Hermes would send to a shell hook."""
    top_level = ("tool_name", "args", "session_id", "parent_session_id", "cwd")
    rest = {
        "hook_event_name": event,
        "tool_name": fields.get("tool_name"),
        "session_id": fields.get("session_id") or fields.get("parent_session_id") or "",
        "cwd": fields.get("cwd") or _process_directory(),
        "extra": {key: value for key, value in fields.items() if key not in top_level},
    }
    # A call is never judged in altered form: there a lone surrogate stays, as an escape that the
    # hooks refuse. Anywhere else it would only make the event unreadable.
    write_input = _exact if event == "pre_tool_call" else _readable
    return b'{"tool_input":' + write_input(fields.get("args")) + b"," + _readable(rest)[1:]


def _exact(value: object) -> bytes:
    return json.dumps(value, ensure_ascii=False, default=str).encode(errors="backslashreplace")


def _readable(value: object) -> bytes:
    return LONE_SURROGATE.sub("\ufffd", json.dumps(value, ensure_ascii=False, default=str)).encode()


def _process_directory() -> str:
    try:
        return os.getcwd()
    except OSError:
        return ""


def _run(command: list[str], payload: bytes) -> tuple[bytes, int]:
    with subprocess.Popen(
        command,
        bufsize=0,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | {"HERMES_HOME": str(hermes_home())},
        start_new_session=True,
    ) as child:
        deadline = time.monotonic() + DEADLINE_SECONDS
        try:
            return _exchange(child, payload, deadline), child.wait(deadline - time.monotonic())
        except subprocess.TimeoutExpired as error:
            raise TimeoutError(f"no answer within {DEADLINE_SECONDS:g} s") from error
        finally:
            if child.returncode is None:
                with contextlib.suppress(OSError):
                    os.killpg(child.pid, signal.SIGKILL)


def _exchange(child: subprocess.Popen[bytes], payload: bytes, deadline: float) -> bytes:
    """`communicate`, but with a bound on what is read."""
    assert child.stdin and child.stdout
    unsent, output = memoryview(payload), bytearray()
    os.set_blocking(child.stdin.fileno(), False)
    with selectors.PollSelector() as pipes:
        pipes.register(child.stdin, selectors.EVENT_WRITE)
        pipes.register(child.stdout, selectors.EVENT_READ)
        while (patience := deadline - time.monotonic()) > 0:
            for pipe, _ in pipes.select(patience):
                if pipe.fileobj is child.stdin:
                    try:
                        unsent = unsent[child.stdin.write(unsent) or 0 :]
                    except BrokenPipeError:
                        unsent = unsent[:0]
                    if not unsent:
                        pipes.unregister(child.stdin)
                        child.stdin.close()
                    continue
                chunk = child.stdout.read(1 << 16)
                if not chunk:
                    return bytes(output)
                output += chunk
                if len(output) > MAX_ANSWER_BYTES:
                    raise OSError(f"it printed more than {MAX_ANSWER_BYTES} bytes")
    raise subprocess.TimeoutExpired(child.args, DEADLINE_SECONDS)
