"""A pretrained SigLIP model, which puts pictures and phrases in one space."""

import hashlib
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

from deskplan.errors import DeskplanError, InputError
from deskplan.extras import require
from deskplan.hardware.sight.pixels import Image

Embeddings: TypeAlias = NDArray[np.float32]  # a row of unit length for each picture or phrase

DEFAULT_MODEL = "google/siglip-base-patch16-224"
FILES = ["*.json", "*.model", "*.safetensors"]  # no pickles and no code
BATCH = 8  # phrases
DAY = 86_400  # seconds


class Model:
    """Only the image tower stays in memory. Each phrase is embedded once, and kept on disk."""

    def __init__(self, name: str) -> None:
        require("sight", "Naming things")
        if "mujoco.osmesa" in sys.modules:
            # Triton's copy of LLVM crashes if it loads after OSMesa's. Only a GPU needs it.
            sys.modules.setdefault("triton", None)  # type: ignore[arg-type]
        self._name = name
        self._folder = _fetch(name)
        self._phrases: dict[str, Embeddings] = {}
        self._examples: dict[object, Embeddings] = {}
        self._store = _phrase_store(self._folder)
        whole = self._load("AutoModel")  # weights are mapped, and take memory only when used
        self._scale, self._bias = whole.logit_scale.exp().item(), whole.logit_bias.item()
        self._vision = whole.vision_model.to(_fastest_type())

    def logits(self, views: Embeddings, phrases: Embeddings) -> NDArray[np.float32]:
        """How well each phrase describes each picture, as log odds."""
        return np.asarray(views @ phrases.T * self._scale + self._bias)

    def embed_images(self, images: Sequence[Image]) -> Embeddings:
        import torch

        size = (self._vision.config.image_size,) * 2
        rows = []
        for image in images:  # on a CPU, a batch takes more memory and no less time
            pixels = torch.from_numpy(cv2.resize(image, size)).permute(2, 0, 1)[None] / 127.5 - 1
            rows.append(_embed(self._vision, pixels.to(self._vision.dtype)))
        return np.concatenate(rows)

    def embed_examples(self, images: Sequence[Image]) -> Embeddings:
        """As `embed_images`, and remembered: every namer in a process may be taught the same."""
        keys = [(image.shape, hash(image.tobytes())) for image in images]
        for key, image in zip(keys, images, strict=True):
            if key not in self._examples:
                self._examples[key] = self.embed_images([image])
        return np.concatenate([self._examples[key] for key in keys])

    def embed_phrases(self, phrases: Sequence[str]) -> Embeddings:
        for phrase in set(phrases) - set(self._phrases):
            with suppress(OSError, ValueError, EOFError):  # not there, or cut short
                self._phrases[phrase] = np.load(self._file_of(phrase))
        if new := sorted(set(phrases) - set(self._phrases)):
            self._learn(new)
        return np.stack([self._phrases[phrase] for phrase in phrases])

    def _learn(self, phrases: Sequence[str]) -> None:
        tokenizer, tower = self._load("AutoTokenizer"), self._load("AutoModel").text_model
        length = tower.config.max_position_embeddings  # it was trained on phrases padded to this
        tokens = tokenizer(
            phrases, padding="max_length", max_length=length, truncation=True, return_tensors="pt"
        )
        rows = (row for batch in tokens.input_ids.split(BATCH) for row in _embed(tower, batch))
        for phrase, row in zip(phrases, rows, strict=True):
            self._phrases[phrase] = row
            with suppress(OSError):  # a cache that cannot be written costs only time
                self._store.mkdir(parents=True, exist_ok=True)
                np.save(self._file_of(phrase), row)

    def _file_of(self, phrase: str) -> Path:
        return self._store / f"{_digest(phrase)}.npy"

    def _load(self, part: str) -> Any:
        import transformers

        try:
            with _quiet():
                if transformers.AutoConfig.from_pretrained(self._folder).model_type != "siglip":
                    raise ValueError("it is of another architecture")
                return getattr(transformers, part).from_pretrained(self._folder)
        except Exception as error:  # each file's reader fails in its own way
            raise InputError(
                f"{self._name}: cannot load this as a SigLIP model ({_first_line(error)}). "
                f"Name one that is laid out as {DEFAULT_MODEL} is."
            ) from error


@cache
def open_model(name: str) -> Model:
    """By its id on the Hugging Face hub, or its folder. It is loaded once in a process."""
    return Model(name)


def _fetch(name: str) -> Path:
    """The model's folder. The hub is asked only if it has not been downloaded."""
    from huggingface_hub import constants, snapshot_download

    if Path(name).is_dir():
        return Path(name)
    with suppress(OSError, ValueError):
        folder = Path(snapshot_download(name, allow_patterns=FILES, local_files_only=True))
        if any(folder.glob("*.safetensors")):
            return folder
    # Behind a mirror this may be set to decades, on which the hub's HTTP client overflows.
    constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, DAY)
    try:
        return Path(snapshot_download(name, allow_patterns=FILES))
    except Exception as error:  # of the hub, its HTTP client or the disk
        raise DeskplanError(
            f"The model {name!r} is not a folder, and cannot be fetched from the Hugging Face hub "
            f"({_first_line(error)}). Check the name and the network, or name a folder that has it."
        ) from error


def _phrase_store(folder: Path) -> Path:
    from huggingface_hub.constants import HF_ASSETS_CACHE

    weights = [(file.resolve(), file.stat().st_mtime) for file in folder.glob("*.safetensors")]
    return Path(HF_ASSETS_CACHE, "deskplan", _digest(str(sorted(weights))))


def _fastest_type() -> Any:
    """bfloat16 is three times as fast where the CPU has it, and far slower where it has not."""
    import torch

    return torch.bfloat16 if torch.cpu.get_capabilities().get("avx512_bf16") else torch.float32


def _embed(tower: Any, batch: Any) -> Embeddings:
    import torch

    fast = _fastest_type() == torch.bfloat16
    with torch.inference_mode(), torch.autocast("cpu", enabled=fast, cache_enabled=False):
        rows = tower(batch).pooler_output.float()
    return np.asarray(torch.nn.functional.normalize(rows).numpy())


@contextmanager
def _quiet() -> Iterator[None]:
    """Loading would draw a progress bar, and warn of settings that are not used."""
    from transformers.utils import logging

    verbosity, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if bars:
            logging.enable_progress_bar()


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()[:32]


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
