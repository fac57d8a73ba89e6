import json
import os
import signal
import subprocess
import sys
from datetime import timedelta

import pytest

from frontier_assets.demo.server import Response
from frontier_assets.model import InputError
from frontier_assets.sources.capture.messages import StoredMessage, gather
from frontier_assets_tests.project import MONDAY

TOKEN, ME = "123456:AAE-made-up-token", 42
RUN = """
import sys
from datetime import datetime
from frontier_assets.defs.one_shot import run_once
from frontier_assets.settings.load import load_settings
run_once(load_settings(), now=datetime.fromisoformat(sys.argv[1]), alerts_only=True)
"""


class Bot:
    """Keeps the Bot API's contract: an offset confirms all below it, and an update is kept for 24 hours."""

    def __init__(self, web, project):
        self.project, self.now, self.queue, self.next_id, self.sent, self.webhook = project, MONDAY, [], 9000, 0, False
        web.routes[f"/bot{TOKEN}/getMe"] = json.dumps({"ok": True, "result": {"id": 123456, "username": "desk_bot"}})
        web.routes[f"/bot{TOKEN}/getUpdates"] = self.updates
        web.routes["*"] = Response('{"ok":false,"error_code":401,"description":"Unauthorized"}', 401)
        project.environment["TELEGRAM_BOT_TOKEN"] = TOKEN
        project.configure(telegram={"chat_id": ME, "api_url": web.origin}, sources={"phone": {"kind": "telegram"}})

    def send(self, text=None, chat=ME, kind="message", after=600, **fields):
        self.now += timedelta(seconds=after)
        self.sent += 1
        message = {"message_id": self.sent, "date": int(self.now.timestamp()), "chat": {"id": chat}}
        message |= ({"text": text} if text else {}) | fields
        self.queue.append((self.now, {"update_id": self.next_id, kind: message}))
        self.next_id += 1
        return message

    def updates(self, request):
        if self.webhook:
            said = "Conflict: can't use getUpdates method while webhook is active"
            return Response(json.dumps({"ok": False, "error_code": 409, "description": said}), 409)
        offset, oldest = int(request.query.get("offset", 0)), self.now - timedelta(hours=24)
        self.queue = [(at, one) for at, one in self.queue if one["update_id"] >= offset and at >= oldest]
        return json.dumps({"ok": True, "result": [one for _, one in self.queue][: int(request.query["limit"])]})

    def poll(self, hours=1):
        self.now += timedelta(hours=hours)
        self.project.poll(self.now)
        rows = self.project.rows(
            "SELECT url, items.title, content FROM items JOIN item_versions v ON v.id = version_id ORDER BY items.id"
        )
        return {row["url"]: f"{row['title']} | {row['content']}" for row in rows}

    def incidents(self):
        return " ".join(filter(None, self.project.column("SELECT incidents FROM source_runs")))


@pytest.fixture
def bot(web, project):
    return Bot(web, project)


def entity(text, words, kind, **more):
    offset, length = (len(part.encode("utf-16-le")) // 2 for part in (text.partition(words)[0], words))
    return {"type": kind, "offset": offset, "length": length, **more}


def test_a_link_is_mailed_once_with_its_note_and_only_the_configured_chat_is_heard(bot, project):
    bot.send("https://mp.weixin.qq.com/s/AbC?scene=1 备案口径有变化")
    bot.send("https://spam.example/offer 陌生人", chat=666)
    project.run(bot.now)
    (digest,) = project.new_mail()
    assert "备案口径有变化" in digest.text and "the last from 666" in digest.text and "spam" not in digest.text
    assert len(bot.queue) == 2
    project.run(bot.now + timedelta(hours=23, minutes=50))
    assert "备案口径" not in project.new_mail()[0].text and not bot.queue
    assert project.column("SELECT url FROM items") == ["https://mp.weixin.qq.com/s/AbC"]
    assert 'href="https://t.me/desk_bot"' in digest.html
    assert not any(b"made-up-token" in path.read_bytes() for path in project.data.rglob("*") if path.is_file())


def test_links_are_found_however_they_are_sent(bot):
    text = "😀😀 看这篇[解读]，还有 two.example/b"
    hidden = entity(text, "这篇[解读]", "text_link", url="https://one.example/a_(1)")
    bot.send(text, entities=[hidden, entity(text, "two.example/b", "url")])
    bot.send(caption="截图 https://three.example/c", photo=[{"file_id": "x"}])
    bot.send("值得跟进")
    origin = {"type": "channel", "chat": {"id": -100, "username": "ai_news"}, "message_id": 7}
    bot.send("新模型发布", after=0, forward_origin=origin)
    bot.send("/start", entities=[entity("/start", "/start", "bot_command")])
    bot.send("忘了贴链接")
    bot.send(sticker={"file_id": "y"})
    found = bot.poll()
    assert list(found) == [
        "https://one.example/a_%281%29",
        "https://two.example/b",
        "https://three.example/c",
        "https://t.me/ai_news/7",
    ]
    assert found["https://one.example/a_%281%29"].startswith("这篇 解读 |")
    assert "值得跟进" in found["https://t.me/ai_news/7"] and "截图" in found["https://three.example/c"]
    assert bot.incidents().count("no link") == 1 and "忘了贴链接" in bot.incidents()


def test_an_edit_replaces_a_note_and_a_reply_or_a_second_sending_adds_one(bot):
    first = bot.send("https://one.example/a 错字")
    bot.poll()
    bot.send("https://one.example/a 改正", kind="edited_message", message_id=first["message_id"], date=first["date"])
    bot.poll()
    bot.send("补充", reply_to_message=first)
    bot.send("https://one.example/a?utm_source=x 再看")
    (note,) = bot.poll().values()
    assert all(word in note for word in ("改正", "补充", "再看")) and "错字" not in note


def test_a_comment_goes_to_the_share_that_follows_it():
    sent = {
        1: StoredMessage(0, "https://one.example/a"),
        2: StoredMessage(9, "评论"),
        3: StoredMessage(9, "https://two.example/b"),
    }
    assert [capture.note for capture in gather(sent, sent).captures] == ["", "评论"]


@pytest.mark.parametrize("next_id", [17, 9000])
def test_ids_may_restart_anywhere_after_a_quiet_week_and_the_gap_is_told(bot, next_id):
    bot.send("https://one.example/a")
    bot.poll()
    bot.next_id = next_id
    bot.send("https://two.example/b", after=8 * 86400)
    assert len(bot.poll()) == 2 and "send again any link that you sent from 2026-10-05 09:10" in bot.incidents()


def test_a_long_queue_is_confirmed_only_as_it_is_stored_and_strangers_do_not_block_it(bot):
    for number in range(280):
        bot.send(f"https://one.example/{number}", chat=666 if 100 <= number < 250 else ME, after=1)
    assert (len(bot.poll()), len(bot.queue)) == (100, 280)
    assert (len(bot.poll()), len(bot.queue)) == (130, 30)


def test_doctor_consumes_nothing_and_names_a_webhook_or_a_bad_token(bot, project, tmp_path):
    bot.send("hello", chat=666)
    bot.send("https://one.example/a 笔记")
    assert "笔记" in project.cli("doctor", "phone", "--save", tmp_path / "saved").output and len(bot.queue) == 2
    assert "made" not in str(list((tmp_path / "saved" / "phone").glob("*token*")))
    bot.webhook = True
    assert "delete its webhook" in project.cli("doctor", "phone").output
    project.environment["TELEGRAM_BOT_TOKEN"] = "1:another-token"
    said = project.cli("doctor", "phone").output
    assert "TELEGRAM_BOT_TOKEN is refused" in said and "another-token" not in said


def test_the_token_is_not_sent_to_a_mirror(bot, project, web):
    project.configure(telegram={"chat_id": ME}, http={"mirrors": {"https://api.telegram.org": web.origin}})
    assert "never sent to a mirror" in project.cli("doctor", "phone").output and not web.requests


def test_the_source_needs_the_chat(project):
    with pytest.raises(InputError, match="chat_id"):
        project.configure(sources={"phone": {"kind": "telegram"}}).settings  # noqa: B018


@pytest.mark.slow
def test_a_kill_between_fetching_and_storing_loses_and_repeats_nothing(bot, project, web):
    def answer_then_kill(request):
        answer = bot.updates(request)
        if "offset" in request.query:  # the last call: the first link is confirmed, and the second on its way
            process.kill()
        return answer

    bot.send("https://one.example/a 第一条")
    bot.poll()
    bot.send("https://two.example/b 第二条")
    web.routes[f"/bot{TOKEN}/getUpdates"] = answer_then_kill
    environment = {**os.environ, **project.environment, "FRONTIER_CONFIG": str(project.path)}
    with subprocess.Popen([sys.executable, "-c", RUN, bot.now.isoformat()], env=environment) as process:
        assert process.wait(120) == -signal.SIGKILL
    web.routes[f"/bot{TOKEN}/getUpdates"] = bot.updates
    assert len(project.rows("SELECT id FROM items")) == len(bot.queue) == 1
    assert bot.poll() == bot.poll() and not bot.queue
    assert project.column("SELECT title FROM item_versions ORDER BY id") == ["第一条", "第二条"]
