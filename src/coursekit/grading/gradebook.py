"""The teacher's own Canvas export or Moodle worksheet, with one column filled in and every other byte kept."""

import csv
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from .. import CourseError
from .intake import tidy
from .roster import Record

MAX_BYTES = 20_000_000
NUMBER = re.compile(r"\d+([.,]\d+)?")
PARTICIPANT = re.compile(r"[^\W\d]\D*?(\d+)")
CANVAS_ASSIGNMENT = re.compile(r"(.*) \((\d+)\)")


@dataclass
class Row:
    cells: list[str]
    raw: str

    def __getitem__(self, column: int) -> str:
        return self.cells[column].strip() if column < len(self.cells) else ""

    def put(self, column: int, value: str, delimiter: str) -> None:
        body = self.raw.rstrip("\r\n")
        fields = re.findall(f'{delimiter}("(?:[^"]|"")*"|[^{delimiter}]*)', delimiter + body)
        fields += [""] * (column + 1 - len(fields))
        fields[column] = f'"{value}"' if delimiter in value or fields[column].startswith('"') else value
        self.raw = delimiter.join(fields) + self.raw[len(body) :]


def split_rows(text: str, delimiter: str) -> list[Row]:
    lines = re.findall(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+", text)
    reader, rows, start = csv.reader(lines, delimiter=delimiter), [], 0
    for cells in reader:
        rows.append(Row(cells, "".join(lines[start : reader.line_num])))
        start = reader.line_num
    return rows


def number(text: str) -> float | None:
    return float(text.replace(",", ".")) if NUMBER.fullmatch(text) else None


def grade_columns(header: Row, body: list[Row]) -> list[int]:
    """Moodle's headers are in the teacher's language, so go by position: the grade stands just before the maximum."""
    columns = range(2, len(header.cells))
    values = {column: {number(row[column]) for row in body} for column in columns}
    maximums = [column for column in columns if len(values[column]) == 1 and all(values[column])]
    numeric = [column for column in columns if all(NUMBER.fullmatch(row[column] or "0") for row in body)]
    # Where everyone already has the same grade, that column looks like a maximum too.
    return [column for column in numeric if column + 1 in maximums and column + 2 not in maximums]


class Gradebook:
    lms: str
    column: int
    points: str
    students: dict[str, Row]  # by the LMS's id

    def __init__(self, path: Path, assignment: str | None) -> None:
        self.path = path
        if path.stat().st_size > MAX_BYTES:
            raise CourseError(f"{path} is larger than {MAX_BYTES // 1_000_000} MB.")
        text = path.read_bytes().decode(errors="surrogateescape")  # so that any 8-bit text comes back as it was
        self.bom, text = text[: text.startswith("\ufeff")], text.removeprefix("\ufeff")
        for self.delimiter in ",;\t" if "\0" not in text else "":
            try:
                self.rows = split_rows(text, self.delimiter)
            except csv.Error as error:
                raise CourseError(f"{path} is not readable CSV: {error}") from None
            if self.read_canvas(assignment) or self.read_moodle(assignment):
                return
        raise CourseError(
            f"{path} is neither a Canvas export (Student, ID, ...) nor a Moodle grading worksheet "
            "(Participant 123, ...). Export it again, or save it as CSV UTF-8."
        )

    def index(self, rows: list[tuple[str, Row]]) -> None:
        self.students = {}
        for key, row in rows:
            if self.students.setdefault(key, row) is not row:
                raise CourseError(f"{self.path} has two rows for the id {key}. Remove one.")

    def choose(self, header: Row, columns: list[int], wanted: str | None) -> int:
        def names(column: int) -> list[str]:
            parts = CANVAS_ASSIGNMENT.fullmatch(header[column])
            return [tidy(name).casefold() for name in (header[column], *(parts.groups() if parts else ()))]

        matches = [column for column in columns if wanted is None or tidy(wanted).strip().casefold() in names(column)]
        if len(matches) != 1:
            choices = (
                "".join(f"\n  {header[column]}" for column in columns) or " none. Make the assignment, then export."
            )
            raise CourseError(f"Choose one column of {self.path} with --assignment. The choices are:{choices}")
        return matches[0]

    def read_canvas(self, assignment: str | None) -> bool:
        for position, header in enumerate(self.rows):
            titles = [header[column].casefold() for column in range(len(header.cells))]
            if "id" in titles and {"student", "lastname"} & set(titles):
                body, key = self.rows[position + 1 :], titles.index("id")
                break
        else:
            return False
        columns = [column for column, title in enumerate(titles) if CANVAS_ASSIGNMENT.fullmatch(title)]
        self.lms, self.column = "canvas", self.choose(header, columns, assignment)
        self.index([(row[key].removesuffix(".0"), row) for row in body if NUMBER.fullmatch(row[key])])
        self.identity = range(columns[0])
        possible = [row for row in body if not row[key] and number(row[self.column])]
        if not possible:
            raise CourseError(
                f"{self.path} has no Points Possible for {header[self.column]}, so scores cannot be scaled."
            )
        self.points = possible[0][self.column]
        return True

    def read_moodle(self, assignment: str | None) -> bool:
        body = [row for row in self.rows if len(row.cells) > 4 and PARTICIPANT.fullmatch(row[0])]
        headers = [row for row in self.rows[: self.rows.index(body[0])] if row[4]] if body else []
        if not headers:
            return False
        header = headers[-1]
        grades = grade_columns(header, body)
        if not grades:
            raise CourseError(f"{self.path} has no grade followed by a maximum in points, so scores cannot be scaled.")
        self.lms, self.column = "moodle", self.choose(header, grades, assignment if len(grades) > 1 else None)
        self.index([(re.sub(r"\D", "", row[0]), row) for row in body])
        self.identity, self.points = range(self.column), body[0][self.column + 1]
        return True

    def row_of(self, record: Record) -> Row | None:
        student = record.student
        if student.lms:
            return self.students.get(student.id) if student.lms == self.lms else None
        name = student.name.casefold()
        rows = [row for row in self.students.values() if any(tidy(row[c]).casefold() == name for c in self.identity)]
        return rows[0] if len(rows) == 1 else None

    def fill(self, roster: list[Record], notebooks: list[str], maximum: int) -> bytes:
        """Also flags each student whose row is missing, shared, late or already graded."""
        rows = [self.row_of(record) for record in roster]
        claims = Counter(map(id, rows))
        for record, row in zip(roster, rows, strict=True):
            if row is None or claims[id(row)] > 1:
                record.private_notes.append(
                    "Not matched to one gradebook row of their own, so no grade was entered there."
                )
                continue
            if self.lms == "moodle" and any(re.search(r"\d \w+ late\b", row[column]) for column in self.identity):
                record.private_notes.append("Handed in late. No penalty was applied.")
            if (total := record.total(notebooks)) is None:
                continue
            grade = f"{total / maximum * (number(self.points) or 0):.2f}".replace(
                ".", "," if "," in self.points else "."
            )
            old = row[self.column]
            if old.upper() == "EX":
                record.private_notes.append(f"Excused in the gradebook, and left so. The grade would be {grade}.")
                continue
            if old and number(old) != number(grade):
                record.private_notes.append(f"The gradebook's {tidy(old)} was replaced by {grade}.")
            row.put(self.column, grade, self.delimiter)
        return (self.bom + "".join(row.raw for row in self.rows)).encode(errors="surrogateescape")
