"""A preview says what the import will do."""

from tests.support.ferry import said, states


def destroy(exported, number):
    for file in exported.path.glob(f"v{number:04}.*"):
        file.write_bytes(b"ruined")


def test_a_stick_whose_only_volume_is_destroyed_previews_as_refused(agent, portal):
    exported = agent.ship("a")
    destroy(exported, 1)
    report = portal.take(exported, dry_run=True)
    assert (states(report), report.status) == (["refused"], "refused")
    assert "damaged beyond repair" in said(report)
    assert portal.standing().latest is None


def test_a_stick_with_one_volume_destroyed_previews_as_a_part(portal, three_volumes):
    destroy(three_volumes, 2)
    report = portal.take(three_volumes, dry_run=True)
    assert "would be partly imported" in report.outcomes[0].headline.en
    assert report.status == "attention"
    assert "missing 2 (export 1)" in said(report)


def test_the_stick_after_a_lost_one_previews_with_the_gap(agent, portal, other_stick):
    agent.gather("a")
    lost = agent.export(other_stick)
    later = agent.ship("b")
    preview = portal.take(later, dry_run=True)
    assert (preview.status, portal.standing().gaps) == ("attention", ())
    [foreseen], [true] = preview.warnings, portal.take(later).warnings
    assert foreseen.en == "After this import: " + true.en
    assert portal.take(lost, dry_run=True).status == "done"


def test_bundles_that_fill_each_other_s_gaps_preview_without_one(agent, portal, stick):
    agent.ship("a")
    agent.ship("b")
    report = portal.take(stick, dry_run=True)
    assert (states(report), report.status) == (["previewed", "previewed"], "done")
