"""gapferry agent audit ..."""

from gapferry.cli.agent.ferry import open_side
from gapferry.cli.both.audit import audit_commands

app = audit_commands(open_side)
