// Command regimen checks, prints and runs the TOML configs of training runs.
package main

import "github.com/regimen/regimen/cli"

func main() { cli.Main() }
