"""Sentence embeddings on the CPU, through onnxruntime."""

import hashlib
import logging
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from workbench.errors import ModelError

HUB_MODEL = "Xenova/all-MiniLM-L6-v2"
_WEIGHTS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_MAX_TOKENS = 256


class Embedder:
    """Mean-pooled unit vectors from the hub's model, or from the model in `folder`."""

    def __init__(self, folder: str | None = None) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        weights, tokenizer = _from_folder(Path(folder).expanduser()) if folder else _from_hub()
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 3
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        try:
            self._tokenizer = Tokenizer.from_file(str(tokenizer))
            self._session = onnxruntime.InferenceSession(str(weights), options, providers=["CPUExecutionProvider"])
        except Exception as error:  # both libraries raise bare exceptions
            raise ModelError(f"The embedding model in {weights.parent} is damaged. Download it again.") from error
        self._tokenizer.enable_truncation(_MAX_TOKENS)
        self._tokenizer.no_padding()
        self._inputs = {entry.name for entry in self._session.get_inputs()}
        with weights.open("rb") as file:
            self.fingerprint = hashlib.file_digest(file, "sha256").hexdigest()[:16]

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        # One at a time: a quantised model scales by batch, so a vector would depend on its neighbours.
        return np.array([self._embed_one(text) for text in texts], dtype=np.float32)

    def _embed_one(self, text: str) -> NDArray[np.float32]:
        ids = np.array([self._tokenizer.encode(text[:20_000]).ids], dtype=np.int64)
        feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        tokens = self._session.run(None, {name: feed[name] for name in self._inputs})[0][0]
        vector = tokens.mean(axis=0)
        return np.asarray(vector / max(float(np.linalg.norm(vector)), 1e-9), dtype=np.float32)


def _from_folder(folder: Path) -> tuple[Path, Path]:
    weights = next((folder / name for name in _WEIGHTS if (folder / name).is_file()), None)
    if weights is None or not (folder / "tokenizer.json").is_file():
        raise ModelError(
            f"The folder {folder} holds no embedding model. Put tokenizer.json and model_quantized.onnx "
            f"from huggingface.co/{HUB_MODEL} in it, or leave the folder blank to download them."
        )
    return weights, folder / "tokenizer.json"


def _from_hub() -> tuple[Path, Path]:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)

    def fetch(name: str) -> Path:
        cached = try_to_load_from_cache(HUB_MODEL, name)
        return Path(cached if isinstance(cached, str) else hf_hub_download(HUB_MODEL, name))

    try:
        return fetch(_WEIGHTS[0]), fetch("tokenizer.json")
    except Exception as error:  # the hub client lets its HTTP library's errors through
        reason = (str(error).strip().splitlines() or [type(error).__name__])[0][:200]
        raise ModelError(
            f"The embedding model (23 MB) could not be downloaded from huggingface.co/{HUB_MODEL}: {reason} "
            "Check the connection and run again, or name a folder that holds the model (model_folder)."
        ) from error
