"""Adds to each term what else stands for it: its aliases, its other spellings and the forms of a document number."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from intranet_sync.library.index.conditions import Condition, singles, some
from intranet_sync.library.index.tokens import IN_NUMBER, MENTIONED, phrase_tokens
from intranet_sync.library.index.version import as_indexed_before
from intranet_sync.library.reading.search.query import Group, Query, Synonyms, Term
from shared.notices.numbers import number_key
from shared.text.variants import other_spellings

_LONGEST_NAME_TERMS = 12


def _anything(condition: Condition) -> bool:
    return True


@dataclass(frozen=True)
class Vocabulary:
    synonyms: Synonyms
    is_used: Callable[[Condition], bool] = _anything
    """Whether any article might hold this. A spelling that none does would only slow the search."""
    is_seen: Callable[[Condition], bool] = _anything
    """Whether one that this reader may see does."""
    is_index_old: bool = False

    def widened(self, query: Query) -> Query:
        query = self._unless_numbers(query)
        groups = self._with_long_names(query.groups)
        return replace(query, groups=tuple(map(self._widened, groups)), excluded=self._widened(query.excluded))

    def _is_number(self, term: Term) -> bool:
        """Where only spaces suggest a number, the library says whether there is such a series."""
        if not (number := term.number):
            return False
        return (
            number.is_sure
            or term.fact == "number"
            or self.is_seen(some(singles([IN_NUMBER + number_key(number.series), MENTIONED + number.key])))
        )

    def _words(self, term: Term) -> list[Term]:
        """A term that only looked like a number is the words that were typed."""
        if not term.may_divide or not term.number or self._is_number(term):
            return [term]
        first, *others = term.text.split()
        return [replace(term, text=first), *(word for word in map(Term, others) if word.tokens)]

    def _unless_numbers(self, query: Query) -> Query:
        groups: list[Group] = []
        for group in query.groups:
            groups.append(())
            for first, *others in map(self._words, group):
                groups[-1] += (first,)
                groups += [(word,) for word in others]
        excluded = list(map(self._words, query.excluded))
        groups += [(word,) for _, *others in excluded for word in others]
        return replace(query, groups=tuple(groups), excluded=tuple(words[0] for words in excluded))

    def _with_long_names(self, groups: Sequence[Group]) -> list[Group]:
        """Federal Reserve is typed as two terms. Either of them is satisfied by 美联储; beside an OR they are one."""
        rest, done = list(groups), []
        while rest:
            run = [rest[0][-1]]
            for group in rest[1:_LONGEST_NAME_TERMS]:
                run.append(group[0])
                if len(group) > 1:
                    break
            count, name = self._longest_name(run)
            taken, rest = rest[:count], rest[count:]
            if count == 1:
                done += taken
            elif all(len(group) == 1 for group in taken):
                done += [(term, *self._aliases(replace(term, text=name.text))) for (term,) in taken]
            else:
                rest.insert(0, (*taken[0][:-1], name, *taken[-1][1:]))
        return done

    def _longest_name(self, run: Sequence[Term]) -> tuple[int, Term]:
        """How many of these terms, from the first, make up a name; and that name."""
        for count in range(min(len(run), _LONGEST_NAME_TERMS), 1, -1):
            name = replace(run[0], text=" ".join(term.text for term in run[:count]))
            if not any(term.quoted or term.alias_of for term in run[:count]) and self._aliases(name):
                return count, name
        return 1, run[0]

    def _aliases(self, term: Term) -> list[Term]:
        """Quotation marks ask for those very words, so a quoted term has none."""
        if term.quoted or term.alias_of or term.fact == "number":
            return []
        spellings = (term.tokens, *map(phrase_tokens, other_spellings(term.folded, term.text)))
        names = (name for tokens in spellings for name in self.synonyms.get(tokens, ()))
        others = (replace(term, text=name, alias_of=term.text) for name in names)
        return [other for other in others if other.tokens not in spellings]

    def _widened(self, terms: Group) -> Group:
        # A subscription's box of alternatives divides a name too.
        names = (name for at in range(len(terms) - 1) if (name := self._longest_name(terms[at:])[1]) is not terms[at])
        named = (*terms, *(alias for term in (*terms, *names) for alias in self._aliases(term)))
        distinct: dict[Condition, Term] = {}
        for form in (form for term in named for form in self._forms(term)):
            distinct.setdefault(form.phrase(), form)
        return tuple(distinct.values())

    def _forms(self, term: Term) -> Iterator[Term]:
        number = term.number if self._is_number(term) else None
        if number and number.series and not term.title_only:
            yield from (replace(term, fact="number", spelling=key) for key in number.own_keys())
            if term.fact:
                return
            yield replace(term, fact="mention", spelling=number.key)
            if not (number.is_open_ended or self.is_index_old):
                return
        yield term
        spellings = number.spellings() if number else other_spellings(term.folded, term.text)
        others = [*spellings, *([as_indexed_before(term.text)] if self.is_index_old else [])]
        forms = (replace(term, spelling=spelling) for spelling in others if spelling != term.folded)
        yield from (form for form in forms if form.tokens and self.is_used(form.phrase()))
