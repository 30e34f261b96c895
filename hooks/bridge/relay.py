"""Passing on what a person said to `herma relay`, which decides whether they are the owner."""

import json
import os
import subprocess
from dataclasses import dataclass

from .executables import DEADLINE_SECONDS, Fault, herma, hermes_home


@dataclass(frozen=True)
class Request:
    """A request that waits, as the owner is to see it."""

    code: str
    call: str
    grounds: str
    headline: str


@dataclass(frozen=True)
class Speaker:
    platform: str
    # Nobody is named at this machine's own keyboard.
    sender: str | None = None

    def offer(self, code: str) -> Request | None:
        """The request, if it still waits and this speaker may answer it."""
        shown = json.loads(self._checked("offer", code))
        return Request(code, **shown) if shown else None

    def answer(self, code: str, is_yes: bool) -> None:
        self._checked("yes" if is_yes else "no", code)

    def say(self, words: list[str]) -> str:
        """What `/herma WORDS` prints, errors included."""
        done = self._run("typed", "--", *words)
        return (done.stdout + done.stderr).strip()

    def _checked(self, *arguments: str) -> str:
        done = self._run(*arguments)
        if done.returncode != 0:
            raise Fault(done.stderr.strip())
        return done.stdout

    def _run(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        who = [f"--platform={self.platform}"]
        who += [] if self.sender is None else [f"--sender={self.sender}"]
        # It stays in Hermes's session, by which it knows that no command of the agent's started it.
        return subprocess.run(
            [herma() / "bin" / "herma", "relay", *who, *arguments],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            env=os.environ | {"HERMES_HOME": str(hermes_home())},
            timeout=DEADLINE_SECONDS,
        )
