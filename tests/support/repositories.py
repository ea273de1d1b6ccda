"""Real git repositories, built without regard to the user's git configuration."""

import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

ENVIRONMENT = {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_ALLOW_PROTOCOL": "file",
    "GIT_AUTHOR_NAME": "Test",
    "GIT_AUTHOR_EMAIL": "test@example.invalid",
    "GIT_COMMITTER_NAME": "Test",
    "GIT_COMMITTER_EMAIL": "test@example.invalid",
}


@dataclass(frozen=True)
class Repository:
    path: Path

    @classmethod
    def create(cls, path):
        """An empty repository on the branch `main`. Files already in the folder stay."""
        path.mkdir(parents=True, exist_ok=True)
        repository = cls(path.resolve())
        repository.git("init", "--initial-branch=main")
        return repository

    def git(self, *arguments):
        environment = os.environ | ENVIRONMENT
        done = subprocess.run(
            ["git", *arguments], cwd=self.path, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    @property
    def head(self):
        return self.git("rev-parse", "HEAD")

    def write(self, files):
        """Names map to text or bytes, or to `None` to delete the file."""
        for name, content in files.items():
            file = self.path / name
            if content is None:
                file.unlink()
            else:
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(content.encode() if isinstance(content, str) else content)

    def commit(self, files=None, message="Change"):
        """Write the files, commit everything in the work tree, and return the commit."""
        self.write(files or {})
        self.git("add", "--all")
        self.git("commit", "--allow-empty", "--message", message)
        return self.head

    def branch(self, name):
        self.git("switch", "--create", name)

    def switch(self, name):
        self.git("switch", name)

    def merge(self, branch, into="main"):
        self.switch(into)
        self.git("merge", "--no-ff", "--no-edit", branch)
        return self.head

    def squash_merge(self, branch, into="main"):
        """Also deletes the branch, so that clones lack its commits."""
        self.switch(into)
        self.git("merge", "--squash", branch)
        self.git("branch", "--delete", "--force", branch)
        return self.commit(message=f"Squash {branch}")

    def clone(self, path, *options, depth=None, branch=None):
        """With `depth`, a shallow clone of one branch, as CI makes by default."""
        options += (f"--depth={depth}",) if depth else ()
        options += (f"--branch={branch}",) if branch else ()
        self.git("clone", *options, self.path.as_uri(), str(path))
        return Repository(path.resolve())

    def pull_request(self, path, branch, monkeypatch, *, target="main", depth=None):
        """A clone and variables as GitHub Actions has them: a detached merge into the target."""
        before = self.git("branch", "--show-current")
        self.git("switch", "--detach", target)
        self.git("merge", "--no-ff", "--no-edit", branch)
        self.git("update-ref", "refs/pull/1/merge", "HEAD")
        self.switch(before)
        clone = Repository.create(path)
        clone.git("remote", "add", "origin", self.path.as_uri())
        wanted = f"--depth={depth}" if depth else "+refs/heads/*:refs/remotes/origin/*"
        clone.git("fetch", "origin", wanted, "+refs/pull/1/merge:refs/remotes/pull/1/merge")
        clone.git("switch", "--detach", "refs/remotes/pull/1/merge")
        monkeypatch.setenv("GITHUB_BASE_REF", target)
        monkeypatch.setenv("GITHUB_REF", "refs/pull/1/merge")
        monkeypatch.setenv("GITHUB_SHA", clone.head)
        return clone
