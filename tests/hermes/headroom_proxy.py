"""Real Headroom on loopback, in front of the scripted model. It reaches nothing else."""

import contextlib
import http.client
import os
import signal
import socket
import subprocess
import time

START_TIMEOUT = 180


@contextlib.contextmanager
def headroom(home, model, *options):
    """Yields the origin of the proxy in $HEADROOM_BIN, which keeps its files in `home`."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [os.environ["HEADROOM_BIN"], "proxy", "--host", "127.0.0.1", "--port", str(port)]
    command += ["--openai-api-url", model.origin, "--anthropic-api-url", model.origin, *options]
    env = {
        "PATH": os.environ.get("PATH", os.defpath),
        "HOME": str(home),
        "HEADROOM_OFFLINE": "1",
        "HEADROOM_BEACON": "off",
        "HTTP_PROXY": model.origin,
        "HTTPS_PROXY": model.origin,
        "NO_PROXY": "127.0.0.1",
        "AWS_EC2_METADATA_DISABLED": "true",
    }
    home.mkdir(parents=True, exist_ok=True)
    with subprocess.Popen(command, cwd=home, env=env, start_new_session=True) as proxy:
        try:
            _wait_for(proxy, port)
            yield f"http://127.0.0.1:{port}"
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(proxy.pid, signal.SIGKILL)


def _wait_for(proxy, port):
    deadline = time.monotonic() + START_TIMEOUT
    while proxy.poll() is None and time.monotonic() < deadline:
        with contextlib.suppress(OSError):
            connection = http.client.HTTPConnection("127.0.0.1", port, timeout=10)
            connection.request("GET", "/livez")
            if connection.getresponse().status == 200:
                return
        time.sleep(0.5)
    raise RuntimeError("Headroom did not start")
