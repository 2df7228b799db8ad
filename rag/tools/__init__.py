"""Functions that the chat model may call. Operators import what they need from here."""

from rag.exchange import Asker
from rag.tools.tool import ToolError, tool

__all__ = ["Asker", "ToolError", "tool"]
