"""Public corpora that a suite can name. Each is downloaded once, and checked against its hash."""

from dataclasses import dataclass
from pathlib import Path

from audit.core.errors import AuditError
from audit.core.helpers.cache import cache_dir


@dataclass(frozen=True, kw_only=True)
class PublicCorpus:
    """One file at a pinned commit."""

    url: str
    sha256: str
    credit: str


_GITHUB = "https://raw.githubusercontent.com"
CORPORA = {
    "scitldr": PublicCorpus(
        url=f"{_GITHUB}/allenai/scitldr/5ccad9c00a60ad75c9e04abf7f27d0f53f983b20"
        "/SciTLDR-Data/SciTLDR-A/test.jsonl",
        sha256="fb42dd6cd4f4a1928ae8a01a189456fbfe994a07e938bd49f68653933f6503c9",
        credit="SciTLDR (Cachola et al.) is under the Apache-2.0 licence.",
    ),
    "dialogsum": PublicCorpus(
        url=f"{_GITHUB}/cylnlp/dialogsum/848cc8c05e0a04def79326539de827f1b28786a0"
        "/DialogSum_Data/dialogsum.test.jsonl",
        sha256="6de36eca7e7b9b10975fd5ea3f47391df172d8b3c15d03d84d763cbaab015fda",
        credit="DialogSum (Chen et al.) is under the CC BY-NC-SA 4.0 licence: no commercial use.",
    ),
    "gsm8k": PublicCorpus(
        url=f"{_GITHUB}/openai/grade-school-math/3101c7d5072418e28b9008a6636bde82a006892c"
        "/grade_school_math/data/test.jsonl",
        sha256="3730d312f6e3440559ace48831e51066acaca737f6eabec99bccb9e4b3c39d14",
        credit="GSM8K (Cobbe et al.) is under the MIT licence.",
    ),
}


def fetch(name: str, notes: list[str]) -> Path:
    """Return the corpus's file in the cache, downloading it if it is missing or damaged."""
    import pooch

    corpus = CORPORA[name]
    target = cache_dir() / "data" / f"{name}.jsonl"
    pooch.get_logger().setLevel("WARNING")
    try:
        pooch.retrieve(
            corpus.url,
            f"sha256:{corpus.sha256}",
            fname=target.name,
            path=target.parent,
            downloader=pooch.HTTPDownloader(timeout=30),
        )
    # The HTTP client's errors are OSErrors; a wrong hash is a ValueError.
    except (OSError, ValueError) as error:
        cause = str(error) if isinstance(error, OSError) else "its SHA-256 is not the pinned one"
        raise AuditError(
            f"cannot download '{name}': {cause[:200]}. "
            f"Fetch {corpus.url} another way and save it as {target}."
        ) from None
    notes.append(corpus.credit)
    return target
