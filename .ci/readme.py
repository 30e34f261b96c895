#!/usr/bin/env python3
"""Follows the README as a new user would: its own commands, in this clone, with an empty home.

Every `sh` block is run, in order and in one shell. A comment that starts with `# {` is what the
line above it must print, with `…` for any text.
"""

import os
import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[1]
BLOCK = re.compile(r"^```(?:sh|bash)\n(.*?)^```", re.MULTILINE | re.DOTALL)
EXAMPLE = re.compile(r"^(.+)\n# (\{.*)$", re.MULTILINE)


def checked(example: re.Match[str]) -> str:
    command, output = example.groups()
    pattern = "*".join(map(shlex.quote, output.split("…")))
    return f'printed=$(\n{command}\n)\n[[ "$printed" == {pattern} ]] || exit 1'


def script(readme: str) -> str:
    commands = "".join(BLOCK.findall(readme))
    if not 0 <= commands.find("cargo test") < commands.find("./install.sh"):
        sys.exit("the README must run `cargo test`, and then `./install.sh`")
    return EXAMPLE.sub(checked, commands)


def environment(home: Path) -> dict[str, str]:
    """A new user has a toolchain and its settings, but nothing of Hermes or of an earlier build."""
    settings = {
        "CARGO_HOME": ".cargo",
        "RUSTUP_HOME": ".rustup",
        "PIP_CONFIG_FILE": ".config/pip/pip.conf",
    }
    found = {name: Path.home() / path for name, path in settings.items()}
    kept = {name: str(path) for name, path in found.items() if path.exists()}
    foreign = ("HERMES_", "HERMA_", "XDG_", "CARGO_TARGET_DIR")
    kept |= {name: value for name, value in os.environ.items() if not name.startswith(foreign)}
    return kept | {"HOME": str(home)}


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder, "new user")
        home.mkdir()
        commands = script((REPOSITORY / "README.md").read_text(encoding="utf-8"))
        shell = ["bash", "-euxo", "pipefail", "-c", commands]
        return subprocess.call(
            shell, cwd=REPOSITORY, env=environment(home), stdin=subprocess.DEVNULL
        )


if __name__ == "__main__":
    sys.exit(main())
