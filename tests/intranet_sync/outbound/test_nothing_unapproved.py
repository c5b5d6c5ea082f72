"""Random people submit, edit, grade and approve, and each bundle is decrypted and compared with a plain model."""

import random
from dataclasses import dataclass, field

import pytest

from intranet_sync.outbound.models import Submission
from intranet_sync.people.accounts import management
from intranet_sync.people.accounts.roles import Role
from tests.support.outbound import Person

pytestmark = pytest.mark.slow

GRADES = ["public", "internal", "secret"]
NAMES = ["ownerone", "ownertwo", "checkerone", "checkertwo"]


@dataclass
class Paper:
    """What the rules need to know of a submission. Each text is a word that occurs nowhere else."""

    link: str
    owner: str
    text: str
    grade: str
    authorised: bool
    file: str = ""
    approver: str = ""
    state: str = "active"
    hashes: list = field(default_factory=list)


class Office:
    def __init__(self, circle, seed):
        self.circle, self.random = circle, random.Random(seed)
        self.people = {name: Person(circle.portal.home, name) for name in NAMES}
        self.approvers, self.sensitive, self.ceiling = set(), set(), "public"
        self.papers, self.words, self.left = [], set(), set()
        for name in NAMES[1:]:
            self.toggle_role(name)

    def word(self):
        word = "".join(self.random.choices("bcdfghjklmnpqrstvwxz", k=14))
        self.words.add(word)
        return word

    def choices(self):
        return self.random.choice(["public"] * 5 + GRADES + [""]), self.random.random() < 0.85

    def submit(self):
        owner, text, (grade, authorised) = self.random.choice(NAMES), self.word(), self.choices()
        person, file = self.people[owner], ""
        fields = {"grade": grade, "authorised": "on" if authorised else None}
        if self.random.random() < 0.5:
            link = person.subscribe(all_terms=text, search="on", name=self.word(), **fields)
        else:
            file = self.word() if self.random.random() < 0.25 else ""
            link = person.release(text, {"a.txt": file.encode()} if file else {}, title="Note", **fields)
        self.papers.append(Paper(link, owner, text, grade, authorised, file))
        self.note_hash(self.papers[-1])

    def note_hash(self, paper):
        row = Submission.objects.get(token=paper.link.split("/")[2])
        paper.hashes.append((row.content_hash, paper.grade, paper.text))

    def edit(self):
        paper = self.random.choice(self.papers)
        text, (grade, authorised) = self.random.choice([paper.text, self.word()]), self.choices()
        box = "note" if "releases" in paper.link else "all_terms"
        fields = {box: text, "grade": grade, "authorised": "on" if authorised else None}
        if self.people[paper.owner].fill(f"{paper.link}edit/", **fields).redirect_chain:
            if (text, grade, authorised) != (paper.text, paper.grade, paper.authorised):
                paper.approver = ""
            paper.text, paper.grade, paper.authorised = text, grade, authorised
            self.note_hash(paper)

    def approve(self):
        """By anyone, and sometimes from a page that is out of date."""
        paper, name = self.random.choice(self.papers[-4:]), self.random.choice(NAMES)
        seen_hash, seen_grade, seen_text = self.random.choice([paper.hashes[-1]] * 3 + paper.hashes)
        self.decide(paper, name, decision="approve", hash=seen_hash, grade=seen_grade)
        is_current = (seen_text, seen_grade) == (paper.text, paper.grade)
        if is_current and name in self.approvers - {paper.owner} and paper.approver not in self.approvers:
            paper.approver = name

    def reject(self):
        paper, name = self.random.choice(self.papers), self.random.choice(NAMES)
        if self.decide(paper, name, decision="reject", reason=self.word()).redirect_chain == [("/approvals/", 302)]:
            paper.approver = ""

    def decide(self, paper, name, **fields):
        return self.people[name].post(f"/approvals/{paper.link.split('/')[2]}/", **fields)

    def change_state(self):
        paper = self.random.choice(self.papers)
        state = "ended" if "releases" in paper.link else self.random.choice(["active", "paused", "ended"])
        self.people[paper.owner].post(f"{paper.link}state/", state=state)
        paper.state = "ended" if paper.state == "ended" else state

    def toggle_role(self, name=None):
        self.approvers ^= {name := name or self.random.choice(NAMES)}
        management.change_account(self.people[name].user, roles=[Role.APPROVER] * (name in self.approvers))

    def change_rules(self):
        paper = self.random.choice(self.papers)
        self.ceiling = self.random.choice(GRADES[:2])
        self.sensitive = {paper.file or paper.text}
        rules = {"ceiling": self.ceiling, "sensitive_terms": list(self.sensitive)}
        self.circle.portal.home.write_settings("outbound", rules)

    def may_leave(self, paper):
        return (
            paper.state == "active"
            and paper.authorised
            and paper.approver in self.approvers
            and paper.grade in GRADES[: GRADES.index(self.ceiling) + 1]
            and not self.sensitive & {paper.text, paper.file}
        )

    def export(self):
        exported = self.circle.portal.export(kind=self.random.choice([None, "full"]))
        plain = self.circle.plain(exported.path)
        found = {word for word in self.words | set(NAMES) if word.encode() in plain}
        assert found <= {word for paper in self.papers if self.may_leave(paper) for word in (paper.text, paper.file)}
        self.left |= found


@pytest.mark.parametrize("seed", range(4))
def test_no_byte_of_anything_unapproved_is_in_any_bundle(circle, seed):
    office = Office(circle, seed)
    weights = {
        office.submit: 4,
        office.approve: 9,
        office.edit: 4,
        office.export: 4,
        office.reject: 1,
        office.change_state: 1,
        office.toggle_role: 1,
        office.change_rules: 1,
    }
    for step in (office.submit, *office.random.choices(list(weights), weights.values(), k=90), office.export):
        step()
    assert office.left
    assert office.left < office.words
