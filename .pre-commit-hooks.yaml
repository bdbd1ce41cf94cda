# It lints the whole repository, since a change to a base reaches the files that extend it.
# It runs on every commit, since pre-commit matches no deleted file, and a deleted base breaks those files too.
# It is verbose, since pre-commit hides the output of a hook that passes, and warnings alone do not fail it.
- id: regimen-lint
  name: regimen lint
  description: Check the TOML configs of training runs, and the YAML and JSON that .regimen.toml lists.
  entry: regimen lint
  language: golang
  always_run: true
  verbose: true
  pass_filenames: false
