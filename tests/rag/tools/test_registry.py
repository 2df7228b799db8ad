import pytest

from rag.errors import UsageError
from rag.tools import Asker
from rag.tools.registry import load_tools
from rag.tools.tool import ArgumentError, Tool

HEAD = "from rag.tools import tool\n@tool\n"
PING = f'{HEAD}def ping(times: int = 1) -> str:\n    """Pings."""\n    return "pong" * times\n'
DANA = Asker("slack", "U1", "C1")


def order(number: str, asker: Asker, lines: int = 1) -> str:
    """Looks up an order."""
    return f"{number} {asker.user_id} {lines}"


def test_the_schema_comes_from_the_types_and_leaves_the_asker_out():
    function = Tool(order).schema["function"]
    assert function["description"] == "Looks up an order."
    assert function["parameters"]["required"] == ["number"]
    types = {name: field["type"] for name, field in function["parameters"]["properties"].items()}
    assert types == {"number": "string", "lines": "integer"}


async def test_the_model_cannot_say_who_is_asking():
    tool = Tool(order)
    bound = tool.bind({"number": 7, "asker": {"user_id": "U2"}}, DANA)
    assert await tool.call(bound) == "7 U1 1"


@pytest.mark.parametrize("arguments", [{}, {"number": "1", "lines": "x"}, {"number": "1", "y": 1}])
def test_bad_arguments(arguments):
    with pytest.raises(ArgumentError):
        Tool(order).bind(arguments, DANA)


@pytest.mark.parametrize("name", ["email", "email.py"])
def test_a_module_beside_the_config_file(tmp_path, name):
    (tmp_path / "email.py").write_text(PING)
    assert list(load_tools([name], tmp_path, [])) == ["ping"]


@pytest.mark.parametrize("target", ["packaged_tools", "packaged_tools:ping"])
def test_an_entry_point(tmp_path, monkeypatch, target):
    (tmp_path / "packaged_tools.py").write_text(PING)
    (info := tmp_path / "packaged-1.0.dist-info").mkdir()
    (info / "METADATA").write_text("Name: packaged\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text(f"[citedesk.tools]\nshop = {target}\n")
    monkeypatch.syspath_prepend(tmp_path)
    assert list(load_tools([], tmp_path, [])) == ["ping"]


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (None, "No module named 'mine'"),
        ("def (", "SyntaxError"),
        ("x = 1", "has no tools"),
        (f"{HEAD}def f(a: int): ...", "needs a docstring"),
        (f'{HEAD}def f(a): "Does."', "a must be a named parameter with a type"),
        (f'{HEAD}def f(a: "Nothing"): "Does."', "unusable type"),
        (f'{HEAD}def order(): "Does."', "Two tools are named order"),
    ],
)
def test_mistakes_are_named_at_start(tmp_path, source, cause):
    if source:
        (tmp_path / "mine.py").write_text(source)
    with pytest.raises(UsageError, match=cause):
        load_tools(["mine"], tmp_path, [Tool(order)])
