"""A user's folder with its config, store and mailbox, driven through the real pipeline."""

import email
import email.policy
import json
from datetime import UTC, datetime

from click.testing import CliRunner

from frontier_assets.cli import main
from frontier_assets.settings.load import load_settings
from frontier_assets.store.run import reading

MONDAY = datetime(2026, 10, 5, 7, 0, tzinfo=UTC)  # 08:00 in London, after digest time


class Mail:
    def __init__(self, data):
        self.data = data
        self.message = email.message_from_bytes(data, policy=email.policy.default)
        self.subject = str(self.message["Subject"])
        self.text = self.message.get_body(("plain",)).get_content()
        self.html = self.message.get_body(("html",)).get_content()


class Project:
    def __init__(self, folder):
        self.folder = folder
        self.path = folder / "config.yaml"
        self.data = folder / "data"
        self.environment = {}
        self.config = {
            "data_dir": "data",
            "http": {"allow_hosts": ["127.0.0.1"], "delay": 0, "retries": 0, "timeout": 10, "per_host": 8},
            "affiliations": {"enabled": False},
        }
        self._read = set()

    def configure(self, **sections):
        """Replace top-level keys; `http` is merged into the loopback defaults."""
        self.config |= {**sections, "http": self.config["http"] | sections.get("http", {})}
        self.path.write_text(json.dumps(self.config, ensure_ascii=False, indent=1), encoding="utf-8")
        return self

    @property
    def settings(self):
        return load_settings(self.path, self.environment)

    def run(self, now=MONDAY, **options):
        """What `frontier run` does, at the time `now`."""
        from frontier_assets.defs.one_shot import run_once

        return run_once(self.settings, now=now, **options)

    def poll(self, now=MONDAY, **options):
        return self.run(now, alerts_only=True, **options)

    def cli(self, *arguments):
        """Call a command, on the real clock."""
        arguments = [*map(str, arguments), "--config", str(self.path)]
        return CliRunner().invoke(main, arguments, env=self.environment, catch_exceptions=False)

    def rows(self, sql, *arguments):
        with reading(self.settings) as run:
            return run.db.rows(sql, *arguments)

    def column(self, sql, *arguments):
        return [next(iter(row.values())) for row in self.rows(sql, *arguments)]

    def new_mail(self):
        """The messages written to the file outbox since the last call."""
        fresh = sorted(set((self.data / "outbox").glob("*.eml")) - self._read)
        self._read.update(fresh)
        return [Mail(path.read_bytes()) for path in fresh]
