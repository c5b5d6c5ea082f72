"""The agent's transactions."""

from contextlib import closing

import pytest

from extranet_agent.store.database import connect, transaction


def test_an_inner_transaction_fails_alone(agent_home):
    with closing(connect(agent_home)) as db:
        db.execute("CREATE TABLE numbers (number)")
        with transaction(db):
            db.execute("INSERT INTO numbers VALUES (1)")
            with pytest.raises(KeyError), transaction(db):
                db.execute("INSERT INTO numbers VALUES (2)")
                raise KeyError
        assert [row[0] for row in db.execute("SELECT * FROM numbers")] == [1]
