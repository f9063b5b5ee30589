"""Databricks SQL: strict rules for commands, sqlglot and DuckDB for queries."""
