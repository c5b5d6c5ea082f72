"""Small pictures and office files, made on the spot."""

import io
import zipfile

import docx
import openpyxl
import pikepdf
from PIL import Image


def picture_bytes(kind="PNG", size=(400, 300), mode="RGB", **options):
    output = io.BytesIO()
    Image.effect_mandelbrot(size, (-2, -1, 1, 1), 30).convert(mode).save(output, kind, **options)
    return output.getvalue()


def pdf_bytes(text="Quarterly report", change=None, **options):
    """`change(document)` may add to it before it is saved."""
    with pikepdf.new() as document:
        page = document.add_blank_page()
        font = pikepdf.Dictionary(Type=pikepdf.Name.Font, Subtype=pikepdf.Name.Type1, BaseFont=pikepdf.Name.Helvetica)
        page.Resources = pikepdf.Dictionary(Font=pikepdf.Dictionary(F1=font))
        page.Contents = document.make_stream(f"BT /F1 12 Tf 72 700 Td ({text}) Tj ET".encode())
        if change:
            change(document)
        output = io.BytesIO()
        document.save(output, **options)
    return output.getvalue()


def docx_bytes(*paragraphs):
    document, output = docx.Document(), io.BytesIO()
    for paragraph in paragraphs:
        document.add_paragraph(paragraph)
    document.save(output)
    return output.getvalue()


def xlsx_bytes(*rows):
    workbook, output = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        workbook.active.append(row)
    workbook.save(output)
    return output.getvalue()


def zip_bytes(parts, base=None):
    """A zip of `parts`, laid over those of `base`."""
    if base:
        with zipfile.ZipFile(io.BytesIO(base)) as package:
            parts = {**{name: package.read(name) for name in package.namelist()}, **parts}
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED) as package:
        for name, content in parts.items():
            package.writestr(name, content)
    return output.getvalue()
