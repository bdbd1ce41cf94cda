version: "2"
linters:
  default: standard
  enable: [copyloopvar, errorlint, misspell, nolintlint, revive, unconvert, usetesting]
  settings:
    errcheck:
      # Output goes to buffers, whose Flush reports the first error.
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    revive:
      rules:
        - name: exported
        - name: package-comments
        - name: unused-parameter
        - name: var-naming
formatters:
  enable: [gofmt]
