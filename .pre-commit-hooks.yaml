- id: lintrules
  name: lintrules
  description: Follow each Ansible run that the commit touches, and name why it will fail.
  entry: lintrules check --hook
  language: python
  # So that no file name is read as an option.
  args: [--]
  # Templates, inventories and links can have any name.
  types: []
  # pre-commit names no deleted file, so a commit that only deletes would be skipped.
  always_run: true
  require_serial: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"
