"""Does to a page what a person would."""

from playwright.async_api import ElementHandle, Page

from extranet_agent.scripts.browsing.trail import Action
from extranet_agent.scripts.errors import WRITTEN_PASSWORD, StepFailed
from shared.messages import Message

_PRESS = ("pointerdown", "mousedown")
_RELEASE = ("pointerup", "mouseup")
_CLICK = (*_PRESS, *_RELEASE, "click")
_MOUSE_EVENTS = {
    "ONCLICK": _CLICK,
    "DOWNLOAD": _CLICK,
    "ONDBCLICK": (*_CLICK, *_CLICK, "dblclick"),
    "ONMOUSEDOWN": _PRESS,
    "ONMOUSEUP": _RELEASE,
    "ONMOUSEOVER": ("pointerover", "mouseover", "mouseenter"),
}
_FILL_MILLISECONDS = 10_000


async def act(page: Page, action: Action, value: str) -> None:
    """`value` is the action's, with its secrets. Raises StepFailed, or Playwright's Error."""
    element = await _element(page, *action.target) if action.target else None
    if element is None or action.kind == "SCROLL":
        await (element or page).evaluate("element => gapferry.scroll(element)")
    elif action.kind == "SELECT" or await element.evaluate("element => element.localName === 'option'"):
        if not await element.evaluate("(element, value) => gapferry.select(element, value)", value):
            raise StepFailed(
                Message(
                    f'The list has no choice "{action.value}". Check the value.',
                    f"列表中没有“{action.value}”这一选项。请检查 value。",
                )
            )
    elif action.kind in _MOUSE_EVENTS:
        await _use_mouse(page, element, action.kind)
    elif action.kind == "FILL":
        if value and not action.has_secrets and await element.evaluate("field => field.type === 'password'"):
            raise StepFailed(WRITTEN_PASSWORD)
        await element.fill(value, force=True, timeout=_FILL_MILLISECONDS)
    else:
        await element.focus()
        keys = page.keyboard
        await {"ONKEYDOWN": keys.down, "ONKEYUP": keys.up, "ONKEYPRESS": keys.press}[action.kind](value)


async def _element(page: Page, frame: int, number: int, signature: int) -> ElementHandle:
    for holder in page.frames[frame : frame + 1]:
        handle = await holder.evaluate_handle("([number, sign]) => gapferry.find(number, sign)", [number, signature])
        if element := handle.as_element():
            return element
    raise StepFailed(
        Message(
            "The page changed by itself, and the element is no longer there. Put a WAIT before the step that finds it.",
            "页面自行发生了变化，该元素已不存在。请在查找它的步骤之前加上 WAIT。",
        )
    )


async def _use_mouse(page: Page, element: ElementHandle, kind: str) -> None:
    """With the real mouse where it can reach. A hidden or covered element is sent the events directly."""
    point = await element.evaluate("element => gapferry.aim(element)")
    if point and kind == "ONMOUSEOVER":
        await page.mouse.move(*point)
    elif point and "click" in _MOUSE_EVENTS[kind]:
        await page.mouse.click(*point, click_count=_MOUSE_EVENTS[kind].count("click"))
    else:
        # A field tells of its change when it loses the focus, as it would to a real click.
        await element.evaluate("element => document.activeElement !== element && document.activeElement?.blur()")
        await element.evaluate("(element, types) => gapferry.fire(element, ...types)", list(_MOUSE_EVENTS[kind]))
