"""MERGE INTO."""

from collections import Counter

from sqlglot import exp

from ..catalog.objects import Table
from ..catalog.types import Column, quote
from ..errors import SqlError, syntax_error
from .assignment import check_arity, check_rows, check_type, distinct_columns
from .database import Database
from .result import Result
from .session import Session
from .translate import generate, prepare
from .writes import claim_target, refuse_other_parts

_MATCHED, _NOT_MATCHED, _BY_SOURCE = "MATCHED", "NOT MATCHED", "NOT MATCHED BY SOURCE"
_ACTIONS = {
    _MATCHED: {"UPDATE", "DELETE"},
    _NOT_MATCHED: {"INSERT"},
    _BY_SOURCE: {"UPDATE", "DELETE"},
}


def run(session: Session, tree: exp.Merge) -> Result:
    refuse_other_parts(tree, {"this", "using", "on", "whens", "with_"})
    whens = tree.args["whens"].expressions if tree.args.get("whens") else []
    if not (whens and tree.args.get("on") and tree.args.get("using")):
        raise syntax_error(None, "MERGE needs USING, ON and at least one WHEN")
    _check_order(whens)
    table = claim_target(session, tree.this)
    merge = _Merge(session.database, table, prepare(session, tree))
    merge.refuse_ambiguity([when for when in whens if _case(when) == _MATCHED])
    clauses = " ".join(merge.clause(when) for when in whens)
    actions = session.database.execute(
        f"MERGE INTO {merge.target} USING {merge.source} ON {merge.on} {clauses} "
        "RETURNING merge_action"
    )
    check_rows(session.database, table)
    counts = Counter(action for (action,) in actions)
    return Result.counts(
        num_affected_rows=len(actions),
        num_updated_rows=counts["UPDATE"],
        num_deleted_rows=counts["DELETE"],
        num_inserted_rows=counts["INSERT"],
    )


class _Merge:
    """The statement's parts, as DuckDB text."""

    def __init__(self, database: Database, table: Table, tree: exp.Merge):
        self._database = database
        self._table = table
        using = tree.args["using"]
        query = exp.select("*").from_(using.copy())
        query.set("with_", tree.args.get("with_"))
        staged, self._source_columns = database.stage(generate(query))
        self._source_alias = quote(using.alias_or_name or staged)
        self._target_alias = quote(tree.this.alias)
        for when in tree.args["whens"].expressions:
            if _case(when) != _MATCHED:
                source_only = _case(when) == _NOT_MATCHED
                _qualify(when, (using.alias_or_name or staged) if source_only else tree.this.alias)
        self.source = f"{staged} AS {self._source_alias}"
        self.target = generate(tree.this)
        self.on = generate(tree.args["on"])

    def refuse_ambiguity(self, matched: list[exp.When]) -> None:
        conditions = [_condition(when) for when in matched]
        if not matched or (conditions == ["TRUE"] and _action(matched[0]) == "DELETE"):
            return
        row = quote(f"row of {self._table.id}")  # No column can be expected to have this name.
        numbered = f"(SELECT *, row_number() OVER () AS {row} FROM {self.target})"
        if self._database.execute(
            f"SELECT 1 FROM {numbered} AS {self._target_alias} JOIN {self.source} ON {self.on} "
            f"WHERE {' OR '.join(conditions)} GROUP BY {row} HAVING count(*) > 1 LIMIT 1"
        ):
            raise SqlError(
                "DELTA_MULTIPLE_SOURCE_ROW_MATCHING_TARGET_ROW_IN_MERGE",
                "Cannot perform Merge as multiple source rows matched and attempted to modify the "
                "same target row in the Delta table in possibly conflicting ways.",
                "21506",
            )

    def clause(self, when: exp.When) -> str:
        case, action = _case(when), _action(when)
        opening = f"WHEN {case} AND {_condition(when)} THEN {action}"
        if action == "DELETE":
            return opening
        columns, values = self._assignments(when.args["then"])
        joined = f"{self.target} JOIN {self.source} ON {self.on}"
        scope = {_MATCHED: joined, _NOT_MATCHED: self.source, _BY_SOURCE: self.target}[case]
        for column, value in zip(columns, values, strict=True):
            check_type(self._database, column, value, scope)
        names = [quote(column.name) for column in columns]
        if action == "INSERT":
            return f"{opening} ({', '.join(names)}) VALUES ({', '.join(values)})"
        return f"{opening} SET {', '.join(map('{} = {}'.format, names, values))}"

    def _assignments(self, then: exp.Expression) -> tuple[list[Column], list[str]]:
        updating = isinstance(then, exp.Update)
        items = then.expressions if updating else [then.this]
        if len(items) == 1 and isinstance(items[0], exp.Star):
            return self._table.columns, [self._from_source(each) for each in self._table.columns]
        if updating and items and all(isinstance(item, exp.EQ) for item in items):
            names, values = [item.this for item in items], [item.expression for item in items]
        elif isinstance(then.this, exp.Tuple) and isinstance(then.expression, exp.Tuple):
            names, values = then.this.expressions, then.expression.expressions
        else:
            raise syntax_error(then.key.upper())
        check_arity(names, values)
        columns = distinct_columns(self._table, [name.name for name in names])
        return columns, [generate(value) for value in values]

    def _from_source(self, column: Column) -> str:
        if all(each.name.lower() != column.name.lower() for each in self._source_columns):
            message = f"Cannot resolve {column.name} in the source, which * requires."
            raise SqlError("DELTA_MERGE_UNRESOLVED_EXPRESSION", message, "42601")
        return f"{self._source_alias}.{quote(column.name)}"


def _qualify(when: exp.When, alias: str) -> None:
    """A clause for unmatched rows sees one side only, so a bare name is not ambiguous there."""
    for column in when.find_all(exp.Column):
        if not column.table and column.find_ancestor(exp.Select, exp.When) is when:
            column.set("table", exp.to_identifier(alias))


def _case(when: exp.When) -> str:
    return (
        _MATCHED
        if when.args["matched"]
        else _BY_SOURCE
        if when.args.get("source")
        else _NOT_MATCHED
    )


def _action(when: exp.When) -> str:
    then = when.args["then"]
    return (then.name if isinstance(then, exp.Var) else then.key).upper()


def _condition(when: exp.When) -> str:
    return f"({generate(when.args['condition'])})" if when.args.get("condition") else "TRUE"


def _check_order(whens: list[exp.When]) -> None:
    ranks = [list(_ACTIONS).index(_case(when)) for when in whens]
    if ranks != sorted(ranks) or any(_action(when) not in _ACTIONS[_case(when)] for when in whens):
        raise syntax_error("WHEN")
    for when, following in zip(whens, whens[1:], strict=False):
        if _case(when) == _case(following) and not when.args.get("condition"):
            error_class = f"NON_LAST_{_case(when).replace(' ', '_')}_CLAUSE_OMIT_CONDITION"
            raise SqlError(
                error_class, "Only the last such clause can omit its condition.", "42613"
            )
