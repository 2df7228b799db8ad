"""FAQ sheets: a section for each question."""

import re
import unicodedata

from ingestion.formats.content import Content, Resolver, Unreadable
from ingestion.formats.markdown import read_markdown
from ingestion.formats.markdown.tags import remove_tags
from rag.files.grids import TableError
from rag.files.table import ANSWER_HEADERS, QUESTION_HEADERS, Row, parse_table
from rag.text.markdown import one_line

COLUMNS = {
    "question": (*QUESTION_HEADERS, "자주 묻는 질문", "title", "subject", "제목"),
    "answer": (*ANSWER_HEADERS, "body", "content", "text", "내용", "본문"),
    "category": ("section", "topic", "분류", "카테고리", "구분"),
    "link": ("url", "링크"),
    "status": ("state", "visibility", "상태", "공개 여부"),
}
_NOT_PUBLIC = re.compile(
    r"\b(?:draft|private|internal|archived|hidden|restricted|confidential|staff|agents?"
    r"|(?:un|not )publi\w+)\b|초안|비공개|내부",
    re.I,
)


def read_faq(data: bytes, resolve: Resolver) -> Content:
    """Other columns are left out: they tend to hold owners and internal notes."""
    left_out: list[tuple[int, str]] = []
    try:
        rows = parse_table(data, COLUMNS, ("question", "answer"), lambda *row: left_out.append(row))
    except TableError as error:
        raise Unreadable(str(error)) from None
    sections, withheld, category = [], [], ""
    for row in rows:
        if _NOT_PUBLIC.search(unicodedata.normalize("NFKC", row.values["status"])):
            left_out.append((row.number, f"marked {row.values['status']}"))
            withheld.append(_section(row, resolve))
            continue
        if lacking := [name for name in ("question", "answer") if not row.values[name]]:
            left_out.append((row.number, f"no {lacking[0]}"))
            continue
        if row.values["category"] not in ("", category):
            category = row.values["category"]
            sections.append(f"## {one_line(category)} {{#}}")
        sections.append(_section(row, resolve))
    rows_left_out = tuple((f"row {number}", reason) for number, reason in sorted(left_out))
    return Content(
        "", "\n\n".join(sections), left_out=rows_left_out, withheld="\n\n".join(withheld)
    )


def _section(row: Row, resolve: Resolver) -> str:
    answer = read_markdown(row.values["answer"], resolve).text
    if "```" not in answer:
        answer = re.sub(r"(?m)^(?=#+ )", r"\\", answer)
    link = resolve(row.values["link"]) if row.values["link"] else ""
    question = one_line(remove_tags(row.values["question"], resolve))
    return f"### {question} {{#}}\n\n{answer}\n{link}".rstrip()
