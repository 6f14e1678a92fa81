"""One test, because pre-commit takes far longer to install the hook than to run it."""

import shutil

from real_tools import commit_all, run, source_repository, succeed
from scratch_projects import (
    SAMPLE_RULES,
    TEMPLATE,
    TEMPLATE_PATH,
    WRONG_GROUP,
    copy_sample,
    write_files,
)


class HookedRepository:
    def __init__(self, folder, source, revision):
        self.folder = folder
        self.variables = {"PRE_COMMIT_HOME": str(source.parent / "pre-commit")}
        hook = f"- repo: {source}\n  rev: '{revision}'\n  hooks:\n  - id: lintrules\n"
        write_files(folder, {".pre-commit-config.yaml": f"repos:\n{hook}"})
        commit_all(folder)
        succeed(folder, "pre-commit", "install", **self.variables)

    def commit(self):
        succeed(self.folder, "git", "add", "--all")
        done = run(self.folder, "git", "commit", "-m", "Change", **self.variables)
        return done.returncode, done.stdout + done.stderr

    def refuses(self, rule):
        status, output = self.commit()
        succeed(self.folder, "git", "restore", "--staged", "--worktree", ".")
        return status != 0 and f"[{rule}]" in output and output.count("Followed ") == 1

    def accepts(self):
        status, output = self.commit()
        assert "Passed" in output, output
        return status == 0


def test_the_installed_hook_guards_real_commits(tmp_path):
    source = tmp_path / "source"
    revision = source_repository(source)

    for rule in SAMPLE_RULES:
        repository = HookedRepository(tmp_path / rule, source, revision)
        copy_sample(rule, "broken", repository.folder)
        assert repository.refuses(rule), rule
        copy_sample(rule, "fixed", repository.folder)
        assert repository.accepts(), rule

    repository = HookedRepository(tmp_path / "project", source, revision)
    folder = repository.folder
    healthy = {
        **WRONG_GROUP,
        TEMPLATE_PATH: "id = {{ groups[peers].index(inventory_hostname) }}\n",
        "hosts.ini": "[primary]\ndb1\n[replica]\ndb2\n[db]\ndb1\ndb2\n",
        "group_vars/all.yml": "peers: db\n",
    }
    write_files(folder, healthy)
    assert repository.accepts()

    for path, text in {
        TEMPLATE_PATH: TEMPLATE,
        "hosts.ini": healthy["hosts.ini"] + "[spare]\ndb3\n",
        "group_vars/all.yml": "peers: primary\n",
    }.items():
        write_files(folder, {path: text})
        assert repository.refuses("host-not-in-group"), path

    (folder / TEMPLATE_PATH).unlink()
    assert repository.refuses("missing-file")
    shutil.move(folder / TEMPLATE_PATH, folder / "renamed.txt")
    assert repository.refuses("missing-file")

    # A fault that is already there does not hold up a commit that no run reaches.
    write_files(folder, {TEMPLATE_PATH: TEMPLATE})
    commit_all(folder)
    write_files(folder, {"README.md": "Notes\n", "--notes": "Notes\n"})
    assert repository.accepts()
    (folder / "README.md").unlink()
    assert repository.accepts()

    write_files(folder, {".lintrules.toml": 'fail-on = "error"'})
    assert repository.refuses("host-not-in-group")

    write_files(folder, {".lintrules.toml": 'ignore = ["host-not-in-group"]'})
    assert repository.accepts()
    (folder / ".lintrules.toml").unlink()
    assert repository.refuses("host-not-in-group")

    before = commit_all(folder)
    (folder / TEMPLATE_PATH).unlink()
    span = ["--from-ref", before, "--to-ref", commit_all(folder)]
    assert (
        "[missing-file]" in run(folder, "pre-commit", "run", *span, **repository.variables).stdout
    )
