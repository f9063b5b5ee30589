"""What Weir offers as sorted lines, each a fact that a program can rely on."""

from tests.compatibility.commands import command_facts
from tests.compatibility.fields import definition_facts
from tests.compatibility.settings import setting_facts


def kinds(schema):
    if "anyOf" in schema:
        return {kind for option in schema["anyOf"] for kind in kinds(option)}
    kind = schema.get("$ref", "").rpartition("/")[2] or schema.get("type", "anything")
    return set(kind) if isinstance(kind, list) else {kind}


def shape_facts(place, schema, is_input):
    """An input may come to take more kinds of value, and an output to give fewer."""
    if is_input:
        yield from (f"{place}: {kind}" for kind in kinds(schema))
    else:
        yield f"{place} is only: {' '.join(sorted(kinds(schema)))}"
    yield from content_facts(place, schema, is_input)


def content_facts(place, schema, is_input):
    """A named shape is described once, under its own name."""
    for option in schema.get("anyOf", []):
        yield from content_facts(place, option, is_input)
    for value in schema.get("enum", []):
        yield f"{place} may be {value}"
    if is_input:
        yield from demand_facts(place, schema)
    for name, member in schema.get("properties", {}).items():
        yield from shape_facts(f"{place}.{name}", member, is_input)
        if not is_input and name in schema.get("required", []):
            yield f"{place}.{name} is always there"
    for key in ("items", "additionalProperties"):
        if isinstance(schema.get(key), dict):
            yield from shape_facts(f"{place}[]", schema[key], is_input)


def demand_facts(place, schema):
    if schema.get("type") == "object":
        yield f"{place} needs only: {' '.join(sorted(schema.get('required', [])))}".strip()
    if schema.get("type") == "string" and "enum" not in schema:
        yield f"{place} may be any text"
    if schema.get("type") == "integer":
        yield from (f"{place} may be {n}" for n in (0, 1) if n >= schema.get("minimum", 0))


def input_facts(place, schema):
    return shape_facts(place, {"type": "object"} | schema, True)


def route_facts(openapi):
    for name, schema in openapi["components"]["schemas"].items():
        yield from shape_facts(name, schema, False)
    for path, methods in openapi["paths"].items():
        for method, entry in methods.items():
            route = f"{method.upper()} {path}"
            yield f"{route} takes {entry.get('x-capability', 'any key')}"
            given = entry.get("parameters", [])
            query = {"properties": {p["name"]: p["schema"] for p in given}}
            yield from input_facts(
                f"{route} query", query | {"required": [p["name"] for p in given if p["required"]]}
            )
            for kind, content in entry.get("requestBody", {}).get("content", {}).items():
                yield from input_facts(f"{route} {kind}", content["schema"])
            for kind, content in entry["responses"]["200"]["content"].items():
                yield from shape_facts(f"{route} gives {kind}", content["schema"], False)


def tool_facts(tools):
    for tool in tools:
        yield from input_facts(f"{tool['name']} input", tool["inputSchema"])
        yield from shape_facts(f"{tool['name']} output", tool["outputSchema"], False)
        for name, schema in tool["outputSchema"].get("$defs", {}).items():
            yield from shape_facts(name, schema, False)


def interface(weir, server):
    """The facts, by the name of their file."""
    request = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
    tools = server.http.post("/mcp", json=request).json()["result"]["tools"]
    facts = {
        "routes.txt": route_facts(server.openapi),
        "tools.txt": tool_facts(tools),
        "commands.txt": command_facts(weir),
        "definitions.txt": definition_facts(weir),
        "settings.txt": setting_facts(weir, server),
    }
    return {name: sorted(set(lines)) for name, lines in facts.items()}


def broken(recorded, facts):
    """The recorded facts that no longer hold. One with `only:` also holds if its list shrinks."""
    facts = set(facts)
    lists = {}
    for subject, found, words in (fact.partition(" only:") for fact in facts):
        if found:
            lists.setdefault(subject, set()).update(words.split())

    def holds(fact):
        subject, found, words = fact.partition(" only:")
        return found and subject in lists and lists[subject] <= set(words.split())

    return sorted(fact for fact in set(recorded) - facts if not holds(fact))
