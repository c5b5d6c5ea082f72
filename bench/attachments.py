"""The cost of reading attachments, beside the bare libraries.

    python -m bench.attachments --data FOLDER [--only text|ocr|memory] [--pages N]

FOLDER holds office files, PDFs and scans, and `truth.json` ({name: {"phrases": [...]}}).

text    CPU time of `DocumentReader.read`, both of its processes counted, against the library's own one call for the
        same files: anydoc's Markdown, calamine's rows, PDFium's page text, ofdkit's text.
ocr     CPU time for the first N scanned pages of each file (all by default), against RapidOCR as it comes, on one
        thread, given the same pages drawn at 200 dpi. Phrases are counted only when every page is read.
memory  The peak of both processes on a PDF of 200 real scanned pages, of which N are read (all by default). To save
        time, nine pages in ten are painted white but for a band of a line or two. Linux only.
"""

import argparse
import io
import json
import os
import re
import resource
import time
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path

import anydoc
import ofdkit
import pikepdf
import psutil
import pypdfium2
from PIL import Image
from python_calamine import CalamineWorkbook

from shared.disarm import filetypes
from shared.documents import readers
from shared.documents.confined import DocumentReader

TURNS, ROUNDS = 5, 20
LONG_SCAN_PAGES = 200
_WHOLE_EVERY, _BAND = 10, 0.04
File = tuple[str, bytes, str]


def _rows(data: bytes) -> object:
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
    return [workbook.get_sheet_by_name(name).to_python() for name in workbook.sheet_names]


def _page_texts(data: bytes) -> object:
    return [page.get_textpage().get_text_bounded() for page in pypdfium2.PdfDocument(data)]


BARE: dict[str, Callable[[bytes], object]] = {
    "prose": anydoc.to_markdown_bytes,
    "sheets": _rows,
    "pdf": _page_texts,
    "ofd": ofdkit.extract_text,
}


def cpu_seconds(work: Callable[[], object], rounds: int = 1) -> float:
    def used() -> float:
        return time.process_time() + sum(sum(child.cpu_times()[:2]) for child in psutil.Process().children())

    before = used()
    for _ in range(rounds):
        work()
    return (used() - before) / rounds


def scanned_pages(file: File) -> list[int]:
    return [number for number, page in enumerate(readers.read(*file[1:]).pages) if page.scanned]


def text(files: list[File]) -> None:
    groups = defaultdict(list)
    for _, data, media_type in files:
        if (kind := readers.READERS[media_type].rpartition(".")[2]) in BARE:
            groups[kind].append((data, media_type))
    totals = [0.0, 0.0]
    with DocumentReader(processes=1) as reader:

        def ours(kind: str) -> object:
            return [reader.read(*file) for file in groups[kind]]

        def bare(kind: str) -> object:
            return [BARE[kind](data) for data, _ in groups[kind]]

        def unconfined(kind: str) -> object:
            return [readers.read(*file) for file in groups[kind]]

        for kind, group in groups.items():
            ours(kind), bare(kind)
            # In turns, so that other work on the machine weighs on all three alike.
            turns = [
                [cpu_seconds(partial(work, kind), ROUNDS) for work in (ours, unconfined, bare)] for _ in range(TURNS)
            ]
            mine, alone, theirs = (sum(seconds) / TURNS for seconds in zip(*turns, strict=True))
            totals = [totals[0] + mine, totals[1] + theirs]
            ratios = f"{mine / theirs:.2f}x; the reader alone {alone / theirs:.2f}x"
            print(f"{kind}, {len(group)} files: {mine * 1000:.1f} ms, bare {theirs * 1000:.1f} ms: {ratios}")
    print(f"all text: {totals[0] / totals[1]:.2f}x")


def ocr(files: list[File], phrases: dict[str, list[str]], most_pages: int | None) -> None:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import cv2
    from rapidocr import RapidOCR

    cv2.setNumThreads(0)
    engine = RapidOCR(params={"EngineConfig.onnxruntime.intra_op_num_threads": 1, "Global.log_level": "critical"})
    read: dict[str, dict[str, str]] = {"ours": defaultdict(str), "bare": defaultdict(str)}
    seconds, pages = dict.fromkeys(read, 0.0), 0
    with DocumentReader(processes=1) as reader:

        def ours(file: File, number: int) -> None:
            read["ours"][file[0]] += reader.read_scanned(file[1], file[2], number) or ""

        def bare(file: File, number: int) -> None:
            page = pypdfium2.PdfDocument(file[1])[number] if file[2] == filetypes.PDF else None
            picture = page.render(scale=200 / 72).to_pil() if page else Image.open(io.BytesIO(file[1]))
            read["bare"][file[0]] += "".join(getattr(engine(picture), "txts", None) or ())

        scans = [file for file in files if 2 * len(scanned_pages(file)) > len(readers.read(*file[1:]).pages)]
        # The first page loads the models.
        for work in (ours, bare):
            work(("", *scans[0][1:]), 0)
        for file in scans:
            for number in scanned_pages(file)[:most_pages]:
                pages += 1
                for name, work in (("ours", ours), ("bare", bare)):
                    seconds[name] += cpu_seconds(partial(work, file, number))
    for name, texts in read.items():
        found = [phrase in "".join(texts[file].split()) for file, _, _ in scans for phrase in phrases[file]]
        counted = "" if most_pages else f", {sum(found)} of {len(found)} phrases"
        print(f"{name}: {seconds[name] / pages:.2f} s a page over {pages} pages{counted}")
    print(f"OCR: {seconds['ours'] / seconds['bare']:.2f}x")


def _leave_a_band(page: pikepdf.Page, share_below: float) -> None:
    """The scan underneath is still decoded in full."""
    box = pikepdf.Rectangle(page.mediabox)
    below, above = box.height * share_below, box.height * (share_below + _BAND)
    page.contents_add(b"q\n", prepend=True)
    page.contents_add(f"\nQ 1 g 0 0 {box.width} {below} re 0 {above} {box.width} {box.height} re f".encode())


def memory(files: list[File], most_pages: int | None) -> None:
    scans = [file[1] for file in files if file[2] == filetypes.PDF and scanned_pages(file)[:1] == [0]]
    output = io.BytesIO()
    sources: list[pikepdf.Pdf] = []
    with pikepdf.new() as long:
        while len(long.pages) < LONG_SCAN_PAGES:
            # Opened afresh, or the copies would share one picture.
            sources.append(pikepdf.open(io.BytesIO(scans[len(sources) % len(scans)])))
            long.pages.extend(sources[-1].pages[: LONG_SCAN_PAGES - len(long.pages)])
        for number, page in enumerate(long.pages):
            if number % _WHOLE_EVERY:
                _leave_a_band(page, 0.3 + 0.4 * number / LONG_SCAN_PAGES)
        long.save(output)
    data = output.getvalue()
    with DocumentReader(processes=1) as reader:
        pages = reader.read(data, filetypes.PDF).pages[:most_pages]
        read = sum(reader.read_scanned(data, filetypes.PDF, number) is not None for number in range(len(pages)))
        [child] = psutil.Process().children()
        [peak] = re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{child.pid}/status").read_text())
    own = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    print(f"{read} pages read of a {len(data) >> 20} MB scan: reader {int(peak) >> 10} MB, this process {own >> 10} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--only", choices=("text", "ocr", "memory"))
    parser.add_argument("--pages", type=int)
    arguments = parser.parse_args()
    truth = json.loads((arguments.data / "truth.json").read_text(encoding="utf-8"))
    contents = {name: (arguments.data / name).read_bytes() for name in truth}
    files = [(name, data, readers.identify(data)) for name, data in contents.items()]
    if arguments.only in (None, "text"):
        text(files)
    if arguments.only in (None, "memory"):
        memory(files, arguments.pages)
    if arguments.only in (None, "ocr"):
        ocr(files, {name: file["phrases"] for name, file in truth.items()}, arguments.pages)


if __name__ == "__main__":
    main()
