"""all-MiniLM-L6-v2 behind an OpenAI-compatible endpoint on loopback. It prints its origin.

It needs onnxruntime, tokenizers and huggingface_hub, and serves until its stdin is closed.
"""

import json
import sys
from http.server import BaseHTTPRequestHandler

import numpy
import onnxruntime
from huggingface_hub import hf_hub_download
from loopback import LoopbackServer
from tokenizers import Tokenizer

REPOSITORY = "Xenova/all-MiniLM-L6-v2"

model = onnxruntime.InferenceSession(hf_hub_download(REPOSITORY, "onnx/model.onnx"))
tokenizer = Tokenizer.from_file(hf_hub_download(REPOSITORY, "tokenizer.json"))
tokenizer.no_padding()
tokenizer.enable_truncation(256)


def embed(text):
    ids = numpy.array([tokenizer.encode(text).ids], dtype=numpy.int64)
    inputs = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
    return model.run(None, inputs)[0][0].mean(axis=0).tolist()


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        texts = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["input"]
        data = [{"index": index, "embedding": embed(text)} for index, text in enumerate(texts)]
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps({"data": data}).encode())


with LoopbackServer(Handler) as server:
    print(server.origin, flush=True)
    sys.stdin.read()
