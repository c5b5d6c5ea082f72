"""gapferry portal audit ..."""

from gapferry.cli.both.audit import audit_commands
from gapferry.cli.portal.opening import open_side

app = audit_commands(open_side)
