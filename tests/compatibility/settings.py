"""The settings: the fields that config.yaml takes, and the variables that are seen to be read."""

import json
import re

from tests.compatibility.fields import ODD, field_facts, refusal
from tests.support.weir import ROOT


def documented_variables(pages="*.md"):
    text = " ".join(page.read_text() for page in (ROOT / "docs").glob(pages))
    return set(re.findall(r"\bWEIR_[A-Z_]*[A-Z]\b", text))


def key_of(variable):
    return re.sub("_(.)", lambda m: m[1].upper(), variable.removeprefix("WEIR_").lower())


def config_refusal(weir, config, env=None):
    """In a home of its own, by a command that only reads."""
    home = weir.write("settings-home/config.yaml", json.dumps(config)).parent
    return refusal(weir, "key", "list", "--home", home, env=env)


def variable_of(key):
    return re.sub("[A-Z]", r"_\g<0>", key).upper()


def is_read(weir, key, variable):
    """A variable beats the file, so it changes the objection to a wrong value there."""
    wrong = {key: {ODD: 1}}
    return config_refusal(weir, wrong, {variable: "0"}) != config_refusal(weir, wrong)


def setting_facts(weir, server):
    keys = [key_of(variable) for variable in documented_variables()]
    facts = list(field_facts("config", lambda config: config_refusal(weir, config), {}, more=keys))
    yield from facts
    for key in re.findall(r"^config\.(\w+)$", "\n".join(facts), re.MULTILINE):
        names = (f"{prefix}_{variable_of(key)}" for prefix in ("WEIR", "DATRIS"))
        yield from (name for name in names if is_read(weir, key, name))

    elsewhere = weir.folder / "other-home"
    weir.ok("key", "list", env={"WEIR_HOME": str(elsewhere)})
    if elsewhere.exists():
        yield "WEIR_HOME"
    for name, env in {
        "WEIR_URL": {"WEIR_URL": ODD},
        "WEIR_API_KEY": {"WEIR_URL": server.url, "WEIR_API_KEY": "a\x01b"},
    }.items():
        if name in refusal(weir, "key", "list", env=env):
            yield name
