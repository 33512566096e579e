"""A real Gitea on loopback, whose organisation `cs1` has a private repository for each student."""

import getpass
import os
import socket
import subprocess
from contextlib import suppress
from pathlib import Path

import requests

from tests.samples import wait_until, write

USER, PASSWORD = "teacher", "correct-horse-1"
SETTINGS = """\
RUN_USER = {user}
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[cron]
ENABLED = false
[cron.update_checker]
ENABLED = false
[actions]
ENABLED = false
[log]
LEVEL = Error
"""


class Gitea:
    def __init__(self, folder: Path, port=0):
        with socket.create_server(("127.0.0.1", port)) as free:
            port = free.getsockname()[1]
        self.folder, self.url = folder, f"http://127.0.0.1:{port}"
        self.address = f"git+{self.url}/cs1/lab1-{{username}}.git"
        write(folder, {"app.ini": SETTINGS.format(user=getpass.getuser(), port=port)})
        helper = f'"!echo username={USER}; echo password={PASSWORD}; :"'
        write(folder, {"gitconfig": f'[credential "{self.url}"]\nhelper = {helper}\n'})
        self.signed_in = {"GIT_CONFIG_GLOBAL": str(folder / "gitconfig"), "NO_PROXY": "127.0.0.1"}
        gitea = ["gitea", "--work-path", folder, "--config", folder / "app.ini"]
        self._process = subprocess.Popen([*gitea, "web"], stdout=subprocess.DEVNULL)
        self._session = requests.Session()
        self._session.auth, self._session.trust_env = (USER, PASSWORD), False
        try:
            wait_until(self._is_up)
            account = ["--username", USER, "--password", PASSWORD, "--email", "t@example.invalid"]
            create = ["admin", "user", "create", "--admin", "--must-change-password=false"]
            subprocess.run([*gitea, *create, *account], check=True, capture_output=True)
            self.api("POST", "/orgs", username="cs1").raise_for_status()
        except BaseException:
            self.close()
            raise

    def close(self):
        self._process.kill()
        self._process.wait()

    def api(self, method, path, **body):
        return self._session.request(method, f"{self.url}/api/v1{path}", json=body, timeout=60)

    def clone_of(self, name):
        """The student's working copy. Their repository is made when it is first asked for."""
        clone = self.folder / "clones" / name
        if not clone.exists():
            self.api(
                "POST", "/orgs/cs1/repos", name=f"lab1-{name}", private=True
            ).raise_for_status()
            clone.mkdir(parents=True)
            self.git(name, "init", "--initial-branch=main")
            self.git(name, "remote", "add", "origin", f"{self.url}/cs1/lab1-{name}.git")
        return clone

    def git(self, name, *arguments, env=None):
        author = ("-c", f"user.name={name}", "-c", "user.email=s@example.invalid")
        command = ["git", "-C", self.clone_of(name), *author, *arguments]
        env = os.environ | self.signed_in | (env or {})
        return subprocess.run(command, env=env, check=True, capture_output=True, text=True).stdout

    def hand_in(self, student, files, time=None):
        write(self.clone_of(student), files)
        self.git(student, "add", "--all")
        date = {"GIT_COMMITTER_DATE": f"{time} +0000"} if time else {}
        self.git(student, "commit", "--message=Work", env=date)
        self.git(student, "push", "--force", "origin", "main")

    def _is_up(self):
        assert self._process.poll() is None, "Gitea has ended"
        with suppress(requests.ConnectionError):
            return self._session.get(f"{self.url}/api/healthz", timeout=60).ok
        return False
