"""The logic of fusion. Only recall obeys rules: `and` and `or` can each move precision either way."""

from dataclasses import dataclass, field

from hypothesis import given
from hypothesis import strategies as st

from extranet_agent.extraction.filters.evaluation import Trial, recommend
from extranet_agent.extraction.filters.fusion import Filter
from extranet_agent.extraction.filters.model import because
from extranet_agent.extraction.filters.page import Page
from shared.messages import Message


@dataclass
class Letter:
    """Holds for a page whose text has its letter."""

    letter: str
    cost: float
    asked: list = field(default_factory=list)

    def judge(self, page):
        self.asked.append(self.letter)
        return because(self.letter in page.text, Message(f"Saw {self.letter}.", "。"))


def models(asked=None):
    return {
        name: Letter(name, cost, [] if asked is None else asked)
        for name, cost in zip("abcd", (3, 1, 4, 2), strict=True)
    }


def page(letters):
    return Page.from_bytes(f"<p>{letters}".encode())


expressions = st.recursive(
    st.sampled_from("abcd"),
    lambda inner: st.one_of(
        st.builds("not {}".format, inner),
        st.builds("({})".format, inner),
        st.builds("{} {} {}".format, inner, st.sampled_from(["and", "or"]), inner),
    ),
    max_leaves=8,
)
letters = st.text("abcd", max_size=4)
corpora = st.lists(st.tuples(letters, st.booleans()), min_size=1, max_size=12)


def recall(keep, corpus):
    fused = Filter(models(), keep)
    targets = [text for text, is_target in corpus if is_target]
    return sum(fused.judge(page(text)).holds for text in targets) / max(1, len(targets))


@given(expressions, expressions, corpora)
def test_and_never_raises_recall(one, other, corpus):
    assert recall(f"({one}) and ({other})", corpus) <= min(recall(one, corpus), recall(other, corpus))


@given(expressions, expressions, corpora)
def test_or_never_lowers_recall(one, other, corpus):
    assert recall(f"({one}) or ({other})", corpus) >= max(recall(one, corpus), recall(other, corpus))


@given(expressions, letters)
def test_any_nesting_means_what_it_does_in_python_and_asks_no_model_twice(keep, text):
    asked = []
    fused = Filter(models(asked), keep)
    verdict = fused.judge(page(text))
    assert verdict.holds == eval(keep, {name: name in text for name in "abcd"})
    assert len(asked) == len(set(asked)) and verdict.reasons
    assert Filter(models(), str(fused.fusion)).fusion == fused.fusion


@given(expressions, corpora)
def test_an_evaluation_scores_a_fusion_as_the_filter_would_apply_it(keep, corpus):
    fused = Filter(models(), keep)
    score = Trial(fused, [(page(text), is_target) for text, is_target in corpus]).score(fused.fusion)
    kept = [is_target for text, is_target in corpus if fused.judge(page(text)).holds]
    assert (score.precision, score.recall) == (sum(kept) / max(1, len(kept)), recall(keep, corpus))


def test_cheap_models_go_first_and_the_reason_is_the_one_that_decided():
    asked = []
    verdict = Filter(models(asked), "c and a and (d and b)").judge(page("bc"))
    assert asked == ["b", "d"] and verdict.reason.en == "[d] Saw d."


def test_a_fusion_of_three_with_a_negation_is_found_when_nothing_simpler_will_do():
    texts = ["", "a", "b", "c", "ab", "ac", "bc", "abc"] * 3
    trial = Trial(Filter(models()), [(page(text), text in ("a", "b", "ab")) for text in texts])
    best = recommend([*trial.singles(), *trial.fusions()], 0.9)
    assert str(best.fusion) == "(b or a) and not c" and best.f1 == 1
