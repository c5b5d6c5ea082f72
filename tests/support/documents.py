"""Small pictures and office files, made on the spot."""

import io
import zipfile

import docx
import openpyxl
import pikepdf
from PIL import Image, ImageDraw, ImageFont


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


def pptx_bytes(*slides):
    """The parts are numbered backwards, as after slides were moved."""
    schemas = "http://schemas.openxmlformats.org"
    spaces = (
        f'xmlns:p="{schemas}/presentationml/2006/main" xmlns:a="{schemas}/drawingml/2006/main" '
        f'xmlns:r="{schemas}/officeDocument/2006/relationships"'
    )

    def relations(role, targets):
        kind = f"{schemas}/officeDocument/2006/relationships/{role}"
        links = "".join(f'<Relationship Id="r{n}" Type="{kind}" Target="{to}"/>' for n, to in enumerate(targets))
        return f'<Relationships xmlns="{schemas}/package/2006/relationships">{links}</Relationships>'

    names = [f"slides/slide{len(slides) - n}.xml" for n in range(len(slides))]
    listed = "".join(f'<p:sldId id="{256 + n}" r:id="r{n}"/>' for n in range(len(slides)))
    main = "application/vnd.openxmlformats-officedocument.presentationml.presentation.main+xml"
    parts = {
        "[Content_Types].xml": f'<Types xmlns="{schemas}/package/2006/content-types">'
        f'<Override PartName="/ppt/presentation.xml" ContentType="{main}"/></Types>',
        "_rels/.rels": relations("officeDocument", ["ppt/presentation.xml"]),
        "ppt/presentation.xml": f"<p:presentation {spaces}><p:sldIdLst>{listed}</p:sldIdLst></p:presentation>",
        "ppt/_rels/presentation.xml.rels": relations("slide", names),
    }
    for name, text in zip(names, slides, strict=True):
        shape = f"<p:sp><p:txBody><a:p><a:r><a:t>{text}</a:t></a:r></a:p></p:txBody></p:sp>"
        parts[f"ppt/{name}"] = f"<p:sld {spaces}><p:cSld><p:spTree>{shape}</p:spTree></p:cSld></p:sld>"
    return zip_bytes(parts)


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


def scan_bytes(*lines, kind="PNG", size=(420, 320), top=20):
    """Printed lines as a picture. As a PDF, it is a page with no text."""
    font = ImageFont.truetype("NotoSansCJK-Regular.ttc", 24, index=2)
    picture, output = Image.new("RGB", size, "white"), io.BytesIO()
    ImageDraw.Draw(picture).multiline_text((15, top), "\n".join(lines), "black", font, spacing=16)
    picture.save(output, kind)
    return output.getvalue()


def ofd_bytes(*pages, parts=None):
    """One line of text on each page. `parts` are laid over it."""
    space = 'xmlns:ofd="http://www.ofdspec.org/2016"'
    listed = "".join(f'<ofd:Page ID="{n + 1}" BaseLoc="Pages/Page_{n}/Content.xml"/>' for n in range(len(pages)))
    contents = {
        f"Doc_0/Pages/Page_{n}/Content.xml": f'<ofd:Page {space}><ofd:Content><ofd:Layer ID="90">'
        f'<ofd:TextObject ID="91" Boundary="20 20 150 8" Size="4"><ofd:TextCode X="0" Y="4">{text}</ofd:TextCode>'
        "</ofd:TextObject></ofd:Layer></ofd:Content></ofd:Page>"
        for n, text in enumerate(pages)
    }
    root = f"<ofd:OFD {space}><ofd:DocBody><ofd:DocRoot>Doc_0/Document.xml</ofd:DocRoot></ofd:DocBody></ofd:OFD>"
    document = f"<ofd:Document {space}><ofd:Pages>{listed}</ofd:Pages></ofd:Document>"
    return zip_bytes({"OFD.xml": root, "Doc_0/Document.xml": document, **contents, **(parts or {})})
