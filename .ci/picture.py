#!/usr/bin/env python3
"""Draws the README's picture from what `herma` prints on a terminal, in a throwaway home.

    .ci/picture.py "$(./install.sh --build-only)" > docs/terminal.svg

The agent is made up. Of its calls, only the one that deletes a canary is run.
"""

import contextlib
import html
import json
import os
import pty
import re
import subprocess
import sys
import tempfile
from datetime import UTC, datetime
from pathlib import Path

SCENES = {
    "A stop": "herma explain 'cd ~/Documents && rm *.txt'",
    "An undo, after the agent deleted uncommitted notes": "herma undo plan.md --yes",
    "What would have been stopped, from an agent's own history": "herma replay -n 1",
}
HISTORY = ["git status", "npm test", "git push --force", "ls src", "cat .env", "git diff"]
CELL_WIDTH, LINE_HEIGHT, MARGIN = 8.5, 19, 18
COLOURS = ["#8b949e", "#ff7b72", "#7ee787", "#e3b341", "#79c0ff", "#d2a8ff", "#76e3ea", "#e6edf3"]
STYLE = re.compile(r"\x1b\[([\d;]*)m")


class Home:
    def __init__(self, path: Path, executables: Path) -> None:
        self.path, self.project = path, path / "project"
        self.env = {"HOME": str(path), "PATH": f"{executables}:{os.defpath}", "TERM": "xterm"}
        (path / "Documents").mkdir()
        self.project.mkdir()
        self.run("git init --quiet && echo 'Three days of notes' > plan.md")

    def run(self, command: str, stdin: str = "") -> str:
        return subprocess.check_output(
            command, shell=True, cwd=self.project, env=self.env, input=stdin, text=True
        )

    def lose_the_notes(self) -> None:
        call = {"tool_name": "terminal", "tool_input": {"command": "rm plan.md"}}
        event = call | {"session_id": "night", "cwd": str(self.project)}
        if self.run("guard --event pre_tool_call", json.dumps(event)).strip() != "{}":
            sys.exit("the guard stopped a delete in the workspace")
        (self.project / "plan.md").unlink()
        self.run("guard --event post_tool_call", json.dumps(event | {"extra": {"status": "ok"}}))

    def write_history(self) -> None:
        now = datetime.now(UTC).isoformat()
        common = {"type": "assistant", "timestamp": now, "cwd": str(self.project), "sessionId": "s"}
        calls = (
            {"type": "tool_use", "id": str(number), "name": "Bash", "input": {"command": command}}
            for number, command in enumerate(HISTORY)
        )
        lines = (json.dumps(common | {"message": {"content": [call]}}) + "\n" for call in calls)
        folder = self.path / ".claude/projects/project"
        folder.mkdir(parents=True)
        (folder / "s.jsonl").write_text("".join(lines), encoding="utf-8")

    def on_a_terminal(self, command: str) -> list[str]:
        screen, terminal = pty.openpty()
        printed = b""
        with subprocess.Popen(
            command, shell=True, cwd=self.project, env=self.env, stdout=terminal
        ) as child:
            os.close(terminal)
            # Linux reports the end of a terminal as an error.
            with contextlib.suppress(OSError):
                while chunk := os.read(screen, 4096):
                    printed += chunk
        os.close(screen)
        if child.returncode > 1:
            sys.exit(f"`{command}` failed")
        return printed.decode().replace(str(self.path), "/home/me").splitlines()


def spans(line: str) -> str:
    """One line of output as SVG, with its colours and weight."""
    first, *rest = STYLE.split(line)
    drawn, colour, weight = html.escape(first), COLOURS[-1], "normal"
    for codes, text in zip(rest[::2], rest[1::2], strict=True):
        for code in (int(code or 0) for code in codes.split(";")):
            match code:
                case 0:
                    colour, weight = COLOURS[-1], "normal"
                case 1:
                    weight = "bold"
                case 2:
                    colour = COLOURS[0]
                case _ if 30 <= code <= 37 or 90 <= code <= 97:
                    colour = COLOURS[code % 10]
        if text:
            drawn += f'<tspan fill="{colour}" font-weight="{weight}">{html.escape(text)}</tspan>'
    return drawn


def svg(lines: list[str]) -> str:
    columns = max(len(STYLE.sub("", line)) for line in lines)
    width, height = columns * CELL_WIDTH + 2 * MARGIN, len(lines) * LINE_HEIGHT + 2 * MARGIN
    rows = "".join(
        f'<text x="{MARGIN}" y="{MARGIN + row * LINE_HEIGHT - 5}">{spans(line)}</text>\n'
        for row, line in enumerate(lines, 1)
        if line
    )
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width:.0f} {height}" font-size="14"'
        f' font-family="Menlo, DejaVu Sans Mono, Consolas, monospace" fill="{COLOURS[-1]}"'
        ' xml:space="preserve" style="white-space: pre">\n'
        f'<rect width="100%" height="100%" rx="8" fill="#0d1117"/>\n{rows}</svg>'
    )


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        home = Home(Path(folder).resolve(), Path(sys.argv[1]).resolve())
        home.lose_the_notes()
        home.write_history()
        lines = []
        for title, command in SCENES.items():
            prompt = f"\x1b[32m$\x1b[0m \x1b[1m{command}\x1b[0m  \x1b[2m# {title}"
            lines += [prompt, *home.on_a_terminal(command), ""]
        if not (home.project / "plan.md").exists():
            sys.exit("undo did not bring the notes back")
        print(svg(lines[:-1]))


if __name__ == "__main__":
    main()
