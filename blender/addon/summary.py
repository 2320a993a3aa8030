"""What an export tells the artist."""

from collections.abc import Iterator

from . import cmf_h
from .cmf_h import CMF_Written

LOSSES = {cmf_h.CMF_LOSS_PARTS: "parts", cmf_h.CMF_LOSS_MATERIALS: "materials"}
# Every format holds the other attributes.
ATTRIBUTES = {cmf_h.CMF_TANGENT: "tangents", cmf_h.CMF_SECOND_UV: "a second UV map", cmf_h.CMF_COLOR: "colors"}


def summary(written: list[CMF_Written]) -> Iterator[tuple[str, str]]:
    """The kind and the text of each report."""
    triangles, size = sum(each.TriangleCount for each in written), sum(each.Bytes for each in written)
    files = f"{len(written):,} files" if len(written) > 1 else "1 file"
    text = f"Exported {triangles:,} triangles to {files}, {size / 1e3:,.1f} kB"
    if bits := {each.PositionBits for each in written} - {0}:
        text += f", positions in {'up to ' if len(bits) > 1 else ''}{max(bits)} bits"
    if lost := left_out(written):
        text += f". The format does not hold: {', '.join(lost)}"
    yield "INFO", text
    if count := sum(each.DamagedCount for each in written):
        names = ", ".join(each.Damaged.decode() for each in written if each.Damaged)
        objects = f"{count:,} objects: {names}" if count > 1 else names
        yield "WARNING", f"Position Bits is too low for {objects}. Raise it, or set it to 0"
    if collapsed := sum(each.CollapsedCount for each in written):
        yield "INFO", f"{collapsed:,} triangles were too small to keep"


def material_reports(lacks: dict[str, set[str]], written: list[CMF_Written]) -> Iterator[str]:
    """`lacks` has what each material lacks, by its name."""
    for name, things in sorted(lacks.items()):
        yield f'Material "{name}" is exported without: {", ".join(sorted(things))}'
    # Files that share an image have the same note.
    for note in dict.fromkeys(line for each in written for line in each.Notes.decode().splitlines()):
        yield note[0].upper() + note[1:]


def left_out(written: list[CMF_Written]) -> list[str]:
    return [
        *(words for flag, words in LOSSES.items() if any(each.Losses & flag for each in written)),
        *(words for bit, words in ATTRIBUTES.items() if any(each.LostAttributes >> bit & 1 for each in written)),
    ]
