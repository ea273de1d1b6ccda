"""A real `doryang serve` on a free loopback port."""

import json
import os
import re
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import httpx

from support.commands import COMMAND, Forked, wait_until

TOKEN = "a-token-for-tests-that-is-long-enough"


class Server:
    """`client` carries the admin token. With `token=None` the server generates it.

    A `cold` server starts in a new Python, which takes longer than a fork.
    """

    def __init__(self, folder=".", *arguments, token=TOKEN, env=None, cold=False):
        self.folder = Path(folder).absolute()
        self._outputs = [tempfile.NamedTemporaryFile("a") for _ in range(2)]  # noqa: SIM115
        self._stdout, self._stderr = paths = [Path(each.name) for each in self._outputs]
        self._clients = []
        arguments = ["serve", "--port", "0", "--json", *map(str, arguments)]
        env = {**os.environ, "DORYANG_TOKEN": token or "", **(env or {})}
        if cold:
            stdout, stderr = self._outputs
            self.process = subprocess.Popen(
                [*COMMAND, *arguments], cwd=self.folder, env=env, stdout=stdout, stderr=stderr
            )
        else:
            self.process = Forked(arguments, paths, self.folder, env)
        wait_until(lambda: "\n" in self.printed or self.process.poll() is not None, 120)
        self.document = json.loads(self.printed.partition("\n")[0] or "{}")
        assert "url" in self.document, self.log
        self.url = self.document["url"]
        self.token = token or self.document["token"]
        self.client = self.client_with(self.token)

    def __enter__(self):
        return self

    def __exit__(self, failure, *_):
        self.stop()
        log = self.log
        for each in (*self._clients, *self._outputs):
            each.close()
        print(log)
        assert failure or "Traceback" not in log, log

    @property
    def log(self):
        return self._stderr.read_text(encoding="utf-8")

    @property
    def printed(self):
        return self._stdout.read_text(encoding="utf-8")

    def client_with(self, token=None, **headers):
        if token:
            headers["Authorization"] = f"Bearer {token}"
        client = httpx.Client(base_url=self.url, headers=headers, timeout=60, trust_env=False)
        self._clients.append(client)
        return client

    def add_token(self, name, role):
        from doryang.project import Project
        from doryang.server.tokens import issue_token

        settings = self.folder / "doryang.toml"
        if settings.exists():
            project = Project.open(settings)
        else:
            project = Project.open(store=self.folder / ".doryang" / "doryang.db")
        return issue_token(project.database, name, role)

    def stop(self):
        self.process.terminate()
        try:
            return self.process.wait(60)
        finally:
            self.process.kill()

    def kill(self):
        self.process.kill()
        self.process.wait()

    def sign_in(self, page, path="/", token=None):
        """Open `path` in a browser's page, by way of the sign-in form."""
        page.goto(self.url + path)
        page.get_by_label("Token").fill(token or self.token)
        with page.expect_navigation():
            page.keyboard.press("Enter")

    @contextmanager
    def page(self, browser, path="/", token=None, **options):
        """A signed-in page. A script's error, an alert or a request elsewhere fails the test."""
        context = browser.new_context(**{"viewport": {"width": 1440, "height": 900}, **options})
        page, troubles = context.new_page(), []
        page.set_default_timeout(15_000)

        def logged(message):
            # The browser logs every refusal, such as the 401 that carries the sign-in form.
            if message.type == "error" and not re.search(r"status of 4\d\d", message.text):
                troubles.append(message.text)

        page.on("console", logged)
        page.on("pageerror", lambda error: troubles.append(error))
        page.on("dialog", lambda dialog: (troubles.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda sent: sent.url.startswith(self.url) or troubles.append(sent.url))
        try:
            self.sign_in(page, path, token)
            yield page
        finally:
            context.close()
        assert not troubles, troubles
