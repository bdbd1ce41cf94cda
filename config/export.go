package config

import (
	"github.com/regimen/regimen/internal/engine"
)

// ExportOptions adjusts [Config.TOML] and [Config.JSON].
type ExportOptions struct {
	// Origins says where each value came from: in TOML as comments; in JSON as the
	// member "origins", by key path, beside the member "config".
	Origins bool
	// KeepEnv leaves env references as written, with their defaults.
	KeepEnv bool
	// ShowEnv puts the values of variables in TOML, as JSON has them. Otherwise TOML has
	// the references, and one whose variable is set loses its default. KeepEnv beats ShowEnv.
	ShowEnv bool
	// KeepReferences makes TOML the record of a job: every reference stays as it is written, apart from
	// the defaults of variables that are set. An override of that file reaches what depends on its key.
	KeepReferences bool
}

// TOML returns the checked config with files merged, references resolved, defaults filled in and
// path parameters absolute. It keeps references to blocks, so it loads again, alone, to the same graph.
// A value that needs data is its expression, until [Config.WithData] has read that.
func (c *Config) TOML(options ExportOptions) ([]byte, error) {
	text, err := c.engine.Check().TOML(engine.ExportOptions(options))
	return text, public(err)
}

// JSON is [Config.TOML] as JSON, with shared blocks spelt out. Dates, nan and inf become strings.
func (c *Config) JSON(options ExportOptions) ([]byte, error) {
	text, err := c.engine.Check().JSON(engine.ExportOptions(options))
	return text, public(err)
}

// Fill returns the top file with the defaults that its blocks lack added to its text. Comments,
// order, references and the encoding stay. A file marked "# regimen:partial" need not be complete,
// and gains nothing, since a default in it would beat the value of a base that it is combined with.
func (c *Config) Fill() ([]byte, error) {
	text, err := c.engine.Check().Filled()
	return text, public(err)
}

// Fingerprint returns a hash of the meaning of the value at a key path, or with "" of the whole config.
//
// It is the same in every release and checkout. Key order, layout, the split into
// files, spelt-out defaults and 1 for 1.0 in a parameter do not change it. Path
// parameters count relative to the top file. It opens no data: a value that needs some counts as its expression.
func (c *Config) Fingerprint(path string) (string, error) {
	return c.FingerprintIgnoring(path)
}

// FingerprintIgnoring is [Config.Fingerprint] with some keys left out, such as those that differ between clusters.
// Their paths start at the root of the config, whatever path is. A key that the config lacks is an error.
func (c *Config) FingerprintIgnoring(path string, ignore ...string) (string, error) {
	fingerprint, err := c.withoutData().Fingerprint(path, ignore...)
	return fingerprint, public(err)
}

// Change is a key at which two configs differ in meaning.
type Change struct {
	Path string
	// Old and New are the values as TOML, with env references in place of their
	// values, or "" where a config lacks the key. Where only the sharing of a block differs, they say so in words.
	Old, New string
}

// Diff returns what differs in meaning from a to b: nothing, exactly if their fingerprints are the same.
func Diff(a, b *Config) ([]Change, error) {
	found, err := engine.Diff(a.withoutData(), b.withoutData())
	var changes []Change
	for _, change := range found {
		changes = append(changes, Change(change))
	}
	return changes, public(err)
}
