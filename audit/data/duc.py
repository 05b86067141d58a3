"""The folders that NIST ships for the Document Understanding Conferences."""

import html
import re
from collections import Counter
from pathlib import Path

from audit.core.errors import AuditError
from audit.data.decoding import TextFile
from audit.data.rows import Row, Rows, RowStream, counted, listed

# d30001t or D0601A: the cluster's number, then its assessor's or collection's letter.
_CLUSTER = re.compile(r"(d\d{2,5})[a-z]?", re.IGNORECASE)
# D30001.M.100.T.A: cluster, multi-document, size in words, selector, author. A person's code is a
# letter and a system's a number.
_SUMMARY = re.compile(r"(d\d{2,5})\.M\.(\d+)\.[a-z]\.([a-z]|\d+)", re.IGNORECASE)
_ENTITY = re.compile(r"&#?\w{1,8};")


def is_duc(files: list[Path]) -> bool:
    """Whether some file is named as NIST names a summary, or is an article in a cluster."""
    if any(_SUMMARY.fullmatch(file.name) for file in files):
        return True
    first = next((file for file in files if _CLUSTER.fullmatch(file.parent.name)), None)
    return first is not None and "<DOC>" in TextFile.at(first).read()[:1000].upper()


def table(root: Path, files: list[Path], encoding: str | None, notes: list[str]) -> RowStream:
    """Open the clusters under `root`, with their multi-document summaries."""
    clusters: dict[str, dict[Path, list[Path]]] = {}
    summaries: dict[str, list[tuple[int, str, Path]]] = {}
    for file in files:
        if match := _SUMMARY.fullmatch(file.name):
            summaries.setdefault(match[1].lower(), []).append((int(match[2]), match[3], file))
        elif match := _CLUSTER.fullmatch(file.parent.name):
            clusters.setdefault(match[1].lower(), {}).setdefault(file.parent, []).append(file)
    if not clusters or not summaries:
        lacking = "articles in folders like d30001t" if summaries else "summaries"
        raise AuditError(
            f"found no DUC {lacking} here. Name a folder that holds both the documents and the "
            "results, whose summaries have names like D30001.M.100.T.A.",
            file=root,
        )
    # NIST's results cover every task, and a user may have the documents of only one.
    for what, names in (
        ("summaries but no articles", summaries.keys() - clusters.keys()),
        ("articles but no summaries", clusters.keys() - summaries.keys()),
    ):
        if names:
            left = counted(len(names), "cluster")
            notes.append(f"Left out {left} with {what}: {listed(sorted(names), 5)}.")
    ids = sorted(clusters.keys() & summaries.keys())
    sizes = Counter(size for name in ids for size, _, _ in summaries[name])
    size = 100 if 100 in sizes else max(sizes, key=sizes.__getitem__, default=0)
    if len(sizes) > 1:
        notes.append(f"Of the summaries' sizes, took those of {size} words.")

    used = [f for f in files if _SUMMARY.fullmatch(f.name) or _CLUSTER.fullmatch(f.parent.name)]

    def rows() -> Rows:
        for name in ids:
            folder, *others = clusters[name]
            if others:
                message = f"the cluster is also in {others[0]}. Keep one of the two."
                raise AuditError(message, file=folder)
            texts = _summaries([(a, f) for n, a, f in summaries[name] if n == size], encoding)
            values = {
                "id": name,
                "source": [t for file in clusters[name][folder] for t in _articles(file, encoding)],
                "references": [texts[author] for author in sorted(texts) if author.isalpha()],
                "systems": {author: text for author, text in texts.items() if author.isdigit()},
            }
            yield Row(values, str(folder))

    return RowStream(
        rows=rows(), label=root.resolve().name, origin=str(root), files=tuple(used), documents=True
    )


def _summaries(files: list[tuple[str, Path]], encoding: str | None) -> dict[str, str]:
    """Return each author's summary, a sentence a line."""
    texts: dict[str, str] = {}
    # NIST copies the people's summaries among the systems', and into other evaluations.
    for author, file in sorted(files, key=lambda pair: "models" not in pair[1].parts):
        if author.upper() not in texts:
            lines = TextFile.at(file, encoding).read().split("\n")
            texts[author.upper()] = "\n".join(filter(None, map(str.strip, lines)))
    return texts


def _articles(file: Path, encoding: str | None) -> list[str]:
    """Return the body of each article in an SGML file, on one line."""
    text = TextFile.at(file, encoding).read()
    articles = []
    for document in re.split(r"(?i)<DOC(?:\s[^<>]*)?>", text)[1:] or [text]:
        parts = [re.split(r"(?i)</TEXT>", part) for part in re.split(r"(?i)<TEXT>", document)[1:]]
        if not parts or any(len(part) < 2 for part in parts):
            raise AuditError("the article has no <TEXT> element, or one is not closed.", file=file)
        body = re.sub(r"</?[A-Za-z][^<>]*>|<!--[^<>]*-->", " ", " ".join(p[0] for p in parts))
        articles.append(" ".join(_ENTITY.sub(lambda m: html.unescape(m[0]), body).split()))
    return articles
