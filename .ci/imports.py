#!/usr/bin/env python3
"""Lists the pairs of Rust files that import each other, and fails if there are any.

A file imports the file that defines an item which it names, through any re-exports. Lines with `mod` or `pub use`
import nothing themselves. Nor do tests, or calls of methods. Arguments are `src` folders; the default is every crate's.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

Names = tuple[str, ...]

NOT_CODE = re.compile(r"""//[^\n]*|/\*.*?\*/|\bb?r(#*)".*?"\1|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])'""", re.DOTALL)
TESTS = re.compile(r"^mod tests \{.*?^\}", re.DOTALL | re.MULTILINE)
USE = re.compile(r"(pub(?:\([^)]*\))? )?\buse ([^;]+);")
PATH = re.compile(r"(?<![\w.])(?<!::)[A-Za-z_]\w*(?:::\w+)*")
DEFINITION = re.compile(r"\b(?:fn|struct|enum|union|trait|type|const|static|mod) (?=(\w+)\b(?!;))")


def leaves(tree: str) -> Iterator[tuple[str, Names]]:
    """Each name that a `use` brings in, with its path."""
    while group := re.search(r"([\w:]*)\{([^{}]*)\}", tree):
        flat = ",".join(group[1] + leaf.strip() for leaf in group[2].split(",") if leaf.strip())
        tree = tree[: group.start()] + flat + tree[group.end() :]
    for leaf in tree.split(","):
        path, _, alias = leaf.strip().partition(" as ")
        names = tuple(path.removesuffix("::self").split("::"))
        yield alias or names[-1], names


class Module:
    def __init__(self, file: Path) -> None:
        code = TESTS.sub("", NOT_CODE.sub(" ", file.read_text(encoding="utf-8")))
        uses = [(bool(public), name, path) for public, tree in USE.findall(code) for name, path in leaves(tree)]
        self.file = file
        self.defined = set(DEFINITION.findall(code))
        self.aliases = {name: path for _, name, path in uses}
        self.globs = [path[:-1] for _, name, path in uses if name == "*"]
        self.named = {tuple(path.split("::")) for path in PATH.findall(USE.sub("", code))}
        self.named |= {path for public, name, path in uses if not public and name != "*"}


class Crate:
    def __init__(self, source: Path) -> None:
        self.modules: dict[Names, Module] = {}
        for file in source.rglob("*.rs"):
            names = file.relative_to(source).with_suffix("").parts
            is_folder = names[-1] == "mod" or names in [("lib",), ("main",)]
            self.modules[names[:-1] if is_folder else names] = Module(file)

    def definer(self, at: Names, path: Names, depth: int = 0) -> Names | None:
        """The module that defines the item which `path` names in module `at`, if the crate has one."""
        if not path or at not in self.modules or depth > 16:
            return None
        module, first, rest = self.modules[at], path[0], path[1:]
        inner = {"crate": (), "super": at[:-1], "self": at}.get(first, (*at, first))
        if rest and inner in self.modules:
            return self.definer(inner, rest, depth)
        if module.aliases.get(first, (first,)) != (first,):
            return self.definer(at, module.aliases[first] + rest, depth + 1)
        if first in module.defined:
            return at
        through_globs = (self.definer(at, glob + path, depth + 4) for glob in module.globs if glob[0] != first)
        return next((found for found in through_globs if found is not None), None)

    def pairs(self) -> Iterator[tuple[Path, Path]]:
        imports = {(at, self.definer(at, path)) for at, module in self.modules.items() for path in module.named}
        for one, other in imports:
            if other is not None and one < other and (other, one) in imports:
                yield self.modules[one].file, self.modules[other].file


def main() -> int:
    sources = [Path(name) for name in sys.argv[1:]] or Path(__file__).parent.parent.glob("crates/*/src")
    pairs = sorted(pair for source in sources for pair in Crate(source).pairs())
    for one, other in pairs:
        print(f"{one} and {other} import each other")
    return 1 if pairs else 0


if __name__ == "__main__":
    sys.exit(main())
