"""Writes src/search/text/synonyms.txt from WordNet 3.0's database files.

    python tools/synonyms.py /usr/share/wordnet    # from Debian's wordnet-base

Two nouns are synonyms where a sense is among the two commonest of each. A word is offered as a
synonym only if WordNet's tagged texts use it as a noun, which leaves out rare and archaic ones.
The name of a place or a language leads to what it is, as in "france country", since that is
what a column of such values is called.
"""

import sys
from collections import defaultdict
from itertools import pairwise
from pathlib import Path

SENSES = 2
KINDS = {"city", "town", "county", "state", "country", "continent", "language"}
OUTPUT = Path(__file__).parent.parent / "src/search/text/synonyms.txt"


class Synsets:
    def __init__(self, path: Path) -> None:
        self._words: dict[str, list[str]] = {}
        self._parents: dict[str, list[str]] = {}
        for line in path.read_text().splitlines():
            if line.startswith(" "):
                continue
            offset, _, _, count, *rest = line.partition(" | ")[0].split()
            self._words[offset] = rest[: 2 * int(count, 16) : 2]
            self._parents[offset] = [b for a, b in pairwise(rest) if a in ("@", "@i")]

    def is_proper(self, word: str, sense: str) -> bool:
        return word.capitalize() in self._words[sense]

    def kinds(self, sense: str) -> set[str]:
        """The nearest of `KINDS` above it, along each line of descent."""
        if (name := self._words[sense][0]) in KINDS:
            return {name}
        return set().union(*map(self.kinds, self._parents[sense]))


def main(folder: Path) -> None:
    licence: list[str] = []
    senses: dict[str, list[str]] = {}
    common_words = defaultdict(set)
    for line in (folder / "index.noun").read_text().splitlines():
        if line.startswith(" "):
            licence.append(f"# {line.strip().partition(' ')[2]}".rstrip())
            continue
        word, _, count, *rest = line.split()
        if not word.isalpha() or len(word) < 3:
            continue
        senses[word] = rest[-int(count) :][:SENSES]
        if int(rest[-int(count) - 1]) > 0:
            for sense in senses[word]:
                common_words[sense].add(word)
    synsets = Synsets(folder / "data.noun")
    lines = []
    for word, own in sorted(senses.items()):
        others = set().union(*(common_words[sense] for sense in own)) - {word}
        if synsets.is_proper(word, own[0]):
            others |= synsets.kinds(own[0])
        if others:
            lines.append(" ".join([word, *sorted(others)]))
    head = ["# Made by tools/synonyms.py from WordNet 3.0. A word, then its synonyms.", "#"]
    OUTPUT.write_text("\n".join([*head, *licence, *lines, ""]))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
