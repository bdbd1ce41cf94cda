package main

import _ "embed"

//go:embed loader.py
var loaderScript string

// loaderConfig is the sampler that loader.py reads. The script sets the batch size.
const loaderConfig = `sampler = { "@samplers" = "random.v1" }`

// printLoader prints the table for an epoch of the torch loader.
func (b *bench) printLoader() error {
	return b.runWithPackage(loaderScript, writeFile(b.dir, "sampler.toml", []byte(loaderConfig)))
}
