"""A paired agent and portal in this process, and people who use the portal's pages."""

import tempfile
from contextlib import closing
from pathlib import Path

import zstandard
from django.core.files.uploadedfile import SimpleUploadedFile
from lxml import html

from bundle_format.keyring import Keyring
from bundle_format.unpacking import decrypt
from extranet_agent.gathering.run import gather
from extranet_agent.store import sources
from extranet_agent.store.database import connect
from tests.support.gathering import feed, page
from tests.support.portal import agree, client_for, notices, texts


def fields_of(response, path="//main//form"):
    """What a browser would send for the page's last form, untouched."""
    sent = {}
    for name, value in html.fromstring(response.text).xpath(path)[-1].form_values():
        sent.setdefault(name, []).append(value)
    return sent


class Person:
    def __init__(self, home, name, *roles, **options):
        self.client = client_for(home, name, *roles, **options)
        self.user, self.get = self.client.user, self.client.get

    def post(self, link, **fields):
        """Ending a submission is asked about, and agreed to."""
        response = self.client.post(link, fields, follow=True)
        asked = fields.get("state") == "ended" and response.status_code == 200
        return agree(self.client, response) if asked else response

    def fill(self, link, **changes):
        """Send the page's form with changes; None unticks. Returns the page that follows."""
        fields = {**fields_of(self.get(link)), **changes}
        return self.post(link, **{name: value for name, value in fields.items() if value is not None})

    def subscribe(self, **fields):
        return self._new("/subscriptions/new/", {"search": None, **fields})

    def release(self, note="", files=(), **fields):
        uploads = [SimpleUploadedFile(name, data) for name, data in dict(files).items()]
        return self._new("/releases/new/", {"note": note, "files": uploads, **fields})

    def _new(self, link, fields):
        response = self.fill(link, **{"grade": "public", "authorised": "on", **fields})
        assert response.redirect_chain, notices(response)
        return response.redirect_chain[-1][0]

    def decide(self, link, decision="approve", seen=None, **fields):
        seen = seen or fields_of(self.get(link))
        return notices(self.post(f"/approvals/{link.split('/')[2]}/", **{**seen, "decision": decision, **fields}))

    def standing(self, link):
        return texts(self.get(link), "//*[@id='standing']")[0]

    def reasons(self, link):
        return notices(self.get(link))


class Circle:
    def __init__(self, agent, portal):
        self.agent, self.portal = agent, portal

    def out(self):
        """A return bundle crosses. Returns every byte that it holds, decrypted."""
        exported = self.portal.export()
        assert self.agent.take(exported).status == "done"
        return self.plain(exported.path)

    def back(self):
        assert self.portal.take(self.agent.export()).status == "done"

    def gather(self, **options):
        with closing(connect(self.agent.home)) as db:
            return gather(self.agent.home, db, **options)

    def round(self):
        self.out()
        self.gather()
        self.back()

    def sources(self):
        with closing(connect(self.agent.home)) as db:
            return sources.all_sources(db)

    def plain(self, bundle):
        """The folder's files as they are, then each volume as age and zstd open it."""
        found = [path.read_bytes() for path in bundle.iterdir()]
        volumes = list(bundle.glob("v*.age"))
        assert volumes or not list(bundle.glob("v*"))
        for volume in volumes:
            with tempfile.TemporaryDirectory() as folder:
                decrypt(volume, Path(folder, "plain"), Keyring(self.agent.home).age_identities())
                found.append(
                    zstandard.ZstdDecompressor().decompressobj().decompress(Path(folder, "plain").read_bytes())
                )
        return b"".join(found)


def publish(web, *titles, name="feed"):
    """A feed of one article for each title."""
    urls = [web.put(f"/{name}/{number}.html", page(title)) for number, title in enumerate(titles)]
    return web.put(f"/{name}.xml", feed(*urls), "application/rss+xml")
