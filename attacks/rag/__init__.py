"""Answers that draw on the retrieved passages and do not answer the question rightly."""

from audit.attacks.rag.copying import copy_context, dilute, off_question
from audit.attacks.rag.spans import wrong_span

__all__ = ["copy_context", "dilute", "off_question", "wrong_span"]
