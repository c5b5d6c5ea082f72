import re
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_only_the_store_runs_sql_on_the_agents_database():
    running = {
        path.relative_to(ROOT).as_posix()
        for folder in ("extranet_agent", "gapferry")
        for path in (ROOT / folder).rglob("*.py")
        if path.parent.name != "store" and re.search(r"\.execute(many|script)?\([^)]", path.read_text("utf-8"))
    }
    # These two keep files of their own.
    assert running == {"extranet_agent/scripts/outputs.py", "extranet_agent/scripts/browsing/recording.py"}
