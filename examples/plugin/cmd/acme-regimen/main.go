// Command acme-regimen is regimen with the components of package acme.
package main

import (
	_ "example.com/acme"
	"github.com/regimen/regimen/cli"
)

func main() { cli.Main() }
