import io

import docx
import pytest
from docx.enum.style import WD_STYLE_TYPE
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from tests.ingestion.formats.test_documents import read


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def content(*paragraphs, document=None):
    document = document or docx.Document()
    for xml in paragraphs:
        document.element.body.insert(-1, parse_xml(f"<w:p {nsdecls('w', 'm')}>{xml}</w:p>"))
    document.save(saved := io.BytesIO())
    return read(".docx", saved.getvalue())


@pytest.mark.parametrize(
    ("xml", "text"),
    [
        (run("2", '<w:vertAlign w:val="superscript"/>'), "$3²"),
        (run("2", '<w:vertAlign w:val="subscript"/>'), "$3₂"),
        (run("2", '<w:position w:val="8"/>'), "$3²"),
        (run(" ") + run("$5", "<w:dstrike/>"), "$3 ~~$5~~"),
        (run("2", '<w:strike w:val="0"/><w:vanish w:val="false"/>'), "$32"),
        (f"<w:del>{run('9')}</w:del><w:ins>{run('0')}</w:ins>", "$30"),
        (f"<w:moveFrom>{run('9')}</w:moveFrom>", "$3"),
        (f'<w:fldSimple w:instr="DOCPROPERTY fee">{run("0")}</w:fldSimple>', "$30"),
        (run(" üû\uf0fe", '<w:rFonts w:ascii="Wingdings"/>'), "$3 ✓✗☑"),
        (run(" ü", '<w:rFonts w:ascii="Arial"/>'), "$3 ü"),
        ('<w:r><w:sym w:font="Wingdings" w:char="F0FB"/></w:r>', "$3✗"),
    ],
)
def test_a_run_reads_as_it_shows(xml, text):
    assert content(run("$3") + xml).text == text


def test_hidden_text_is_withheld_also_where_a_style_hides_it_and_comments_are_never_read():
    document = docx.Document()
    document.styles.add_style("Aside", WD_STYLE_TYPE.PARAGRAPH).font.hidden = True
    document.styles.add_style("Remark", WD_STYLE_TYPE.PARAGRAPH).base_style = document.styles[
        "Aside"
    ]
    document.add_comment(document.add_paragraph("Open daily.").runs, "Is it?")
    document.add_paragraph("The code is 12.", "Remark")
    found = content("<m:oMath/>", document=document)
    assert (found.text, found.withheld) == ("Open daily.", "Open daily.\n\nThe code is 12.")
    assert [part for part, _ in found.left_out] == ["hidden text", "equations"]


def test_a_heading_is_known_by_a_local_name_its_base_or_its_outline_level():
    document = docx.Document()
    document.styles.add_style("제목 2", WD_STYLE_TYPE.PARAGRAPH)
    document.styles.add_style("Ours", WD_STYLE_TYPE.PARAGRAPH).base_style = document.styles[
        "Heading 3"
    ]
    document.add_paragraph("환불", "제목 2")
    document.add_paragraph("Fees", "Ours")
    text = content('<w:pPr><w:outlineLvl w:val="3"/></w:pPr>' + run("Tax"), document=document).text
    assert text == "## 환불 {#}\n\n### Fees {#}\n\n#### Tax {#}"


def test_a_footnote_stays_with_its_paragraph():
    document = docx.Document()
    note = f'<w:footnote w:id="7"><w:p>{run("Not on Sundays.")}</w:p></w:footnote>'
    xml = f"<w:footnotes {nsdecls('w')}>{note}</w:footnotes>".encode()
    part = Part(
        PackURI("/word/footnotes.xml"), CONTENT_TYPE.WML_FOOTNOTES, xml, document.part.package
    )
    document.part.relate_to(part, RELATIONSHIP_TYPE.FOOTNOTES)
    mark = '<w:rPr><w:vertAlign w:val="superscript"/></w:rPr><w:footnoteReference w:id="7"/>'
    cited = run("Entry is $4") + f"<w:r>{mark}</w:r>" + run(" a day.")
    text = content(cited, run("Dogs are welcome."), document=document).text
    assert text == "Entry is $4¹ a day. (¹ Not on Sundays.)\n\nDogs are welcome."
