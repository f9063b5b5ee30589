"""Writes src/search/text/synonyms.txt from WordNet 3.0's database files.

    python tools/synonyms.py /usr/share/wordnet    # from Debian's wordnet-base

Two nouns are synonyms where a sense is among the two commonest of each. A word is offered as a
synonym only if WordNet's tagged texts use it as a noun, which leaves out rare and archaic ones.
"""

import sys
from collections import defaultdict
from pathlib import Path

SENSES = 2
OUTPUT = Path(__file__).parent.parent / "src/search/text/synonyms.txt"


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
    lines = []
    for word, own in sorted(senses.items()):
        if others := set().union(*(common_words[sense] for sense in own)) - {word}:
            lines.append(" ".join([word, *sorted(others)]))
    head = ["# Made by tools/synonyms.py from WordNet 3.0. A word, then its synonyms.", "#"]
    OUTPUT.write_text("\n".join([*head, *licence, *lines, ""]))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
