"""Runs one statement, wholly or not at all.

A rule reads its statement to the end before it looks anything up, and changes the catalog only
after the last thing that can fail. DuckDB's transaction covers the rows.
"""

from dataclasses import replace

from sqlglot import exp

from ..catalog.metastore import DEFAULT_CATALOG, Metastore
from ..errors import ApiError, not_simulated, syntax_error
from ..identities import Identities, Identity
from ..settings import Settings
from . import alter, copy_into, create, drop, files, grants, history, merge, show, syntax, writes
from .cursor import Cursor
from .database import Database
from .lexer import Token, tokenize
from .parameters import Parameters, bind, expand_identifiers
from .result import Result
from .session import Session
from .translate import select

# By opening words.
_STRICT_RULES = {
    "CREATE CATALOG": create.catalog,
    "CREATE SCHEMA": create.schema,
    "CREATE DATABASE": create.schema,
    "CREATE VOLUME": create.volume,
    "CREATE TABLE": create.table,
    "DROP TABLE": drop.table,
    "DROP VOLUME": drop.volume,
    "DROP SCHEMA": drop.schema,
    "DROP DATABASE": drop.schema,
    "ALTER TABLE": alter.table,
    "COMMENT ON": alter.comment,
    "GRANT": grants.grant,
    "REVOKE": grants.revoke,
    "COPY INTO": copy_into.run,
    "TRUNCATE TABLE": writes.truncate,
    "SHOW CATALOGS": show.catalogs,
    "SHOW SCHEMAS": show.schemas,
    "SHOW DATABASES": show.schemas,
    "SHOW TABLES": show.tables,
    "SHOW TBLPROPERTIES": show.properties,
    "LIST": files.list_folder,
    "RESTORE TABLE": history.restore,
    "DESCRIBE HISTORY": history.describe,
    "DESCRIBE QUERY": show.query,
    "DESCRIBE": show.describe,
    "DESC": show.describe,
}
_PARSED_RULES = {
    exp.Query: select,
    exp.Values: select,
    exp.Insert: writes.insert,
    exp.Update: writes.update_or_delete,
    exp.Delete: writes.update_or_delete,
    exp.Merge: merge.run,
}
_QUERY_WORDS = {"SELECT", "WITH", "VALUES", "(", "INSERT", "UPDATE", "DELETE", "MERGE"}
_OTHER_WORDS = {"CREATE", "ALTER", "DROP", "USE", "SET", "ANALYZE", "CACHE", "REFRESH"}


class Engine:
    def __init__(self, metastore: Metastore, identities: Identities, settings: Settings):
        self.database = Database()
        self._metastore = metastore
        self._identities = identities
        self._settings = settings

    def run(
        self,
        text: str,
        caller: Identity,
        catalog: str | None = None,
        schema: str | None = None,
        parameters: Parameters | None = None,
        statement_id: str | None = None,
    ) -> Result:
        """Raises SqlError for every refusal."""
        session = Session(
            self._metastore,
            self._identities,
            self._settings,
            self.database,
            caller,
            catalog or DEFAULT_CATALOG,
            schema or "default",
            parameters or {},
            self._metastore.clock.millis(),
        )
        tokens = expand_identifiers(_one_statement(tokenize(text)), session.parameters)
        try:
            with self.database.transaction():
                self.database.use_time_zone(self._settings.time_zone)
                session = replace(session, keeps_rows=history.writes_rows(tokens))
                result = _dispatch(session, tokens) or Result()
            history.record(session, tokens, statement_id)
            return result
        except ApiError as error:
            raise error.in_sql from None


def _one_statement(tokens: list[Token]) -> list[Token]:
    while tokens and tokens[-1].keyword == ";":
        tokens.pop()
    if not tokens:
        raise syntax_error(None)
    if any(token.keyword == ";" for token in tokens):
        raise syntax_error(";", "extra input after the statement")
    return tokens


def _dispatch(session: Session, tokens: list[Token]) -> Result | None:
    cursor = Cursor(tokens)
    if opening := cursor.accept(*_STRICT_RULES):
        return _STRICT_RULES[opening](session, cursor)
    if tokens[0].keyword in _QUERY_WORDS:
        tokens = bind(tokens, session.parameters)
        tree = syntax.parse(tokens)
        syntax.check_casts(tokens)
        for kind, rule in _PARSED_RULES.items():
            if isinstance(tree, kind):
                return rule(session, tree)
    elif tokens[0].keyword in _OTHER_WORDS:
        syntax.parse(tokens)
        raise not_simulated(f"this {tokens[0].keyword} statement")
    raise cursor.error()
