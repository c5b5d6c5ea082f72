"""The model that needs no configuration: it weighs the clues that a page is a detail page."""

from extranet_agent.extraction.filters.clues import Clue
from extranet_agent.extraction.filters.model import Verdict, because
from extranet_agent.extraction.filters.page import Page
from extranet_agent.extraction.filters.rules import Declaration
from shared.messages import Message


class Detail(Declaration):
    cost = 2.0

    at_least: float = 0.5

    def judge(self, page: Page) -> Verdict:
        clues = sorted(page.clues, key=lambda clue: -abs(clue.weight))
        score = sum(clue.weight for clue in clues)
        pro, contra = (_listed([clue for clue in clues if clue.weight * sign > 0]) for sign in (1, -1))
        return because(
            score >= self.at_least,
            Message(
                f"Detail page score: {score:g} ({self.at_least:g} needed). For: {pro.en}. Against: {contra.en}.",
                f"详情页得分 {score:g}（需 {self.at_least:g}）。支持：{pro.zh}。反对：{contra.zh}。",
            ),
        )


def _listed(clues: list[Clue]) -> Message:
    if not clues:
        return Message("nothing", "无")
    return Message(", ".join(clue.text.en for clue in clues), "；".join(clue.text.zh for clue in clues))
