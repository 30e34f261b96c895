"""Real Hermes in a throwaway home, talking to the scripted model and to nothing else."""

import json
import os
import shutil
import signal
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

from model_formats import MODEL

REPOSITORY = Path(__file__).resolve().parents[2]
BIN_DIR = Path(os.environ.get("HERMA_BIN_DIR", REPOSITORY / "target" / "debug")).resolve()
WIRINGS = {"bridge": [], "shell-hooks": ["--shell-hooks"]}
TURN_TIMEOUT = 300


def hermes_executable():
    found = shutil.which(os.environ.get("HERMES_BIN", "hermes"))
    if not found:
        raise RuntimeError("Hermes was not found: set HERMES_BIN or put `hermes` on PATH")
    return Path(found).absolute()


def hermes_python():
    return hermes_executable().resolve().with_name("python")


@dataclass
class Turn:
    """What the model was sent during one run of Hermes, and what Hermes printed."""

    requests: list
    stdout: str
    stderr: str

    @property
    def tool_results(self):
        """The text that the model was shown for each tool call, in order."""
        return [m["content"] for m in self.requests[-1]["messages"] if m["role"] == "tool"]


class Agent:
    """One Hermes profile. `home` is $HOME, `hermes_home` is $HERMES_HOME, `project` is the cwd."""

    def __init__(self, home, model, profile=None):
        self.home = home
        self.model = model
        self.hermes_home = home / ".hermes" / (f"profiles/{profile}" if profile else "")
        self.project = home / "project"
        self.hermes_home.mkdir(parents=True, exist_ok=True)
        self.project.mkdir(exist_ok=True)
        self.env = {
            "PATH": os.environ.get("PATH", os.defpath),
            "HOME": str(home),
            "HERMES_HOME": str(self.hermes_home),
            "HERMES_BIN": str(hermes_executable()),
            "LANG": "C.UTF-8",
            # Stray outbound HTTP lands on the scripted model, which refuses it.
            "HTTP_PROXY": model.origin,
            "HTTPS_PROXY": model.origin,
            "NO_PROXY": "127.0.0.1",
            "AWS_EC2_METADATA_DISABLED": "true",
        }
        self.set_up_hermes({})
        self._silence_update_check()

    def profile(self, name):
        """A named profile in the same home, with nothing installed yet."""
        return Agent(self.home, self.model, name)

    def set_up_hermes(self, settings):
        """Writes config.yaml afresh with these top-level settings added. Install afterwards."""
        offline = {
            "model": {
                "provider": "custom",
                "default": MODEL,
                "base_url": f"{self.model.origin}/v1",
                "api_key": "none",
                "context_length": 128000,
            },
            "security": {"tirith_enabled": False, "allow_lazy_installs": False},
            "model_catalog": {"enabled": False},
            "lsp": {"enabled": False},
            # These two would call the model and use up the script.
            "curator": {"enabled": False},
            "auxiliary": {"title_generation": {"enabled": False}},
            "approvals": {"mode": "manual"},
        }
        lines = [f"{key}: {json.dumps(value)}\n" for key, value in (offline | settings).items()]
        (self.hermes_home / "config.yaml").write_text("".join(lines))

    def install(self, wiring="bridge", *arguments):
        self.herma("install", *WIRINGS[wiring], *arguments)
        return self

    def write(self, path, text):
        """Writes a file, given relative to the home folder."""
        path = self.home / path
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def configure(self, hook, toml):
        path = self.write(self.hermes_home / "herma" / f"{hook}.toml", toml)
        path.chmod(0o600)
        return path

    def herma(self, *arguments, check=True):
        """Runs the built `herma` as the owner would."""
        return self.run(BIN_DIR / "herma", *arguments, check=check)

    def run(self, *command, check=True, env=None):
        """Runs any program in the project. Nothing it starts outlives a timeout."""
        with self.start(*command, env=env, stdin=subprocess.DEVNULL) as child:
            try:
                stdout, stderr = child.communicate(timeout=TURN_TIMEOUT)
            except BaseException:
                os.killpg(child.pid, signal.SIGKILL)
                raise
        assert child.returncode == 0 or not check, f"{command}:\n{stdout}\n{stderr}"
        return subprocess.CompletedProcess(command, child.returncode, stdout, stderr)

    def start(self, *command, env=None, stdin=subprocess.PIPE, stderr=subprocess.PIPE):
        return subprocess.Popen(
            command,
            cwd=self.project,
            env=self.env | (env or {}),
            stdin=stdin,
            stdout=subprocess.PIPE,
            stderr=stderr,
            encoding="utf-8",
            errors="replace",
            start_new_session=True,
        )

    def turn(self, replies, *, prompt="go", toolsets="terminal,file", args=(), env=None):
        """One turn, under --yolo so that only Herma can be what stopped a call.

        `args=["--continue"]` makes it the next turn of the last session.
        """
        command = ["chat", "-Q", "--yolo", "-q", prompt, "-t", toolsets, *args]
        return self.hermes(replies, *command, env=env)

    def hermes(self, replies, *arguments, env=None):
        self.model.play(replies)
        done = self.run(hermes_executable(), *arguments, env=env)
        return Turn(self.model.requests, done.stdout, done.stderr)

    def _silence_update_check(self):
        """Hermes has no setting for its update check, but it trusts a fresh cache file."""
        venv = hermes_executable().resolve().parents[1]
        for info in venv.glob("lib/python*/site-packages/hermes_agent-*.dist-info"):
            version = info.stem.removeprefix("hermes_agent-")
            stamp = {"ts": time.time(), "behind": 0, "rev": None, "ver": version}
            (self.hermes_home / ".update_check").write_text(json.dumps(stamp))
