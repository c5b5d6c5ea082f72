"""Every section that this side's settings.toml may have."""

from extranet_agent.settings.console import Console
from extranet_agent.settings.ferry import Ferry
from extranet_agent.settings.fetching import Fetching
from extranet_agent.settings.gathering import Gathering
from extranet_agent.settings.lists import Lists
from extranet_agent.settings.returns import Returns
from extranet_agent.settings.schedule import Scheduling
from extranet_agent.settings.scripts import Scripts
from extranet_agent.settings.sources import Sources
from extranet_agent.settings.translation import Translation
from extranet_agent.settings.workers import Workers
from shared.disarm.settings import Disarming
from shared.duplicates.settings import Duplicates

SECTIONS = (
    Console,
    Disarming,
    Duplicates,
    Ferry,
    Fetching,
    Gathering,
    Lists,
    Returns,
    Scheduling,
    Scripts,
    Sources,
    Translation,
    Workers,
)
