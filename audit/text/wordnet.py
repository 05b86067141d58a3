"""Finding, fetching and reading WordNet 3.0.

nltk's own reader needs files that Debian's package lacks, and builds far more than synonyms need.
"""

import hashlib
import shutil
import zipfile
from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from importlib.resources.abc import Traversable
from pathlib import Path

from audit.core.errors import AuditError
from audit.text.download import fetched, run, unzipped

RELEASE = "wordnet-3.0"
ZIP_URL = "https://raw.githubusercontent.com/nltk/nltk_data/gh-pages/packages/corpora/wordnet.zip"
ZIP_SHA256 = "cbda5ea6eef7f36a97a43d4a75f85e07fccbb4f23657d27b4ccbc93e2646ab59"
CONTENT_DIGEST = "af93800bfa20d638"
"""The `digest` of WordNet 3.0, which is the same in nltk's copy and in Debian's."""
DEBIAN_FOLDER = Path("/usr/share/wordnet")

_PARTS = {"n": "noun", "v": "verb", "a": "adj", "r": "adv"}
_FIX = (
    "Run 'python -m nltk.downloader wordnet' on a machine that can reach it, and set NLTK_DATA to "
    "a copy of its nltk_data folder. Debian's wordnet-base and conda-forge's nltk_data serve too."
)


@dataclass(frozen=True, eq=False)
class WordNet:
    """WordNet's sets of synonyms, and its irregular forms."""

    synsets: list[tuple[str, ...]]
    """The lemmas of each set, as WordNet spells them: with capitals, and `_` for a space."""
    index: dict[str, dict[str, list[int]]]
    """For each part of speech, the numbers of the sets that hold a lemma in lower case."""
    irregular: dict[str, dict[str, list[str]]]
    """For each part of speech, the base forms of an irregular word."""
    digest: str
    """What stands for this content in a signature."""

    def base_forms(self, word: str, part: str) -> list[str]:
        """Return a word, and what it may be an inflection of, by nltk's rules."""
        from nltk.corpus.reader.wordnet import WordNetCorpusReader

        rules = WordNetCorpusReader.MORPHOLOGICAL_SUBSTITUTIONS[part]
        regular = [word.removesuffix(old) + new for old, new in rules if word.endswith(old)]
        return [word, *self.irregular[part].get(word, regular)]

    def senses(self, word: str) -> frozenset[int]:
        """Return the numbers of the sets that hold a word or its base form."""
        return frozenset(
            number
            for part, lemmas in self.index.items()
            for form in self.base_forms(word.lower(), part)
            for number in lemmas.get(form, ())
        )


@cache
def load_wordnet() -> WordNet:
    """Return WordNet from nltk's data, Debian's package or the cache, fetched first if need be."""
    folder = _locate()
    try:
        return _read(folder)
    except (OSError, ValueError, IndexError, zipfile.BadZipFile) as error:
        raise AuditError(
            f"WordNet in {folder} is damaged ({error}). "
            "Delete it, and the next run will fetch WordNet again."
        ) from error


def _locate() -> Traversable:
    import nltk.data

    for corpora in (Path(root, "corpora") for root in nltk.data.path):
        if (corpora / "wordnet" / "data.noun").is_file():
            return corpora / "wordnet"
        if zipfile.is_zipfile(corpora / "wordnet.zip"):
            return zipfile.Path(corpora / "wordnet.zip", "wordnet/")
    if (DEBIAN_FOLDER / "data.noun").is_file():
        return DEBIAN_FOLDER
    routes = {"download": _from_nltk} | ({"apt": _from_debian} if shutil.which("apt-get") else {})
    return fetched(RELEASE, title="WordNet 3.0", routes=routes, fix=_FIX)


def _read(folder: Traversable) -> WordNet:
    synsets: list[tuple[str, ...]] = []
    index: dict[str, dict[str, list[int]]] = {}
    irregular: dict[str, dict[str, list[str]]] = {}
    for part, name in _PARTS.items():
        index[part] = defaultdict(list)
        for line in (folder / f"data.{name}").read_text(encoding="utf-8").splitlines():
            # The licence at the top of each file is indented.
            if not line.startswith(" "):
                synsets.append(_lemmas(line))
                for lemma in synsets[-1]:
                    index[part][lemma.lower()].append(len(synsets) - 1)
        if not index[part]:
            raise ValueError(f"data.{name} is empty")
        lines = (folder / f"{name}.exc").read_text(encoding="utf-8").splitlines()
        irregular[part] = {word: bases for word, *bases in map(str.split, lines)}
    digest = hashlib.sha256(repr((synsets, irregular)).encode()).hexdigest()[:16]
    return WordNet(synsets, index, irregular, digest)


def _lemmas(line: str) -> tuple[str, ...]:
    """Read a set's line: three fields, a count in hexadecimal, then each lemma with an id."""
    *_, count, rest = line.split(" ", 4)
    fields = 2 * int(count, 16)
    # An adjective may carry a mark of its position, as in "galore(ip)".
    return tuple(lemma.partition("(")[0] for lemma in rest.split(" ", fields)[:fields:2])


def _from_nltk(scratch: Path) -> Path:
    return unzipped(ZIP_URL, ZIP_SHA256, scratch) / "wordnet"


def _from_debian(scratch: Path) -> Path:
    """Unpack the package without installing it, or touching the machine's own package lists."""
    (scratch / "partial").mkdir()
    apt = ["apt-get", "-qq", "-o", f"Dir::State::Lists={scratch}", "-o", f"Dir::Cache={scratch}"]
    run([*apt, "update"], scratch)
    run([*apt, "download", "wordnet-base"], scratch)
    run(["dpkg-deb", "--extract", *map(str, scratch.glob("*.deb")), "unpacked"], scratch)
    folder = scratch / "unpacked" / "usr" / "share" / "wordnet"
    # The package's own hash changes with each release of Debian.
    if _read(folder).digest != CONTENT_DIGEST:
        raise ValueError("the package's content is not that of WordNet 3.0")
    return folder
