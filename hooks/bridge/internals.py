"""What only Hermes's internals know. They are no stable interface, so each may be missing."""

import contextlib
import json
import os
import tempfile
from importlib import import_module
from typing import Any

from .executables import INSTALLED_IN, Json, log

# Read by `herma doctor`.
REPORT = INSTALLED_IN / "herma" / "state" / "bridge.json"
FILE_TOOLS = ("read_file", "write_file", "patch", "search_files")

_missing: dict[str, str] = {}
_reported: dict[str, str] | None = None


def whereabouts(fields: Json) -> Json:
    """Where the agent is, as additions to an event."""
    probes = {"cwd": _starting_directory, "terminal_backend": _backend}
    if "task_id" in fields:
        probes["terminal_cwd"] = _terminal_cwd
    if fields.get("tool_name") in FILE_TOOLS:
        probes["file_cwd"] = _file_cwd
    found = {}
    for key, probe in probes.items():
        try:
            found[key] = str(probe(fields.get("task_id") or "default", fields))
        except Exception as error:
            _missing[key] = repr(error)
    _report()
    return found


def registered_schema(tool: str) -> Any:
    with contextlib.suppress(Exception):
        return import_module("tools.registry").registry.get_schema(tool)["parameters"]
    return None


def _starting_directory(task: str, fields: Json) -> Any:
    """Often not the process's: a gateway service runs in $HERMES_HOME, and a TUI session, a cron
    job and a worktree each have a directory of their own."""
    return _configured_cwd(task) if _backend(task, fields) == "local" else ""


def _terminal_cwd(task: str, fields: Json) -> Any:
    recorded = import_module("tools.terminal_tool").get_session_cwd
    return recorded(_session(task)) or recorded(task) or _configured_cwd(task)


def _configured_cwd(task: str) -> Any:
    terminal = import_module("tools.terminal_tool")
    overrides = (terminal.resolve_task_overrides(key).get("cwd") for key in (task, _session(task)))
    path = next(filter(None, overrides), None) or terminal._get_env_config()["cwd"]
    return path if path.startswith("~") else os.path.abspath(path)


def _session(task: str) -> Any:
    return import_module("tools.approval").get_current_session_key(default="") or task


def _backend(task: str, fields: Json) -> Any:
    return _function("_terminal_env_type_for_task", "file_tools", "file_tools_paths")(task)


def _file_cwd(task: str, fields: Json) -> Any:
    """Plain writes resolve a path first; reads and V4A patches leave it to the shell."""
    tool = fields["tool_name"]
    writes = tool == "write_file" or (tool == "patch" and fields["args"].get("mode") != "patch")
    if not writes:
        shell = _function("get_active_env", "terminal_tool", "terminal_tool_lifecycle")(task)
        if shell is not None:
            return shell.cwd
    return _function("_resolve_path_for_task", "file_tools", "file_tools_paths")(".", task)


def _function(name: str, module: str, newer_module: str) -> Any:
    found = getattr(import_module(f"tools.{module}"), name, None)
    return found or getattr(import_module(f"tools.{newer_module}"), name)


def _report() -> None:
    global _reported
    if _reported == _missing:
        return
    _reported = dict(_missing)
    try:
        REPORT.parent.mkdir(mode=0o700, exist_ok=True)
        with tempfile.NamedTemporaryFile("w", dir=REPORT.parent, delete=False) as draft:
            json.dump({"version": 1, "missing": _reported}, draft)
        os.replace(draft.name, REPORT)
    except OSError as error:
        log.warning("cannot write %s: %s", REPORT, error)
