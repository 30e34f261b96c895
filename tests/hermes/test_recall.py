"""recall inside real Hermes, and beside a real model if `.ci/add-ons` has installed one."""

import json
import os
import subprocess
from pathlib import Path

import pytest
from scripted_model import terminal

CONFIG = 'notes = ["~/brain"]\nallow = [{ platform = "cli" }]\n'
NOTES = {
    "Backups": "Photos are copied every night to [[Big Box]].",
    "Big Box": "It stands in the zqxcellar.",
    "Sourdough": "Feed the starter with rye flour, knead the dough and bake it in a hot oven.",
    "Commute": "The bicycle had a puncture, so I patched the inner tube and pumped up the tyre.",
    "Rent": "The landlord raised the monthly payment for the apartment to 900 euros.",
    "Pond": "Newts hatch in April.",
}
PARAPHRASES = {
    "any tips for making bread?": "Sourdough",
    "how did I fix my bike's flat tire?": "Commute",
    "how much does my housing cost now?": "Rent",
}


@pytest.fixture
def owner(agent):
    for title, text in NOTES.items():
        agent.write(f"brain/{title}.md", text)
    return agent


def test_notes_reach_the_model_beside_perception_and_only_the_bridge_forgets(owner, wiring):
    owner.install(wiring).configure("recall", CONFIG)
    owner.herma("perception", "allow", "cli")
    owner.herma("perception", "report", "--energy", "low", "--for", "2h")

    first = owner.turn([terminal("echo hi"), "done"], prompt="where are the photos copied?")
    second = owner.turn(["done"], prompt="thanks!", args=["--continue"])

    assert [json.dumps(request).count("zqxcellar") for request in first.requests] == [1, 1]
    assert "energy: low" in first.requests[0]["messages"][-1]["content"]
    assert "quoted-notes" not in second.requests[0]["messages"][-1]["content"]
    stored = b"".join(path.read_bytes() for path in owner.hermes_home.glob("state.db*"))
    assert (b"zqxcellar" in stored) == (wiring == "shell-hooks")
    assert ("zqxcellar" in json.dumps(second.requests)) == (wiring == "shell-hooks")


@pytest.mark.skipif("MINILM_PYTHON" not in os.environ, reason="needs MINILM_PYTHON")
def test_a_real_model_finds_paraphrases_and_keeps_the_silence(owner):
    def best(message):
        lines = owner.herma("recall", "--json", "--gate", message).stdout.splitlines()
        return Path(json.loads(lines[0])["path"]).stem if lines else None

    owner.configure("recall", CONFIG)
    assert not any(map(best, PARAPHRASES))

    command = [os.environ["MINILM_PYTHON"], Path(__file__).with_name("minilm_server.py")]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        origin = server.stdout.readline().decode().strip()
        embeddings = f'endpoint = "{origin}"\nmodel = "all-MiniLM-L6-v2"\ntimeout_ms = 4000\n'
        owner.configure("recall", f"{CONFIG}[embeddings]\n{embeddings}")
        assert owner.herma("recall", "--index").stderr == ""
        assert {message: best(message) for message in PARAPHRASES} == PARAPHRASES
        assert not any(map(best, ["good morning!", "write a sorting function in Go", "thanks"]))

    assert best("when do newts hatch?") == "Pond"
