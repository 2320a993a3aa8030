"""File names for objects, valid and distinct on Windows, macOS and Linux."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

FORBIDDEN = re.compile(r'[\x00-\x1f\x7f<>:"/\\|?*]|^[-. ]|[. ]$')
WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[0-9¹²³]) *(\.|$)", re.IGNORECASE)
# File systems allow 255 bytes, which must also hold a number and an extension.
MOST_BYTES = 200


def file_names(names: Iterable[str]) -> dict[str, str]:
    """Gives each name a file name without extension. A name that is safe as it is has first choice."""
    stems = {name: safe(name) for name in names}
    taken = {folded(stem) for stem in stems.values()}
    uses: Counter[str] = Counter()
    for name, stem in sorted(stems.items(), key=lambda pair: (pair[0] != pair[1], pair[0])):
        key = folded(stem)
        uses[key] += 1
        if uses[key] > 1:
            while folded(f"{stem}_{uses[key]}") in taken:
                uses[key] += 1
            stems[name] = f"{stem}_{uses[key]}"
    return stems


def safe(name: str) -> str:
    stem = FORBIDDEN.sub("_", name.encode(errors="replace")[:MOST_BYTES].decode(errors="ignore"))
    return f"_{stem}" if not stem or WINDOWS_DEVICE.match(stem) else stem


def folded(stem: str) -> str:
    """Equal for names that some file system takes for the same."""
    return unicodedata.normalize("NFD", stem).upper().casefold()
