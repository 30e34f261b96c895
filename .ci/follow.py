#!/usr/bin/env python3
"""Follows pages as a new user would: their own commands, in this clone, each with an empty home.

A page's `sh` blocks run in order and in one shell, after `./install.sh` if it does not run that
itself. A comment that starts with `# {` is what the line above it must print, with `…` for any
text. What needs a person or a login session belongs in a `console` block.
"""

import os
import re
import shlex
import subprocess
import sys
import tempfile
import textwrap
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[1]
BLOCK = re.compile(r"^ *```(?:sh|bash)\n(.*?)^ *```", re.MULTILINE | re.DOTALL)
EXAMPLE = re.compile(r"^(.+)\n# (\{.*)$", re.MULTILINE)
TOOLCHAIN = re.compile(r"(?!CARGO_TARGET_DIR)(CARGO_|RUST|SSL_|CC$|LANG$|TMPDIR$|(?i:\w+_proxy)$)")


def checked(example: re.Match[str]) -> str:
    command, output = example.groups()
    pattern = "*".join(map(shlex.quote, output.split("…")))
    return f'printed=$(\n{command}\n)\n[[ "$printed" == {pattern} ]] || exit 1'


def script(page: Path) -> str:
    commands = "".join(map(textwrap.dedent, BLOCK.findall(page.read_text(encoding="utf-8"))))
    if not commands:
        sys.exit(f"{page} has no commands")
    install = "" if "./install.sh" in commands else "./install.sh\n"
    return install + EXAMPLE.sub(checked, commands)


def environment(home: Path) -> dict[str, str]:
    """A new user has a toolchain and its settings, but no keys and nothing of an earlier build."""
    settings = {"CARGO_HOME": ".cargo", "RUSTUP_HOME": ".rustup"}
    found = {name: Path.home() / path for name, path in settings.items()}
    kept = {name: str(path) for name, path in found.items() if path.exists()}
    kept |= {name: value for name, value in os.environ.items() if TOOLCHAIN.match(name)}
    return kept | {"HOME": str(home), "PATH": f"{home}/.local/bin:{os.environ['PATH']}"}


def follow(page: Path) -> bool:
    print(f"\n==> {page}", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder, "new user")
        home.mkdir()
        shell = ["bash", "-euxo", "pipefail", "-c", script(page)]
        run = subprocess.run(
            shell, cwd=REPOSITORY, env=environment(home), stdin=subprocess.DEVNULL, check=False
        )
        return run.returncode == 0


if __name__ == "__main__":
    failed = [page for page in sys.argv[1:] if not follow(Path(page))]
    sys.exit(f"These pages do not work: {', '.join(failed)}" if failed else 0)
