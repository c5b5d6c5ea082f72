"""Plug-ins that play noughts and crosses. Copy this file and chooser.py into the agent home's plugins folder."""

import subprocess
import sys
from pathlib import Path

from gapferry.plugins import PageContext, PluginError

CHOOSER = Path(__file__).with_name("chooser.py")


def sign_in(page: PageContext) -> None:
    page.issue_event(page.extract("//input[@name='player']")[0], "FILL", value=page.param("Player"))
    page.issue_event(page.extract("//input[@name='password']")[0], "FILL", secret=page.param("Secret"))
    page.issue_event(page.extract("//button")[0])
    if not page.extract("//ul[@id='your-turn']"):
        raise PluginError("The site refused the password. Store the right one with `gapferry agent secret set`.")


def play(page: PageContext) -> None:
    squares = page.get_variable("Squares")
    board = "".join(square.text or "." for square in squares)
    # The board comes from the web, so it goes in on standard input, never on the command line.
    chosen = subprocess.run(
        [sys.executable, str(CHOOSER)], input=board, capture_output=True, text=True, timeout=60, check=True
    )
    move = int(chosen.stdout)
    page.issue_event(squares[move], "ONCLICK")
    page.set_variable("Move", str(move))
