"""Usage: run_page.py PAGE SCRIPT DATABASE

Runs the sql blocks of a Markdown page with psql, and compares the answers that the page states.
docs/development.md has the rules for stating one. SCRIPT receives what psql runs, in which every
line has the number that it has in the page. The status is 1 if an error stopped psql, or if
an answer differs or cannot be compared.
"""

import re
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

# Any other block after a query is probably its output, and must say "text" to be compared.
CODE_LANGUAGES = {"sql", "pgsql", "sh", "python", "js", "c", "ini", "hex"}

# The tokens in which a semicolon or two dashes mean something else, and those two themselves.
TOKEN = re.compile(r"""
    (?P<comment> --.* | /\*[\s\S]*?\*/ ) | (?P<end> ; ) | (?P<command> \\.* )
    | [eE]'(?:[^'\\]|\\[\s\S]|'')*' | '[^']*' | "[^"]*" | (?P<tag> \$\w*\$ ) [\s\S]*? (?P=tag)
    | \w+ | \S""", re.VERBOSE)

SENTENCES = re.compile(r"[A-Z].*[.:?]")
TIME = re.compile(r"[\d,.]+ m?s")
MESSAGE = re.compile(r"(ERROR|WARNING|NOTICE|INFO|DETAIL|HINT|CONTEXT):  |Time: [\d.]+ ms")

# psql prints these around the output of a statement whose answer is stated.
BEGIN, END = "@begin", "@end"
AFTER = rf" \echo {END} :ROW_COUNT"
FIELD, ROW = "\x1f", "\x1e"
AS_VALUES = r"\g (format=unaligned tuples_only=on null=NULL fieldsep='\037' recordsep='\036')"


@dataclass
class Block:
    language: str
    first: int  # the number of the line after the opening fence
    section: int
    lines: list[str] = field(default_factory=list)


@dataclass
class Answer:
    line: int
    text: str
    is_block: bool

    def before(self) -> str:
        return rf" \echo {BEGIN} {self.line} "


def blocks_of(page: str) -> list[Block]:
    blocks: list[Block] = []
    inside, section = False, 0
    for number, line in enumerate(page.splitlines(), 1):
        if fence := re.match(r" *``` *(\S*)", line):
            if not inside:
                blocks.append(Block(fence[1], number + 1, section))
            inside = not inside
        elif inside:
            blocks[-1].lines.append(line)
        elif line.startswith("#"):
            section = number
    return blocks


class Script:
    """What psql runs for a page, the answers that the page states, and its faults of form."""

    def __init__(self, page: str):
        self.lines = [""] * (page.count("\n") + 1)
        self.answers: list[Answer] = []
        self.faults: list[tuple[int, str]] = []
        queries: list[tuple[Block, list[Block]]] = []
        for block in blocks_of(page):
            if block.language == "sql":
                queries.append((block, []))
            elif block.language.lower() == "sql":
                self.faults.append((block.first - 1, "only a block marked sql is run"))
            elif queries and queries[-1][0].section == block.section:
                if block.language not in CODE_LANGUAGES:
                    queries[-1][1].append(block)
        for query, outputs in queries:
            self.add(query, self.output_answer(outputs))

    def output_answer(self, outputs: list[Block]) -> Answer | None:
        for block in outputs:
            if block.language != "text" or block is not outputs[0]:
                self.faults.append((block.first - 1, "a query's output is one block marked text"))
        if not outputs or outputs[0].language != "text":
            return None
        return Answer(outputs[0].first, "\n".join(outputs[0].lines), True)

    def add(self, block: Block, output: Answer | None) -> None:
        sql = "\n".join(block.lines)
        edits: list[tuple[int, int, str]] = []
        remarks: list[tuple[int, str]] = []
        last = None  # the latest token that is no comment
        for token in TOKEN.finditer(sql):
            line = block.first + sql.count("\n", 0, token.start())
            if not token["comment"]:
                last = token
                self.check_remarks(remarks)
                continue
            text = token[0].removesuffix("*/")[2:].strip()
            if last and last["end"] and "\n" not in sql[last.end():token.end()]:
                if not TIME.fullmatch(text):
                    answer = Answer(line, text, False)
                    self.answers.append(answer)
                    edits.append((last.start(), token.end(), answer.before() + AS_VALUES + AFTER))
            elif not last or last["end"] or last["command"]:
                remarks.append((line, text))
        self.check_remarks(remarks)

        if output and last and not (edits and edits[-1][0] == last.start()):
            self.answers.append(output)
            sent = r"\\ ;" if last["end"] else last[0]
            edits.append((last.start(), last.end(), output.before() + sent))
            sql += "\n" + AFTER
        elif output:
            self.faults.append((output.line, "the last statement already has an answer"))
        if last and not (last["end"] or last["command"]):
            self.faults.append((block.first, "the block's last statement lacks its semicolon"))

        for start, end, replacement in reversed(edits):
            sql = sql[:start] + replacement + sql[end:]
        # The line of the opening fence says whether psql goes on after an error.
        may_fail = any("ERROR:" in answer.text for answer in self.answers
                       if answer.line >= block.first)
        lines = [rf"\set ON_ERROR_STOP {not may_fail}", *sql.split("\n")]
        self.lines[block.first - 2:block.first - 2 + len(lines)] = lines

    def check_remarks(self, remarks: list[tuple[int, str]]) -> None:
        """Takes the comments between two statements, which could be a misplaced answer."""
        if remarks and not SENTENCES.fullmatch(" ".join(text for _, text in remarks)):
            self.faults.append((remarks[0][0], "a remark is a sentence, and an answer stands on "
                                               "the line of its statement's semicolon"))
        remarks.clear()


def matches(stated: str, got: str) -> bool:
    """Three dots stand for any text."""
    pattern = ".*".join(re.escape(part.strip()) for part in stated.split("..."))
    return re.fullmatch(pattern, got.strip(), re.DOTALL) is not None


def plain(output: str) -> str:
    """Leaves out psql's ornaments and spacing, and what PostgreSQL 18 adds to a plan."""
    ornament = r"[-+]+|QUERY PLAN|\(\d+ rows?\)|Time: .*|Buffers: .*|Planning:|"
    lines = (" ".join(line.split()) for line in output.splitlines())
    return "\n".join(re.sub(r"(rows=\d+)\.00", r"\1", line)
                     for line in lines if not re.fullmatch(ornament, line))


def difference(answer: Answer, output: str, row_count: str) -> str | None:
    """Gives what the page should have said, or None if it is right."""
    if answer.is_block:
        return None if matches(plain(answer.text), plain(output)) else "\n" + output

    lines = output.split("\n")[:-1]
    if problem := next((line for line in lines if re.match("ERROR:|WARNING:", line)), None):
        return None if matches(plain(answer.text), plain(problem)) else problem
    values = [line for line in lines if not MESSAGE.match(line)]
    got = ", ".join(" | ".join({"t": "true", "f": "false"}.get(value, value)
                               for value in row.split(FIELD))
                    for row in "\n".join(values).split(ROW))
    count = {"0": "no rows", "1": "1 row"}.get(row_count, f"{row_count} rows")
    if about := re.fullmatch(r"about ([\d,.]+)", answer.text):
        stated = float(about[1].replace(",", ""))
        if re.fullmatch(r"[\d.]+(e-?\d+)?", got) and abs(float(got) - stated) <= 0.1 * stated:
            return None
    return None if answer.text == count or matches(answer.text, got) else got or count


def compare(script: Script, printed: str) -> list[tuple[int, str]]:
    faults = []
    answered = re.compile(rf"^{BEGIN} (\d+)\n(.*?)^{END} (\S+)$", re.MULTILINE | re.DOTALL)
    unstated = re.compile(r"^psql:.*?:(\d+): (?:WARNING|ERROR|error):.*", re.MULTILINE)
    for message in unstated.finditer(answered.sub("", printed)):
        faults.append((int(message[1]), f"the page does not state this: {message[0]}"))

    printed = re.sub(r"(?m)^psql:.*?:\d+: ", "", printed)
    outputs = {int(line): rest for line, *rest in answered.findall(printed)}
    for answer in script.answers:
        if answer.line not in outputs:
            faults.append((answer.line, "the statement of this answer did not run"))
        elif (got := difference(answer, *outputs[answer.line])) is not None:
            stated = "this output" if answer.is_block else f'"{answer.text}"'
            faults.append((answer.line, f"the page states {stated}, but the answer is: {got}"))
    return faults


def main(page: str, script_path: str, database: str) -> int:
    script = Script(Path(page).read_text(encoding="utf-8"))
    sql = "\n".join(script.lines) + "\n"
    Path(script_path).write_text(sql, encoding="utf-8")
    command = ["psql", "-Xq", "-v", "ON_ERROR_STOP=on", "-d", database]
    # A page that shows how to create the extension starts without it.
    if not re.search(r"(?im)^ *CREATE EXTENSION (IF NOT EXISTS )?bloomtype\b", sql):
        command += ["-c", "CREATE EXTENSION bloomtype"]
    psql = subprocess.run([*command, "-f", script_path], stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT, encoding="utf-8")
    print(psql.stdout)
    if psql.returncode != 0:
        return 1
    faults = sorted(script.faults + compare(script, psql.stdout))
    for line, fault in faults:
        print(f"{page}:{line}: {fault}")
    print(f"Compared {len(script.answers)} answers.")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) == 4 else __doc__)
