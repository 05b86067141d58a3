"""Finding, fetching and loading spaCy's small English model, which is not on PyPI."""

import importlib
import importlib.metadata
import importlib.util
import shutil
import sys
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from audit.core.errors import AuditError
from audit.text.download import fetched, run, unzipped

if TYPE_CHECKING:
    from spacy.language import Language

PACKAGE = "en_core_web_sm"
VERSION = "3.8.0"
RELEASE = f"{PACKAGE}-{VERSION}"
WHEEL_URL = (
    "https://github.com/explosion/spacy-models/releases/download/"
    f"{RELEASE}/{RELEASE}-py3-none-any.whl"
)
WHEEL_SHA256 = "1932429db727d4bff3deed6b34cfc05df17794f4a52eeb26cf8928f7c1a0fb85"


def ensure_model() -> None:
    """Fetch the model unless it is at hand, without importing spaCy."""
    _locate()


@cache
def load_model() -> "Language":
    """Return the pipeline of tagger, parser and lemmatiser, fetched first if need be."""
    folder = _locate()
    _import_thinc_without_torch()
    import spacy

    from audit.text.quicker import speed_up

    try:
        model = spacy.load(folder, exclude=["ner", "senter"])
    except (OSError, ValueError) as error:
        raise AuditError(
            f"spaCy's English model in {folder} is damaged ({error}). "
            "Delete that folder, and the next run will fetch the model again."
        ) from error
    speed_up(model)
    return model


def _locate() -> Path:
    installed = importlib.util.find_spec(PACKAGE)
    for package in (installed and installed.submodule_search_locations) or ():
        if (Path(package) / RELEASE / "config.cfg").is_file():
            return Path(package) / RELEASE
    routes = {"micromamba": _from_conda_forge} if shutil.which("micromamba") else {}
    return fetched(
        RELEASE,
        title=f"spaCy's English model {RELEASE} (13 MB)",
        routes=routes | {"download": _from_wheel},
        fix=f"Get {WHEEL_URL} on a machine that can reach it, then run: "
        f"pip install {RELEASE}-py3-none-any.whl",
    )


def _from_conda_forge(scratch: Path) -> Path:
    command = ["micromamba", "create", "--yes", "--quiet", "--no-deps", "--channel", "conda-forge"]
    # With a private root, a killed fetch cannot damage the user's own package cache.
    command += ["--root-prefix", str(scratch / "root"), "--prefix", str(scratch / "unpacked")]
    run([*command, "--always-copy", f"spacy-model-{PACKAGE}={VERSION}"], scratch)
    # Where conda puts a package depends on the Python version that it assumes.
    for config in sorted((scratch / "unpacked").rglob(f"{PACKAGE}/{RELEASE}/config.cfg")):
        return config.parent
    raise ValueError("the package holds no model")


def _from_wheel(scratch: Path) -> Path:
    return unzipped(WHEEL_URL, WHEEL_SHA256, scratch) / PACKAGE / RELEASE


def _import_thinc_without_torch() -> None:
    """Import thinc, spaCy's numerical library, as if torch were not installed.

    thinc imports torch wherever it can. That takes 2.2 s and 180 MB in each worker, and our model
    does not use it. A spaCy extension may need torch, so where one is installed nothing is done.
    """
    if "torch" in sys.modules or importlib.metadata.entry_points(group="spacy_factories"):
        return
    sys.modules["torch"] = None  # type: ignore[assignment]
    try:
        importlib.import_module("thinc.compat")
    finally:
        del sys.modules["torch"]
