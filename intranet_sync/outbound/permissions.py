"""Who may see a submission, and who may stop it."""

from django.contrib.auth.models import User

from intranet_sync.outbound.models import ENDED, Submission
from intranet_sync.people.accounts.roles import Role, has_role


def manages(user: User, submission: Submission) -> bool:
    return submission.owner_id == user.pk or (submission.by_command and has_role(user, Role.ADMINISTRATOR))


def may_see(user: User, submission: Submission) -> bool:
    """Approvers see only what was put forward and passed the check, and operators only what is approved."""
    is_offered = submission.authorised_hash and not submission.blocked and submission.state != ENDED
    may_look = has_role(user, Role.APPROVER) or (submission.approved_hash and has_role(user, Role.OPERATOR))
    return manages(user, submission) or bool(is_offered and may_look)
