"""Refusals, in the forms that REST and SQL give them."""


class SqlError(Exception):
    """A failed statement. Its text is the message that the client receives."""

    def __init__(self, error_class: str, message: str, sql_state: str = "42000"):
        super().__init__(f"[{error_class}] {message} SQLSTATE: {sql_state}")
        self.error_class = error_class
        self.sql_state = sql_state


class ApiError(Exception):
    """A refused call. `in_sql` is the same refusal as a statement reports it."""

    def __init__(self, status: int, code: str, message: str, in_sql: SqlError | None = None):
        super().__init__(message)
        self.status = status
        self.code = code
        self.in_sql = in_sql or SqlError(code, message)


def invalid(message: str) -> ApiError:
    return ApiError(400, "INVALID_PARAMETER_VALUE", message)


def not_found(message: str) -> ApiError:
    return ApiError(404, "NOT_FOUND", message)


def already_exists(message: str) -> ApiError:
    return ApiError(409, "ALREADY_EXISTS", message)


def denied(message: str) -> ApiError:
    in_sql = SqlError("INSUFFICIENT_PERMISSIONS", f"Insufficient privileges:\n{message}", "42501")
    return ApiError(403, "PERMISSION_DENIED", message, in_sql)


def syntax_error(near: str | None, detail: str = "") -> SqlError:
    place = "end of input" if near is None else f"'{near}'"
    message = f"Syntax error at or near {place}{': ' if detail else ''}{detail}."
    return SqlError("PARSE_SYNTAX_ERROR", message, "42601")


def not_simulated(what: str) -> SqlError:
    """For SQL that Databricks may well accept, so that nobody takes the gap for a refusal."""
    return SqlError("NOT_SIMULATED", f"The test workspace does not simulate {what}.", "0A000")
