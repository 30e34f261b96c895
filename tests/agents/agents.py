"""A real coding agent in a throwaway home, talking to a scripted model and to nothing else."""

import contextlib
import json
import os
import signal
import subprocess
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from agent_formats import FORMATS, results_in

REPOSITORY = Path(__file__).resolve().parents[2]
BIN_DIR = Path(os.environ.get("HERMA_BIN_DIR", REPOSITORY / "target" / "debug")).resolve()
TURN_TIMEOUT = 300
KEY = "made-up-key"
# Two of the packages keep their executable in another, for this platform.
PROGRAMS = {
    "claude": "@anthropic-ai/claude-code-*/claude",
    "codex": ".bin/codex",
    "gemini": ".bin/gemini",
    "opencode": "opencode-*/bin/opencode",
}


@dataclass
class Call:
    tool: str
    arguments: dict | str
    id: str = ""
    told: str | None = None


@dataclass
class Turn:
    steps: list
    requests: list = field(default_factory=list)

    def saw(self, text):
        return json.dumps(text)[1:-1] in json.dumps(self.requests)


class Model(ThreadingHTTPServer):
    """Answers each request that offers tools with the turn's next step: a call, or text."""

    def __init__(self, turn):
        super().__init__(("127.0.0.1", 0), Handler)
        self.origin = f"http://127.0.0.1:{self.server_port}"
        self.turn = turn
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def server_close(self):
        self.shutdown()
        super().server_close()

    def answer(self, request):
        if not request.get("tools"):
            return "a title"
        steps, number = self.turn.steps, len(self.turn.requests)
        self.turn.requests.append(request)
        for call_id, told in results_in(request):
            for step in steps[:number]:
                if isinstance(step, Call) and step.told is None and call_id.endswith(step.id):
                    step.told = told
        step = steps[number] if number < len(steps) else "done"
        if isinstance(step, Call):
            step.id = f"call_{number}"
        return step


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def refuse(self):
        self.send_error(404)

    do_GET = do_HEAD = do_CONNECT = refuse

    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        frames = FORMATS.get(self.path.split("?")[0].replace(":", "/").rsplit("/", 1)[-1])
        if not frames:
            self.refuse()
            return
        stream = "".join(
            (f"event: {frame['type']}\n" if "type" in frame else "")
            + f"data: {json.dumps(frame)}\n\n"
            for frame in frames(self.server.answer(json.loads(body)))
        ).encode()
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Content-Length", str(len(stream)))
        self.end_headers()
        self.wfile.write(stream)


class Agent:
    """`host` with Herma installed, in a home that has no Hermes."""

    def __init__(self, host, home):
        self.host, self.home, self.project = host, home, home / "project"
        self.data = home / ".local/share/herma"
        self.project.mkdir(parents=True)
        (home / "bin").mkdir()
        program = min(
            Path(os.environ["HERMA_HOSTS"]).glob(PROGRAMS[host]), key=lambda it: len(str(it))
        )
        (home / "bin" / host).symlink_to(program)
        self.env = {
            "PATH": f"{home}/bin:{os.environ['PATH']}",
            "HOME": str(home),
            "LANG": "C.UTF-8",
        }
        if host == "gemini":
            settings = {
                "security": {"auth": {"selectedType": "gemini-api-key"}},
                "privacy": {"usageStatisticsEnabled": False},
                "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
            }
            self.write(".gemini/settings.json", "// A comment.\n" + json.dumps(settings))
        self.herma("install", "--host", host)

    def write(self, path, text):
        path = self.home / path
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def herma(self, *arguments, check=True):
        command = [BIN_DIR / "herma", *arguments]
        ran = subprocess.run(
            command, env=self.env, cwd=self.project, capture_output=True, text=True
        )
        assert ran.returncode == 0 or not check, ran.stdout + ran.stderr
        return ran.stdout

    def shell(self, command, **more):
        if self.host == "codex":
            return Call("exec_command", {"cmd": command, **more})
        tool = {"claude": "Bash", "gemini": "run_shell_command", "opencode": "bash"}[self.host]
        return Call(tool, {"command": command, "description": "a step", **more})

    def create(self, path, text):
        if self.host == "codex":
            return Call(
                "apply_patch", f"*** Begin Patch\n*** Add File: {path}\n+{text}\n*** End Patch\n"
            )
        tool = {"claude": "Write", "gemini": "write_file", "opencode": "write"}[self.host]
        key = "filePath" if self.host == "opencode" else "file_path"
        return Call(tool, {key: str(self.project / path), "content": text})

    def turn(self, *steps, prompt="go"):
        """Runs one headless turn with the host's own approvals off, so that only Herma objects."""
        turn = Turn(list(steps))
        with Model(turn) as model:
            arguments, variables = self._pointed_at(model.origin, prompt)
            # Stray outbound HTTP lands on the scripted model, which refuses it.
            variables |= {
                "HTTP_PROXY": model.origin,
                "HTTPS_PROXY": model.origin,
                "NO_PROXY": "127.0.0.1",
            }
            variables |= {
                "AWS_EC2_METADATA_DISABLED": "true",
                "SHELL": "/bin/bash",
                "PWD": str(self.project),
            }
            with subprocess.Popen(
                [self.home / "bin" / self.host, *arguments],
                cwd=self.project,
                env=self.env | variables,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            ) as child:
                try:
                    print(child.communicate(timeout=TURN_TIMEOUT)[0].decode(errors="replace"))
                finally:
                    with contextlib.suppress(ProcessLookupError, PermissionError):
                        os.killpg(child.pid, signal.SIGKILL)
        assert len(turn.requests) > len([step for step in steps if isinstance(step, Call)])
        return turn

    def _pointed_at(self, origin, prompt):
        if self.host == "claude":
            # Its bypass mode is closed to root.
            return ["-p", prompt, "--allowedTools", "Bash,Write,Edit,Read"], {
                "ANTHROPIC_BASE_URL": origin,
                "ANTHROPIC_API_KEY": KEY,
                "DISABLE_AUTOUPDATER": "1",
                "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            }
        if self.host == "codex":
            settings = [
                "model_provider=scripted",
                f"model_providers.scripted={{name='scripted',base_url='{origin}/v1'}}",
                "model=gpt-5.5",
                "check_for_update_on_startup=false",
                *(f"{name}=false" for name in ["analytics.enabled", "feedback.enabled"]),
                *(f"features.{name}=false" for name in ["plugins", "apps"]),
            ]
            arguments = [
                "exec",
                "--skip-git-repo-check",
                "--dangerously-bypass-approvals-and-sandbox",
                prompt,
            ]
            return arguments + [word for setting in settings for word in ("-c", setting)], {}
        if self.host == "gemini":
            arguments = [
                "-p",
                prompt,
                "--approval-mode=yolo",
                "--skip-trust",
                "-m",
                "gemini-2.5-pro",
            ]
            return arguments, {"GOOGLE_GEMINI_BASE_URL": origin, "GEMINI_API_KEY": KEY}
        options = {"baseURL": f"{origin}/v1", "apiKey": KEY}
        provider = {"npm": "@ai-sdk/anthropic", "options": options, "models": {"model": {}}}
        config = {
            "provider": {"scripted": provider},
            "model": "scripted/model",
            "share": "disabled",
            "snapshot": False,
        }
        unwanted = ["AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS"]
        variables = {f"OPENCODE_DISABLE_{feature}": "1" for feature in unwanted}
        variables |= {"OPENCODE_CONFIG_CONTENT": json.dumps(config), "npm_config_offline": "true"}
        return ["run", prompt, "--auto"], variables
