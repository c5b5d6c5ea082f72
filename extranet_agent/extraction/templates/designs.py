"""Sorts a site's detail pages by design, learning a template for each, and notices when a new design appears."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from lxml.html import HtmlElement

from extranet_agent.extraction.templates.fields import MIN_FIT, Measure, learn_template, read_fields, spread
from extranet_agent.extraction.templates.model import Column, Fields, Template
from extranet_agent.extraction.templates.outlines import largest_family

EXAMPLES = 10
"""A template is refined as pages come, until it has been learned from this many."""
MIN_PAGES = 3
"""Fewer pages of an unknown design may be oddities, so they found no template."""
MAX_DESIGNS = 8
_GOOD_FIT = 0.8

Page = TypeVar("Page", bound=Hashable)


@dataclass(eq=False)
class Design(Generic[Page]):
    template: Template
    examples: list[Page] = field(default_factory=list)
    version: int | None = None
    """None until it is stored."""
    changed: bool = False


@dataclass(frozen=True)
class Sorted(Generic[Page]):
    page: Page
    design: Design[Page] | None
    fields: Fields
    columns: tuple[Column, ...]


class Site(Generic[Page]):
    """Pages are handles that `load` opens, so that only a few are in memory at once. `designs` is newest first."""

    def __init__(
        self, designs: list[Design[Page]], load: Callable[[Page], HtmlElement], measure: Measure | None = None
    ) -> None:
        self.designs = designs
        self._load = load
        self._measure = measure

    def read(self, new: Sequence[Page], misfits: Sequence[Page] = ()) -> list[Sorted[Page]]:
        """Every new page's fields, and again those of earlier pages whose template has just been founded or refined."""
        done = {page: found for page in new if (found := self._best(page, self.designs[:MAX_DESIGNS]))}
        for design in self.designs:
            fresh = [page for page, found in done.items() if found.design is design]
            if fresh and design.template.pages < min(EXAMPLES, len(design.examples) + len(fresh)):
                design.template, design.changed = self._template([*design.examples, *fresh]), True
                done |= {page: self._read(page, design) for page in (*design.examples, *fresh)}
        left = [*misfits, *(page for page in new if page not in done)]
        if any(page not in done for page in new):
            for found in self._found_designs(left):
                done[found.page] = found
        # A page with no fellows still has its labelled values.
        alone = [page for page in new if page not in done]
        return [*done.values(), *map(self._by_itself, alone)]

    def _found_designs(self, left: list[Page]) -> Iterator[Sorted[Page]]:
        for _ in range(MAX_DESIGNS):
            sample = spread(left, 3 * EXAMPLES)
            family = [sample[index] for index in largest_family(map(self._load, sample))]
            if len(family) < MIN_PAGES:
                return
            design = Design[Page](self._template(family), changed=True)
            taken = {page: found for page in left if (found := self._best(page, [design]))}
            taken |= {page: self._read(page, design) for page in family if page not in taken}
            self.designs.insert(0, design)
            yield from taken.values()
            left = [page for page in left if page not in taken]

    def _template(self, pages: list[Page]) -> Template:
        return learn_template([self._load(page) for page in spread(pages, EXAMPLES)], self._measure)

    def _read(self, page: Page, design: Design[Page]) -> Sorted[Page]:
        return Sorted(page, design, read_fields(design.template, self._load(page)).fields, design.template.columns)

    def _best(self, page: Page, designs: list[Design[Page]]) -> Sorted[Page] | None:
        if not designs:
            return None
        root, best, best_fit = self._load(page), None, 0.0
        for design in designs:
            reading = read_fields(design.template, root)
            if reading.fit > best_fit:
                best, best_fit = Sorted(page, design, reading.fields, design.template.columns), reading.fit
            if best_fit >= _GOOD_FIT:
                break
        return best if best_fit >= MIN_FIT else None

    def _by_itself(self, page: Page) -> Sorted[Page]:
        root = self._load(page)
        template = learn_template([root])
        labelled = tuple(column for column in template.columns if column.labelled)
        return Sorted(page, None, read_fields(template, root).fields, labelled)
