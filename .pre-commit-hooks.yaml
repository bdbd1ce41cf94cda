# It lints the whole repository, since a change to a base reaches the files that extend it.
- id: regimen-lint
  name: regimen lint
  description: Check the TOML configs of training runs.
  entry: regimen lint
  language: golang
  files: \.toml$
  pass_filenames: false
