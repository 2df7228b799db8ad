import random

import pytest

from ingestion.formats.content import Content, Unreadable
from ingestion.formats.files import Files
from ingestion.formats.reader import read_file
from ingestion.sources.addresses import links_in_file, published_url
from ingestion.sources.base import Document, SourceSpec
from ingestion.sources.folder import FolderSource
from ingestion.sources.limits import Limits

SITE = "https://docs.example"
PAGE = "modules/ROOT/pages/a.adoc"
FILES = {
    "conf.py": "raise SystemExit\nrelease = '4.2'\nexclude_patterns = ['old']\n"
    "exclude_patterns += ['wip-*.rst']\nrst_epilog = '.. |app| replace:: Fern'\n"
    "extlinks = {'bug': ('https://bugs.example/%s', 'bug %s')}",
    "index.rst": ".. toctree::\n\n   guide/names\n",
    "guide/names.rst": "Names\n=====\n\n.. _naming:\n\nNaming rules\n------------\n",
    "part.inc": "Before\n\n.. cut\n\nLimits\n------\n\nUp to |app| 5.\n",
    "loop.inc": "Once.\n\n.. include:: loop.inc\n",
    "app.py": "x = 1\ndef go():\n    return 2\ny = 3\n",
    "antora.yml": "name: fern\nasciidoc:\n  attributes:\n    app: Fern\n",
    "modules/admin/pages/users.adoc": "= Users\n\n[#roles]\n== Roles\n",
    "modules/ROOT/partials/p.adoc": "No.\n// tag::yes[]\n= Limits\n\nUp to 5.\n// end::yes[]\n",
}


def read(page: str, text: str) -> Content:
    files = Files(page, FILES.get)
    resolve = links_in_file(SITE, page, published_url(SITE, page), files.site, lambda _: "")
    return read_file(f".{page.rpartition('.')[2]}", text.encode(), resolve, files=files)


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        ("Open :guilabel:`&Settings`.\n\n.. ask sales\n\n   first", "Open **Settings**."),
        (":menuselection:`File --> Save` ``a*b``", "**File → Save** `a*b`"),
        ("$40\\ :sup:`1`, H\\ :sub:`2`\\ O, :del:`$9`", "$40¹, H₂O, ~~$9~~"),
        ("|app| |release|", "Fern 4.2"),
        (".. warning:: It stops\n   at once.", "**Warning**\n\nIt stops at once."),
        (".. deprecated:: 2.0 Use B.", "**Deprecated since version 2.0**\n\nUse B."),
        (".. tabs::\n\n   .. code-tab:: sh Mac\n\n      go", "**Mac**\n\n```sh\ngo\n```"),
        ("Free [#]_.\n\n.. [#] For a year.", "Free (For a year.)."),
        ("seat\n   One user.", "**seat**\n\nOne user."),
        ("-v, --loud  Says more.", "**`-v, --loud`**\n\nSays more."),
        (":ref:`naming`", f"[Naming rules]({SITE}/guide/names.html#naming)"),
        (":doc:`/guide/names`", f"[Names]({SITE}/guide/names.html)"),
        (":ref:`the rules <gone>` :bug:`7`", "the rules [bug 7](https://bugs.example/7)"),
        ("`Shop`_\n\n.. _shop: https://s.example/", "[Shop](https://s.example/)"),
        (".. only:: html and not staff\n\n   Yes.", "Yes."),
        (".. include:: part.inc\n   :start-after: .. cut", "# Limits {#limits}\n\nUp to Fern 5."),
        (".. literalinclude:: app.py\n   :pyobject: go", "```\ndef go():\n    return 2\n```"),
        (".. literalinclude:: app.py\n   :lines: 1,4-", "```\nx = 1\ny = 3\n```"),
        (
            "+---+---+\n| A | B |\n+===+===+\n| x | 1 |\n+   +---+\n|   | 2 |\n+---+---+",
            "| A | B |\n| --- | --- |\n| x | 1 |\n| x | 2 |",
        ),
        (
            ".. list-table::\n   :header-rows: 1\n\n   * - A\n     - B\n   * - x\n     - 1",
            "| A | B |\n| --- | --- |\n| x | 1 |",
        ),
        (
            '.. csv-table::\n   :header: A, B\n\n   x, "1,5"',
            "| A | B |\n| --- | --- |\n| x | 1,5 |",
        ),
    ],
)
def test_rst_reads_as_published(source: str, shown: str) -> None:
    assert read("a.rst", source).text == shown


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        ("// ask sales\n////\nNo.\n////\n[comment]\nNo.\n\n*{app}* `a_b_c`", "**Fern** `a_b_c`"),
        (":n: 1\n\n{n}\n\n:n: 2\n\n{n} +{n}+", "1\n\n2 {n}"),
        ("$40^1^, H~2~O, [.line-through]#$9#", "$40¹, H₂O, ~~$9~~"),
        ("menu:File[Save] btn:[OK] icon:check[] <b>", "**File → Save** **OK** ✓ <b>"),
        ("WARNING: It stops\nat once.", "**Warning**\n\nIt stops at once."),
        ("Free.footnote:[For a year.]", "Free. (For a year.)"),
        ("seat:: One user.", "**seat**\n\nOne user."),
        ("Limits\n------\n// no\nFive.", "## Limits {#_limits}\n\nFive."),
        (".Run\n[source,sh]\n----\n// {app} <1>\n----", "**Run**\n\n```sh\n// {app} (1)\n```"),
        (". One\n** inner\n. Two", "1. One\n   - inner\n2. Two"),
        ("xref:admin:users.adoc#roles[]", f"[Roles]({SITE}/admin/users.html#roles)"),
        ("https://s.example/a_b_[Shop^] {shop-url}/x[Cart]", "[Shop](https://s.example/a_b_) Cart"),
        ("ifndef::staff[]\nYes.\nendif::[]\nifeval::[2 > 10]\nNo.\nendif::[]", "Yes."),
        ("include::partial$p.adoc[tag=yes,leveloffset=+1]", "## Limits {#_limits}\n\nUp to 5."),
        ("|===\n|A |B\n\n.2+|x |1\n|2\n|===", "| A | B |\n| --- | --- |\n| x | 1 |\n| x | 2 |"),
    ],
)
def test_asciidoc_reads_as_published(source: str, shown: str) -> None:
    assert read(PAGE, source).text == shown


@pytest.mark.parametrize(
    ("page", "source", "reason"),
    [
        ("a.rst", ".. todo:: secret", "a note for the authors"),
        ("a.rst", ".. only:: staff\n\n   secret", "it is for another build"),
        ("a.rst", ".. autoclass:: secret", "it is generated from source code"),
        ("a.rst", ".. note::\n\n   .. mystery::\n\n      secret", "an unknown directive"),
        ("a.rst", ".. raw:: html\n\n   secret", "raw output is not read"),
        ("a.rst", ".. |x| raw:: html\n   :file: FILE\n\n|x|", "raw output is not read"),
        ("a.rst", ".. include:: FILE", "no such file"),
        ("a.rst", "- .. csv-table::\n     :file: FILE", "no such file"),
        ("a.rst", ".. literalinclude:: ../secret", "it lies outside the source"),
        ("a.rst", ".. include:: loop.inc", "it includes itself"),
        (PAGE, "ifdef::staff[]\nsecret\nendif::[]", "it is for another build"),
        (PAGE, "include::FILE[]", "it lies outside the source"),
        (PAGE, "include::other:ROOT:partial$p.adoc[]", "it lies outside the source"),
        (PAGE, "xref:other:ROOT:b.adoc[]", "it leads to another component"),
        (PAGE, "mystery::secret[]", "an unknown macro"),
    ],
)
def test_what_is_left_out_is_listed(page: str, source: str, reason: str, tmp_path) -> None:
    (file := tmp_path / "f.txt").write_text("secret")
    content = read(page, source.replace("FILE", str(file)))
    assert "secret" not in content.text
    assert reason in [why for _, why in content.left_out]


@pytest.mark.parametrize(
    ("page", "source", "is_hidden"),
    [
        ("old/a.rst", "Text.", True),
        ("wip-a.rst", "Text.", True),
        ("guide/wip-a.rst", ":orphan:\n\nText.", False),
        ("a.rst", ":draft:\n\nText.", True),
        ("a.rst", "Title\n=====\n\n:status: internal\n\nText.", True),
        ("a.rst", ".. meta::\n   :audience: staff\n\nText.", True),
        (PAGE, "= A\n:page-status: review\n\nText.", True),
        (PAGE, "= A\n:page-status: published\n\nText.", False),
        ("modules/ROOT/pages/_a.adoc", "Text.", True),
        (PAGE, "= A\n:page-status: beta\n:password: sample\n\nText.", False),
        (PAGE, "= A\n:page-unlisted:\n\nText.", True),
        ("modules/ROOT/nav.adoc", "Text.", True),
    ],
)
def test_unpublished_pages_are_hidden(page: str, source: str, is_hidden: bool) -> None:
    assert bool(read(page, source).hidden) == is_hidden


@pytest.mark.parametrize(
    ("page", "line"),
    [("a.rst", ".. |v{0}| replace:: |v{1}| |v{1}|\n"), (PAGE, ":v{0}: {{v{1}}} {{v{1}}}\n")],
)
def test_values_that_multiply_are_refused(page: str, line: str) -> None:
    first = ".. |v0| replace:: " if page == "a.rst" else ":v0: "
    values = "".join(line.format(n + 1, n) for n in range(40))
    with pytest.raises(Unreadable, match="too large"):
        read(page, f"{first}{'word ' * 900}\n{values}\n|v40| {{v40}}")


@pytest.mark.parametrize(
    ("page", "shown", "unseen", "noise"),
    [
        (
            "a.rst",
            ("@", "- *@*", ".. note:: @", "@\n" + "=" * 9, "term\n   @", "Run::\n\n   @"),
            (".. @", ".. todo::\n\n   @", ".. only:: latex\n\n   @"),
            ("`", "*", "|a|", "_", "[#]_", ".. ", "::", "+--+", "====", ":ref:`", ".. tab::", "- "),
        ),
        (
            PAGE,
            ("@", "* _@_", "NOTE: @", "== @", "term:: @", "----\n@\n----", "|===\n|@\n|==="),
            ("// @", "////\n@\n////", "ifdef::x[]\n@\nendif::[]", "[comment]\n--\n@\n--"),
            ("`", "*", "+", "|===", "2+|", "[", "]", "::", "<<", ">>", "====", "xref:", "{a}", "."),
        ),
    ],
)
def test_random_pages_keep_what_is_shown_and_nothing_else(page, shown, unseen, noise) -> None:
    chance = random.Random(14)
    for _ in range(40):
        forms = chance.choices(shown + unseen, k=8)
        source = "\n\n".join(form.replace("@", f"word{n}") for n, form in enumerate(forms))
        text = read(page, source).text
        assert [f"word{n}" in text for n in range(8)] == [form in shown for form in forms], source
        scraps = "".join(chance.choices((*noise, "a", " ", "\n", "\n\n"), k=40))
        assert read(page, f"Kept.\n\n{scraps}").text.startswith("Kept."), scraps


@pytest.mark.parametrize(
    ("page", "text"), [("a.rst", "*a " * 4000), ("a.rst", "a-" * 600), (PAGE, "*a " * 4000)]
)
def test_a_paragraph_that_would_be_slow_is_left_out(page: str, text: str) -> None:
    content = read(page, f"Kept.\n\n{text}")
    assert content.text == "Kept."
    assert "characters without a" in content.left_out[0][1]


def test_a_folder_is_read_with_its_includes_and_links(tmp_path) -> None:
    pages = {
        "a.rst": "A\n=\n\n:ref:`naming` |app|\n",
        PAGE: "= A\n\ninclude::partial$p.adoc[tag=yes]\n\nxref:admin:users.adoc[]",
    }
    for name, text in (FILES | pages).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    spec = SourceSpec(name="docs", location=str(tmp_path), base_url=SITE)
    found = {d.id: d for d in FolderSource(spec, Limits()).read({}) if isinstance(d, Document)}
    assert f"[Naming rules]({SITE}/guide/names.html#naming) Fern" in found["a.rst"].text
    assert f"Up to 5.\n\n[Users]({SITE}/admin/users.html)" in found[PAGE].text
    assert found[PAGE].url == f"{SITE}/a.html"
    assert "modules/ROOT/partials/p.adoc" not in found
