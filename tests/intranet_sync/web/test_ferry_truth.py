"""The Ferry page says no more than is true."""

from intranet_sync.library.models import Source
from intranet_sync.library.upkeep import curation
from intranet_sync.operations.status import portal_status
from intranet_sync.people.accounts.management import create_group
from tests.support.portal import texts


def test_a_wholly_refused_stick_is_refused_in_history_until_a_good_copy_comes(circle, person):
    exported, operator = circle.agent.ship("a"), person("li", "operator")
    whole = {file: file.read_bytes() for file in exported.path.glob("v0001.*")}
    for file in whole:
        file.write_bytes(b"ruined")
    circle.portal.take(exported)
    history = operator.get("/ferry/history/")
    assert texts(history, "//tbody//*[contains(@class, 'badge')]") == ["Refused"]
    assert "damaged beyond repair" in texts(history, "//tbody")[0]
    assert portal_status(circle.portal.home).ferry.latest_crossing is None

    for file, data in whole.items():
        file.write_bytes(data)
    circle.portal.take(exported)
    history = operator.get("/ferry/history/")
    assert texts(history, "//tbody//*[contains(@class, 'badge')]") == ["Imported"]
    assert "damaged" not in history.text


def test_quarantine_counts_the_files_of_a_limited_source_without_naming_them(person, rich):
    curation.limit_source(Source.objects.get(name="Finance"), [create_group("财务处")])
    page = person("a", "administrator").get("/ferry/quarantine/")
    assert "Nothing is in quarantine" not in page.text
    assert "run.exe" not in page.text
    assert "1 file waits" in page.text
    assert "Quarantine 1" in texts(page, "//nav[@class='tabs']/a")
