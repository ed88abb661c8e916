"""Build small files in the supported corpus formats."""

import io
import zipfile
from xml.sax.saxutils import escape

PNG_BYTES = b"\x89PNG\r\n\x1a\n" + bytes(range(256))


def write_files(directory, files):
    """Write `files`, which maps relative paths to text or bytes. Return `directory`."""
    for name, content in files.items():
        path = directory / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return directory


def make_zip(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def make_xlsx(rows):
    """Return a workbook with one sheet."""
    namespace = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"

    def format_cell(value):
        if isinstance(value, str):
            return f'<c t="inlineStr"><is><t>{value}</t></is></c>'
        return f"<c><v>{value}</v></c>"

    def format_relationship(name, target):
        return f'<Relationships><Relationship Id="rId1" Type="{namespace}/{name}" Target="{target}"/></Relationships>'

    sheet_data = ""
    for row_number, row in enumerate(rows, 1):
        cells = "".join(map(format_cell, row))
        sheet_data += f'<row r="{row_number}">{cells}</row>'
    sheets = '<sheets><sheet name="Sheet1" sheetId="1" r:id="rId1"/></sheets>'
    return make_zip(
        {
            "_rels/.rels": format_relationship("officeDocument", "xl/workbook.xml"),
            "xl/workbook.xml": f'<workbook xmlns:r="{namespace}">{sheets}</workbook>',
            "xl/_rels/workbook.xml.rels": format_relationship("worksheet", "worksheets/sheet1.xml"),
            "xl/worksheets/sheet1.xml": f"<worksheet><sheetData>{sheet_data}</sheetData></worksheet>",
        }
    )


def make_bnc_xml(sentences):
    """Return a BNC document. Each sentence is a list of (text with its trailing space, headword, CLAWS5 tag)."""

    def format_token(text, lemma, tag):
        if tag == "PUN":
            return f'<c c5="PUN">{escape(text)}</c>'
        return f'<w c5="{tag}" hw="{lemma}" pos="X">{escape(text)}</w>'

    lines = []
    for index, tokens in enumerate(sentences):
        elements = "".join(format_token(*token) for token in tokens)
        lines.append(f'<s n="{index}">{elements}</s>')
    body = "\n".join(lines)
    header = "<teiHeader><title>Header words</title><s><w>skipped</w></s></teiHeader>"
    return f'<bncDoc xml:id="A00">{header}\n<wtext><p>{body}</p></wtext></bncDoc>\n'


def make_bccwj_tsv(samples, long_units=False):
    """Return a BCCWJ table. `samples` maps an id to sentences, each a list of (surface, lemma, part of speech)."""
    if long_units:
        column_count, boundary_column, token_columns = 23, 22, (16, 8, 11)
    else:
        column_count, boundary_column, token_columns = 25, 9, (22, 12, 16)
    lines = []
    for sample_id, sentences in samples.items():
        for tokens in sentences:
            for index, token in enumerate(tokens):
                row = [""] * column_count
                row[1] = sample_id
                row[boundary_column] = "I" if index else "B"
                for column, value in zip(token_columns, token, strict=True):
                    row[column] = value
                lines.append("\t".join(row))
    return "\n".join(lines) + "\n"


def make_conllu(*rows):
    """Return CoNLL-U text. Each row is a comment, an empty string, or 'id|form|lemma|upos' with an optional '|misc'."""

    def format_row(row):
        if "|" not in row:
            return row
        word_id, form, lemma, tag, *misc = row.split("|")
        return "\t".join([word_id, form, lemma, tag, *["_"] * 5, *(misc or ["_"])])

    return "\n".join(map(format_row, rows)) + "\n\n"
