import subprocess
import sys

UNCONFIGURED = """
import sys
from citedesk.settings import load_settings
from citedesk.wiring.branches import build_branches
from rag.exchange import Question

branches = build_branches(load_settings({}), None, None)
question = Question("Where is the nearest shelter?")
assert not (branches.tools or branches.quiz.wants(question) or branches.outside.wants(question))
print(*sorted(m for m in sys.modules if m.startswith(("rag.tools", "rag.outside", "rag.quiz."))))
"""


def test_unconfigured_branches_take_no_question_and_load_next_to_nothing():
    done = subprocess.run([sys.executable, "-c", UNCONFIGURED], capture_output=True, text=True)
    assert done.stdout.split() == ["rag.quiz.request", "rag.quiz.state"], done.stderr
