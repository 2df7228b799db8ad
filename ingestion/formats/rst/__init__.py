"""reStructuredText, as Sphinx publishes it."""

from ingestion.formats.content import Content, Resolver, Unreadable
from ingestion.formats.files import Files
from ingestion.formats.rst.directives import Directives
from ingestion.formats.rst.writer import Writer
from ingestion.formats.sphinx.project import Project
from ingestion.formats.typesetting import Sheet


def read_rst(text: str, resolve: Resolver, files: Files) -> Content:
    project, sheet = Project(files), Sheet(files)
    if project.excludes(files.page):
        return Content("", "", hidden="excluded in conf.py")
    directives = Directives(project, sheet)
    try:
        markup = Writer(directives.read(text), project, sheet).page()
    except RecursionError:
        raise Unreadable("nested too deeply") from None
    return sheet.content(markup, resolve, directives.metadata)
