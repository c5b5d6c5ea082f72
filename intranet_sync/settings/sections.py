"""Every section that this side's settings.toml may have."""

from intranet_sync.settings.database import Database
from intranet_sync.settings.directory import Directory
from intranet_sync.settings.expiry import Expiry
from intranet_sync.settings.ferry import Ferry
from intranet_sync.settings.mail import Mail
from intranet_sync.settings.outbound import Outbound
from intranet_sync.settings.web import Web
from shared.disarm.settings import Disarming
from shared.documents.settings import Attachments
from shared.duplicates.settings import Duplicates

SECTIONS = (Attachments, Database, Directory, Disarming, Duplicates, Expiry, Ferry, Mail, Outbound, Web)
