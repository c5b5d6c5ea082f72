from intranet_sync.operations.status import portal_status


def test_the_status_counts_what_has_crossed(circle):
    assert portal_status(circle.portal.home).ferry.latest_crossing is None
    circle.agent.gather("a", "b")
    circle.back()
    status = portal_status(circle.portal.home)
    assert (status.articles, status.ferry.gaps, status.ferry.one_way) == (2, [], False)
    assert status.ferry.latest_crossing == status.ferry.agents[0].latest.sent_at
