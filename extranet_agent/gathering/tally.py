"""What a run came to."""

from dataclasses import dataclass, field

from shared.messages import Message


@dataclass
class Tally:
    sources: int = 0
    leads: int = 0
    articles: int = 0
    """New ones, reprints included."""
    reprints: int = 0
    revised: int = 0
    withdrawn: int = 0
    failed: int = 0
    dropped: int = 0
    postponed: int = 0
    quarantined: int = 0
    problems: list[Message] = field(default_factory=list)
    """What needs the operator's attention."""
    hindrance: Message | None = None
    """What kept leads from being worked on at all, such as a virus scanner that is down."""
    stopped: bool = False

    def add_problem(self, problem: Message) -> None:
        if problem not in self.problems:
            self.problems.append(problem)

    def summary(self) -> Message:
        counts = (
            (self.reprints, Message("reprints among them", "其中转载")),
            (self.revised, Message("revised", "有修订")),
            (self.withdrawn, Message("withdrawn", "已撤下")),
            (self.failed, Message("could not be had", "未能获取")),
            (self.dropped, Message("not wanted", "不需要")),
            (self.postponed, Message("put off", "已推迟")),
            (self.quarantined, Message("quarantined files", "隔离的文件")),
        )
        more_en = "".join(f", {label.en}: {count}" for count, label in counts if count)
        more_zh = "".join(f"，{label.zh} {count}" for count, label in counts if count)
        return Message(
            f"Sources polled: {self.sources}, new leads: {self.leads}, new articles: {self.articles}{more_en}.",
            f"已轮询信息源 {self.sources}，新线索 {self.leads}，新文章 {self.articles}{more_zh}。",
        )
