"""Finding and loading Hugging Face models, by name or from a folder."""

import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from audit.core.errors import AuditError, require_extra

# Tokenisers with no limit of their own report an enormous one.
_NO_LIMIT = 10**7
# These models reserve their first two positions, so they take two tokens fewer.
_OFFSET_POSITIONS = ("roberta", "camembert", "mpnet", "longformer")


@dataclass(frozen=True)
class Checkpoint:
    """One exact version of a model. Making it reads no weights into memory."""

    name: str
    """A name on the hub, or a folder's absolute path."""
    version: str
    """The hub's commit, or a digest of the folder's content."""
    local: bool

    @property
    def identity(self) -> str:
        """What stands for the model in a signature. A folder may move and stay the same model."""
        return f"sha256:{self.version[:16]}" if self.local else f"{self.name}@{self.version[:12]}"

    @property
    def arguments(self) -> dict[str, Any]:
        """What `from_pretrained` needs to load this version, and to run none of its code."""
        return {"trust_remote_code": False} | ({} if self.local else {"revision": self.version})

    def settings(self, file: str) -> Any:
        """Return one of the model's JSON files, or an empty mapping if it has none of that name."""
        from huggingface_hub import hf_hub_download, try_to_load_from_cache
        from huggingface_hub.errors import EntryNotFoundError

        with self.loading():
            if self.local:
                path = Path(self.name, file)
            elif cached := try_to_load_from_cache(self.name, file, revision=self.version):
                # Anything but a path is the cache's record that there is no such file.
                path = Path(cached if isinstance(cached, str) else "")
            else:
                try:
                    path = Path(hf_hub_download(self.name, file, revision=self.version))
                except EntryNotFoundError:
                    return {}
            return json.loads(path.read_bytes()) if path.is_file() else {}

    def window(self) -> int:
        """Return how many tokens the model takes at once, special tokens included."""
        config = self.settings("config.json")
        positions = config.get("max_position_embeddings") or config.get("n_positions")
        if positions and any(kind in config.get("model_type", "") for kind in _OFFSET_POSITIONS):
            positions -= 2
        limits = [self.settings("tokenizer_config.json").get("model_max_length"), positions]
        return min((int(n) for n in limits if n and 0 < n < _NO_LIMIT), default=512)

    @contextmanager
    def loading(self) -> Iterator[None]:
        """Turn a failure to fetch or load the model into an error that names it."""
        with _fetching(self.name):
            yield

    def load(self, auto: Any, device: str | None, **options: Any) -> Any:
        """Return the model as the class `auto` builds it, ready to run on `device`."""
        import torch

        target = pick_device(device)
        with self.loading(), quiet():
            model, report = auto.from_pretrained(
                self.name, output_loading_info=True, **self.arguments, **options
            )
            # transformers fills missing weights at random, and the scores would be noise.
            if missing := [key for key in report["missing_keys"] if "pooler" not in key]:
                raise AuditError(
                    f"the model '{self.name}' is not of the kind that this needs: "
                    f"it has no weights for {min(missing)}."
                )
            return model.to(device=target, dtype=torch.float32).eval()

    def tokenizer(self, **options: Any) -> Any:
        """Return the model's tokeniser."""
        from transformers import AutoTokenizer

        with self.loading(), quiet():
            return AutoTokenizer.from_pretrained(self.name, **self.arguments, **options)


def find(model: str, *, folder: Path | None = None, revision: str | None = None) -> Checkpoint:
    """Return the model in the folder `model`, relative to `folder`, or else the hub's.

    `revision` is a commit, tag or branch on the hub. A version that was downloaded before serves
    again, with no call to the hub.
    """
    require_extra("neural", "torch", "transformers", purpose=f"the model '{model}'")
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")
    path = (folder or Path.cwd()) / Path(model).expanduser()
    with _fetching(f"{model}@{revision}" if revision else model):
        if (path / "config.json").is_file() or (path / "modules.json").is_file():
            if revision:
                raise AuditError(
                    f"'revision' is for a model on the hub, and '{model}' is a folder."
                )
            return Checkpoint(str(path.resolve()), _folder_digest(path.resolve()), local=True)
        if model.startswith((".", "/", "~")) or model.count("/") > 1:
            cause = "it has no config.json" if path.is_dir() else "there is no such folder"
            raise AuditError(f"cannot load the model '{model}': {cause}.")

        from huggingface_hub import hf_hub_download, try_to_load_from_cache

        config = try_to_load_from_cache(model, "config.json", revision=revision)
        if not isinstance(config, str):
            config = hf_hub_download(model, "config.json", revision=revision)
    # The cache keeps each version's files in a folder named for its commit.
    return Checkpoint(model, Path(config).parent.name, local=False)


def pick_device(device: str | None) -> str:
    """Return `device` if it works; with none given, a GPU where there is one."""
    import torch

    if device is None:
        if torch.cuda.is_available():
            return "cuda"
        return "mps" if torch.backends.mps.is_available() else "cpu"
    try:
        torch.zeros(1, device=device).cpu()
    except (RuntimeError, AssertionError, ImportError) as error:
        raise AuditError(f"cannot use the device '{device}': {_first_line(error)}") from None
    return device


@contextmanager
def quiet() -> Iterator[None]:
    """Hold back the libraries' advice and progress bars, which would tear the run's own."""
    from transformers.utils import logging

    level, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    if bars:
        logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(level)
        if bars:
            logging.enable_progress_bar()


@contextmanager
def _fetching(name: str) -> Iterator[None]:
    try:
        yield
    except AuditError:
        raise
    # The hub, its HTTP client, each file format and each model class have errors of their own.
    except Exception as error:
        raise AuditError(
            f"cannot load the model '{name}': {_first_line(error)} "
            "Give a name on the Hugging Face hub, or a folder that holds the model."
        ) from None


def _first_line(error: Exception) -> str:
    lines = str(error).strip().splitlines() or [type(error).__name__]
    return lines[0][:300].rstrip(". ") + "."


def _folder_digest(folder: Path) -> str:
    digest = hashlib.sha256()
    for path in sorted(folder.rglob("*")):
        parts = path.relative_to(folder).parts
        # A trainer leaves earlier checkpoints and logs beside the model; they are never loaded.
        aside = any(part.startswith((".", "checkpoint-")) or part == "runs" for part in parts)
        if path.is_file() and not aside:
            stat = path.stat()
            stamp = (stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns)
            digest.update(os.fsencode("/".join(parts)) + b"\0" + _file_digest(path, stamp))
    return digest.hexdigest()


@lru_cache(maxsize=1024)
def _file_digest(path: Path, stamp: tuple[int, ...]) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()
