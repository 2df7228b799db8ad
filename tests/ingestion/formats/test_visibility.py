import pytest

from ingestion.formats.visibility import why_not_public


@pytest.mark.parametrize(
    "field",
    [
        "status=Published", "Status=ＰＵＢＬＩＣ", "status=", "상태=게시 중", "공개 여부=Y",
        "Is published?=TRUE", "internal=No", "비공개 여부=아니요", "draft=false", "owner=Finance",
        "Audience=Everyone", "Public (Y/N)=✔️",
    ],
)  # fmt: skip
def test_known_public_values_and_other_fields_let_a_row_through(field):
    assert why_not_public([field.split("=")]) == ""


@pytest.mark.parametrize(
    "field",
    [
        "status=직원용", "상태=대외비", "게시 상태=검토중", "visibility=Employees only",
        "Review status=In review", "published=No", "status=FALSE", "internal=Yes", "internal=x",
        "공개여부=X", "status=Not published", "status=Public (from March)", "status=🔒", "status=?",
        "ＳＴＡＴＵＳ=draft", "is_private=1", "audience=Partners", "Internal only?=✓",
    ],
)  # fmt: skip
def test_any_other_filled_status_keeps_a_row_out_with_its_reason(field):
    name, value = field.split("=")
    assert why_not_public([("status", "public"), (name, value)]) == f"marked {name}: {value}"


def test_a_format_may_know_more_public_values():
    assert why_not_public([("status", "New")], also_public=["new"]) == ""
