"""Sentence embeddings and reranking on the CPU, through onnxruntime."""

import hashlib
import logging
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from workbench.errors import ModelError

HUB_MODEL = "Xenova/all-MiniLM-L6-v2"
_WEIGHTS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_HUB_NAME = re.compile(r"\w[\w.-]*/[\w.-]+")


class _Encoder:
    """The model in `folder`, or else one from the hub."""

    noun: ClassVar[str]
    default: ClassVar[str]
    max_tokens: ClassVar[int]

    def __init__(self, folder: str | None = None, hub_name: str = "") -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        weights, tokenizer = self._from_folder(Path(folder).expanduser()) if folder else self.from_hub(hub_name)
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 3
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        try:
            self._tokenizer = Tokenizer.from_file(str(tokenizer))
            self._session = onnxruntime.InferenceSession(str(weights), options, providers=["CPUExecutionProvider"])
        except Exception as error:  # both libraries raise bare exceptions
            raise ModelError(f"The {self.noun} in {weights.parent} is damaged. Download it again.") from error
        self._tokenizer.enable_truncation(self.max_tokens)
        self._tokenizer.no_padding()
        self._inputs = {entry.name for entry in self._session.get_inputs()}
        with weights.open("rb") as file:
            self.fingerprint = hashlib.file_digest(file, "sha256").hexdigest()[:16]

    @classmethod
    def named(cls, name: str) -> Self:
        """From a folder or a hub's name, whichever it is. With no name, the default."""
        return cls(hub_name=name) if _HUB_NAME.fullmatch(name) and not Path(name).is_dir() else cls(name)

    def _run(self, text: str, pair: str | None = None) -> Any:
        # One at a time: a quantised model scales by batch, so a result would depend on its neighbours.
        encoded = self._tokenizer.encode(text[:20_000], pair and pair[:20_000])
        feed = {"input_ids": encoded.ids, "attention_mask": encoded.attention_mask, "token_type_ids": encoded.type_ids}
        return self._session.run(None, {name: np.array([feed[name]], dtype=np.int64) for name in self._inputs})[0][0]

    def _from_folder(self, folder: Path) -> tuple[Path, Path]:
        weights = next((folder / name for name in _WEIGHTS if (folder / name).is_file()), None)
        if weights is None or not (folder / "tokenizer.json").is_file():
            raise ModelError(
                f"The folder {folder} holds no {self.noun}. Put tokenizer.json and model_quantized.onnx "
                f"from huggingface.co/{self.default} in it, or leave the folder blank to download them."
            )
        return weights, folder / "tokenizer.json"

    @classmethod
    def from_hub(cls, name: str = "") -> tuple[Path, Path]:
        """The weights and the tokenizer, downloaded if need be."""
        from huggingface_hub import hf_hub_download, try_to_load_from_cache

        logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
        model = name or cls.default

        def fetch(*choices: str) -> Path:
            for file in choices:
                if isinstance(cached := try_to_load_from_cache(model, file), str):
                    return Path(cached)
            try:
                return Path(hf_hub_download(model, choices[0]))
            except Exception as error:  # the hub client lets its HTTP library's errors through
                if choices[1:]:
                    return fetch(*choices[1:])
                reason = (str(error).strip().splitlines() or [type(error).__name__])[0][:200]
                raise ModelError(
                    f"The {cls.noun} could not be downloaded from huggingface.co/{model}: {reason} "
                    "Check the connection and run again, or name a folder that holds the model."
                ) from error

        return fetch(*(_WEIGHTS[::2] if name else _WEIGHTS[:1])), fetch("tokenizer.json")


class Embedder(_Encoder):
    """Mean-pooled unit vectors."""

    noun, default, max_tokens = "embedding model", HUB_MODEL, 256

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        vectors = (self._run(text).mean(axis=0) for text in texts)
        return np.array([vector / max(float(np.linalg.norm(vector)), 1e-9) for vector in vectors], dtype=np.float32)


class Reranker(_Encoder):
    """A cross-encoder, which reads the query and the passage together."""

    noun, default, max_tokens = "reranking model", "Xenova/ms-marco-MiniLM-L-6-v2", 512

    def score(self, query: str, passage: str) -> float:
        return float(np.ravel(self._run(query, passage))[-1])
