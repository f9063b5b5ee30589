"""Recall on Spider, Yale's text-to-SQL set: its tables, and questions with the tables they need."""

import json
import os
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import mean
from typing import Any

from bench import report
from bench.find_server import mirrored, served
from bench.harness import Settings
from tests.workspace import Workspace

CATALOG = "spider"
TARGET = 0.95


@dataclass(frozen=True)
class Question:
    text: str
    tables: frozenset[str]

    @property
    def schema(self) -> str:
        return min(self.tables).split(".")[1]

    def recall(self, found: list[str]) -> float:
        return len(self.tables.intersection(found)) / len(self.tables)


def add_schema(workspace: Any, schema: dict[str, Any]) -> None:
    names = [f"{CATALOG}.{schema['db_id']}.{name}" for name in schema["table_names_original"]]
    columns = schema["column_names_original"]
    [text] = workspace.columns("any STRING")
    for number, name in enumerate(names):
        own = [replace(text, name=column) for table, column in columns if table == number]
        workspace.add_tables([name], own)
    for child, parent in schema["foreign_keys"]:
        (table, column), (parent_table, parent_column) = columns[child], columns[parent]
        workspace.add_foreign_key(names[table], [column], names[parent_table], [parent_column])


def read_questions(path: Path) -> list[Question]:
    return [
        Question(
            entry["question"], frozenset(f"{CATALOG}.{name}".lower() for name in entry["tables"])
        )
        for entry in json.loads(path.read_text())
    ]


def halves(questions: list[Question]) -> dict[str, list[Question]]:
    """Split by schema, so that a question and its paraphrase fall on the same side."""
    tuned_on = sorted({question.schema for question in questions})[::2]
    return {
        "Tuned on": [question for question in questions if question.schema in tuned_on],
        "Held out": [question for question in questions if question.schema not in tuned_on],
        "All": questions,
    }


def run(settings: Settings, databases: dict[str, str]) -> None:
    folder = Path(os.environ.get("WEIR_TEST_DATA", ""), "search")
    if not (folder / "questions.json").is_file():
        print("\nRecall is not measured: WEIR_TEST_DATA names no folder with search/.")
        return
    questions = read_questions(folder / "questions.json")
    rows, verdicts = [], []
    with Workspace() as workspace:
        for schema in json.loads((folder / "tables.json").read_text()):
            add_schema(workspace, schema)
        for database, url in databases.items():
            with mirrored(settings, workspace, url) as install, served(install) as client:
                found = {question: client.find(question.text) for question in questions}
            for half, asked in halves(questions).items():
                recalls = [mean(q.recall(found[q][:first]) for q in asked) for first in (5, 10)]
                rows.append([database, half, str(len(asked)), *(f"{r:.3f}" for r in recalls)])
            overall = mean(question.recall(found[question]) for question in questions)
            verdicts.append(report.at_least(f"Recall at 10, {database}", overall, TARGET, ""))
    header = ["State", "Questions", "Count", "Recall at 5", "Recall at 10"]
    report.table("The share of a question's tables that are among the first hits.", header, rows)
    report.table("Weir's target.", ["Measure", "Result", "Target", "Verdict"], verdicts)
