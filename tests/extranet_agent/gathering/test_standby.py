"""The console keeps the schedule only while `agent run` does not."""

import threading

from bundle_format.engine.trusting import create_keys
from extranet_agent.service.loop import Scheduler
from extranet_agent.service.standby import stand_by
from tests.support.web import wait_until


def test_the_schedule_is_handed_to_agent_run_and_taken_back(agent):
    create_keys(agent.station, "outside")
    said, stop_console, stop_run = [], threading.Event(), threading.Event()

    def heard(who):
        return lambda message: said.append((who, message.en.split()[0]))

    console = threading.Thread(target=stand_by, args=(agent.for_thread(), stop_console, heard("console"), 0.05))
    run = threading.Thread(target=Scheduler(agent.for_thread(), stop_run, heard("run"), 0.05).serve)
    try:
        console.start()
        wait_until(lambda: said, "the console's schedule")
        run.start()
        wait_until(lambda: len(said) == 3, "the handover")
        stop_run.set()
        wait_until(lambda: len(said) == 5, "the console to take over")
    finally:
        stop_run.set()
        stop_console.set()
        console.join()
    turns = [(who, word) for who in ("console", "run", "console") for word in ("Gathering", "Stopped.")]
    assert said == turns
