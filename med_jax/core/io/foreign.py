"""Recognises common unsupported formats, so that an error message can name them."""

import re

from med_jax.core.errors import UserError
from med_jax.core.io.delimited import sample_lines
from med_jax.core.io.paths import PathLike
from med_jax.core.io.text import Text

# How each format's file starts. A word such as <w>, { or \o/ must match none of them.
_STARTS = {
    "LIFT": r"(<\?xml[^>]*>\s*)?(<[?!][^>]*>\s*)*<lift\b",
    "HTML": r"(<\?xml[^>]*>\s*)?(<!--[^>]*>\s*)*<(!doctype html|html\b|head>|body>)",
    "XML": r"<(\?xml|!doctype|tmx\b|tei\b|document\b|annotation_document\b)",
    "JSON or JSON lines": r"""(\[\s*)?\{\s*"[^"\n]*"\s*:|(\[\s*)+"[^"\n]*"\s*[,\]]""",
    "Toolbox or USFM": r"(\\\w+( [^\n]*)?\n+([^\\\n][^\n]*\n+){0,3}){2}",
    "PDF": r"%PDF-",
    "RTF": r"\{\\rtf",
}


def foreign_format(text: Text) -> str | None:
    """Returns the name of the unsupported format that `text` starts like, or None."""
    start = "".join(f"{line}\n" for line in sample_lines(text)).lstrip()
    return next((name for name, sign in _STARTS.items() if re.match(sign, start, re.I)), None)


def refuse_foreign_format(path: PathLike, text: Text, remedy: str) -> None:
    """Raises a `UserError` that ends in `remedy` if the text is in an unsupported format."""
    if name := foreign_format(text):
        raise UserError(f"{path} is {name}, which is not read. {remedy}")
