"""A real Dovecot on loopback, with TLS, passwords and XOAUTH2."""

import contextlib
import grp
import os
import pwd
import ssl
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from imapclient import IMAPClient

from tests.support.certificates import self_signed
from tests.support.needs import program
from tests.support.web import free_port, listening, wait_until

PASSWORD = "test-only-password"

_CONFIGURATION = """
base_dir = {folder}/run
state_dir = {folder}/state
log_path = {folder}/log
protocols = imap
listen = 127.0.0.1
ssl = required
ssl_cert = <{certificate}
ssl_key = <{key}
auth_mechanisms = plain xoauth2
auth_failure_delay = 0
default_internal_user = {internal}
default_internal_group = {internal_group}
default_login_user = {login}
first_valid_uid = 1
mail_location = maildir:{folder}/mail/%n
mail_fsync = never
passdb {{
  driver = oauth2
  mechanisms = xoauth2
  args = {folder}/oauth.conf
}}
passdb {{
  driver = static
  mechanisms = plain
  args = password={password}
}}
userdb {{
  driver = static
  args = uid={uid} gid={gid} home={folder}/mail/%n
}}
service anvil {{
  chroot =
  unix_listener anvil-auth-penalty {{
    mode = 0
  }}
}}
service imap-login {{
  chroot =
  inet_listener imap {{
    port = {starttls_port}
  }}
  inet_listener imaps {{
    port = {port}
  }}
}}
"""


@dataclass
class Dovecot:
    """Every user name exists, with PASSWORD and an empty mailbox."""

    port: int
    starttls_port: int
    certificate: Path

    def client(self, user):
        trust = ssl.create_default_context(cafile=self.certificate)
        client = IMAPClient("127.0.0.1", self.port, ssl_context=trust, timeout=60)
        client.login(user, PASSWORD)
        return client


@contextlib.contextmanager
def running_dovecot(introspection_url):
    """Dovecot posts each bearer token to `introspection_url`, which answers {"active": "true", "email": USER}."""
    dovecot = program("dovecot", package="dovecot-imapd")
    is_root = os.getuid() == 0
    owner = pwd.getpwnam("nobody") if is_root else pwd.getpwuid(os.getuid())
    # Not under pytest's folder, which `nobody` cannot enter.
    with tempfile.TemporaryDirectory(prefix="dovecot-") as name:
        folder = Path(name)
        folder.chmod(0o755)
        (folder / "mail").mkdir()
        os.chown(folder / "mail", owner.pw_uid, owner.pw_gid)
        certificate, key = self_signed(folder)
        server = Dovecot(free_port(), free_port(), certificate)
        (folder / "oauth.conf").write_text(
            f"introspection_mode = post\nintrospection_url = {introspection_url}\nforce_introspection = yes\n"
            "username_attribute = email\nactive_attribute = active\nactive_value = true\n"
        )
        (folder / "dovecot.conf").write_text(
            _CONFIGURATION.format(
                folder=folder,
                key=key,
                password=PASSWORD,
                uid=owner.pw_uid,
                gid=owner.pw_gid,
                internal="dovecot" if is_root else owner.pw_name,
                internal_group="dovecot" if is_root else grp.getgrgid(owner.pw_gid).gr_name,
                login="dovenull" if is_root else owner.pw_name,
                **vars(server),
            )
        )
        with subprocess.Popen([dovecot, "-F", "-c", folder / "dovecot.conf"]) as process:
            try:
                wait_until(lambda: process.poll() is not None or listening(server.port), "Dovecot")
                assert process.poll() is None, "Dovecot did not start"
                yield server
            finally:
                process.terminate()
