import pytest
from django.contrib.auth.models import User

from intranet_sync.audit.trail import entries
from intranet_sync.outbound.grades import default_grade, set_default_grade
from shared.errors import InputError


def test_a_default_grade_is_one_of_the_site_s_and_is_audited(portal_home):
    user = User.objects.create(username="li")
    set_default_grade(portal_home, user, "secret")
    with pytest.raises(InputError, match="no longer exists"):
        set_default_grade(portal_home, user, "cosmic")
    assert default_grade(user) == "secret"
    assert [(entry.action, entry.actor) for entry in entries()] == [("default-grade", "li")]
