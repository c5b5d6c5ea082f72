"""A page names the button for a command, on whichever side it is."""

import pytest
from django.utils import translation

from shared.web.buttons import naming_buttons

GAP = "outside, run `gapferry agent export --since 7`"


@pytest.mark.parametrize(
    ("text", "here", "shown"),
    [
        (GAP, "portal", "outside, use “A stick was lost › Send again” with the number 7"),
        (GAP, "agent", 'outside, use <a href="/#resend">“A stick was lost › Send again”</a> with the number 7'),
        ("Run `gapferry portal epoch adopt 1a2b`.", "portal", 'Use <a href="/ferry/pairing/">“Adopt”</a>.'),
        ("Run `doctor`.", "agent", 'Use <a href="/care/">“Check now”</a>.'),
        ("Run `doctor` <b>.", "portal", "Run <code>doctor</code> &lt;b&gt;."),
        ("Run `gapferry agent key rotate age`.", "agent", "Run <code>gapferry agent key rotate age</code>."),
    ],
)
def test_a_command_becomes_its_button_where_there_is_one(text, here, shown):
    with translation.override("en"):
        assert naming_buttons(text, here) == shown
