import re
import signal
import subprocess
from urllib.parse import quote
from urllib.request import urlopen

from tests.support.command import COMMAND
from tests.support.console import Clerk, words


def test_the_demo_runs_the_whole_circle_and_leaves_both_sites_up(gapferry, tmp_path):
    command, home = [*COMMAND, "demo", "--dir", tmp_path, "--port", "0"], ("--home", tmp_path / "inside")
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8") as demo:
        try:
            said = ""
            while not (found := re.search(r"Inside: +(\S+)/\n.*source (\S+) ", said)):
                said += (line := demo.stdout.readline())
                assert line, said

            def page(words):
                link = gapferry("portal", "search", words, "--json", *home).rows[0]["link"]
                with urlopen(found[1] + quote(link)) as reply:
                    return reply.read().decode()

            assert "航运周刊" in page("前三季度 吞吐量") and "越冬候鸟" in page("芦洲湿地")
            assert "3 reports from 3 sources" in page("四号线 听证会 隧道")
            with urlopen(found[1] + "/digest/1/") as reply:
                assert "等3家" in reply.read().decode()
            # A record of the paged list with its fields, and the feed that the portal asked for.
            assert "发文字号" in page("申报表") and "服务消费" in page("居民消费价格")
            assert len(list((tmp_path / "outside" / "outbox").iterdir())) == 1
            taken = gapferry("portal", "import", tmp_path / "stick", "--json", *home).rows
            changes = next(row["changes"] for row in taken if row["state"] == "imported")
            assert (changes["added"], changes["updated"]) == (1, 1)
            with Clerk(re.search(r"Outside: (\S+)/ ", said)[1]) as clerk:
                clerk.press(
                    "/sign-in/", name="admin", password=re.search(r"password (\S+)", said.rpartition("Anyone")[2])[1]
                )
                assert str(tmp_path / "stick") in words(clerk.get("/"))
                assert "夜航每四十分钟一班" in words(clerk.press("/sources/add/", location=found[2]))
        finally:
            demo.send_signal(signal.SIGTERM)
    assert demo.returncode == 0


def test_the_demo_leaves_other_files_alone(gapferry, tmp_path):
    (tmp_path / "inside").mkdir()
    assert "not empty" in gapferry("demo", "--dir", tmp_path, "--no-serve", exits=1).stderr
    assert (tmp_path / "inside").exists()
