"""Builds an evaluation with the bot, the index and the grader that the settings name."""

import sys
from collections.abc import Sequence

from bots.terminal import printable
from citedesk.batch import progress
from citedesk.settings import Settings
from citedesk.wiring.answers import build_answerer
from citedesk.wiring.chat_model import build_chat_model
from citedesk.wiring.index import open_index
from rag.evaluation.grading import Grader
from rag.evaluation.questions import Case
from rag.evaluation.running import Evaluation


def build_evaluation(settings: Settings, cases: Sequence[Case]) -> Evaluation:
    index, name = open_index(settings), settings.eval_model
    model = build_chat_model(settings, name, temperature=0) if name else None
    recorded = {"strictness", "threshold", "model", "judge_model", "eval_model"}
    return Evaluation(
        cases,
        index,
        settings.model_dump(include=recorded),
        lambda change: build_answerer(
            settings.model_copy(update={**change, "cached_answers": 0}), index
        ),
        Grader(model) if model else None,
        progress,
        lambda text: print(printable(f"Warning: {text}"), file=sys.stderr),
    )
