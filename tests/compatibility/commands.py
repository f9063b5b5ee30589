"""Commands, arguments and flags: names from the help, and values from what the program refuses."""

import re

from tests.compatibility.fields import ODD, choices, refusal

FLAG = re.compile(r"^ +(?:(-\w), +)?(--[\w-]+)( [A-Z]\S*)?(?: \.\.\.)?( REQUIRED)?", re.MULTILINE)


def section(page, title):
    return page.partition(f"\n{title}:\n")[2].partition("\n\n")[0]


def value_facts(place, refuses):
    """`refuses(*values)` gives the objection to the flag, when it is given once for each value."""
    message = refuses(ODD)
    if values := choices(message) or re.findall(r"(?<=[{,])\w+(?=[,}])", message):
        yield from (f"{place} may be {value}" for value in values)
    else:
        yield f"{place} may be a whole number"
        if "expected a whole number" not in message:
            yield f"{place} may be any text"
    twice = [values[0] if values else ODD] * 2
    if "at most 1" not in refuses(*twice).lower():
        yield f"{place} may be repeated"


def page_facts(command, page, refuses):
    """`refuses(*words)` gives the objection to the command with those words."""
    yield command
    arguments = re.findall(r"^  (\S.*?)(?:  |$)", section(page, "POSITIONALS"), re.MULTILINE)
    needed = []
    for number, line in enumerate(arguments, 1):
        yield f"{command} has argument {number}"
        if "..." in line:
            yield f"{command} argument {number} may be repeated"
        if "REQUIRED" in line:
            needed.append(str(number))
    absent = ["absent"] * len(needed)
    for short, flag, value, required in FLAG.findall(section(page, "OPTIONS")):
        place = f"{command} {flag}"
        yield place + (" VALUE" if value else "")
        if short:
            yield f"{place} is also {short}"
        if required:
            needed.append(flag)
        if value and flag not in ("--home", "--listen"):  # Trying these would start something.

            def with_values(*values, flag=flag):
                return refuses(*absent, *(f"{flag}={value}" for value in values))

            yield from value_facts(place, with_values)
    yield f"{command} needs only: {' '.join(needed)}".strip()


def command_facts(weir, words=()):
    page = weir.run(*words, "--help").stdout
    yield from page_facts(" ".join(("weir", *words)), page, lambda *a: refusal(weir, *words, *a))
    for word in weir.run("--complete", *words).stdout.split():
        if not word.startswith("-"):
            yield from command_facts(weir, (*words, word))
