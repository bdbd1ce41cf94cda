package config

import (
	"fmt"

	"github.com/regimen/regimen/internal/export"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/tree"
)

// ExportOptions adjusts [Config.TOML] and [Config.JSON].
type ExportOptions struct {
	// Origins says where each value came from: in TOML as comments; in JSON as the
	// member "origins", by key path, beside the member "config".
	Origins bool
	// KeepEnv leaves env references as written.
	KeepEnv bool
}

func (c *Config) meaning() (*export.Value, error) {
	b := c.check()
	if err := c.errorOf(b.Problems); err != nil {
		return nil, err
	}
	return export.Of(c.root, c.top, b), nil
}

// TOML returns the checked config with files merged, references resolved, defaults filled in and
// path parameters absolute. It keeps references to blocks, so it loads again, alone, to the same graph.
func (c *Config) TOML(options ExportOptions) ([]byte, error) {
	v, err := c.meaning()
	if err != nil {
		return nil, err
	}
	return v.TOML(export.Style(options)), nil
}

// JSON is [Config.TOML] as JSON, with shared blocks spelt out. Dates, nan and inf become strings.
func (c *Config) JSON(options ExportOptions) ([]byte, error) {
	v, err := c.meaning()
	if err != nil {
		return nil, err
	}
	data, err := v.JSON(export.Style(options))
	if err != nil {
		return nil, c.errorOf(diag.List{diag.In(c.top, tree.Span{}, diag.Limit, "%v", err)})
	}
	return data, nil
}

// Fill returns the top file with the defaults that its blocks lack added to its text. Comments,
// order, references and the encoding stay. A file marked "# regimen:partial" need not be complete.
func (c *Config) Fill() ([]byte, error) {
	if err := c.errorOf(c.check().Problems.Without(c.forgiven)); err != nil {
		return nil, err
	}
	return c.encoding.Encode(export.Fill(c.top, c.root, c.set))
}

// Fingerprint returns a hash of the meaning of the value at a key path, or with "" of the whole config.
//
// It is the same in every release and checkout. Key order, layout, the split into
// files, spelt-out defaults and 1 for 1.0 in a parameter do not change it. Path
// parameters count relative to the top file.
func (c *Config) Fingerprint(path string) (string, error) {
	v, err := c.meaning()
	if err != nil {
		return "", err
	}
	segments, err := tree.ParsePath(path)
	for i := 0; v != nil && i < len(segments); i++ {
		v = v.Get(segments[i])
	}
	if v != nil && err == nil {
		return v.Fingerprint(), nil
	}
	if _, problem := c.find(path); problem != nil {
		return "", c.errorOf(diag.List{problem})
	}
	return "", fmt.Errorf("%s has no value", path)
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
	var r report
	var values []*export.Value
	for _, c := range []*Config{a, b} {
		if binder := c.check(); binder.Problems.HasErrors() {
			r.add(c.top, binder.Problems.Without(func(p *diag.Problem) bool { return p.Warning }))
		} else {
			values = append(values, export.Of(c.root, c.top, binder))
		}
	}
	if len(values) < 2 {
		return nil, r.diagnostics()
	}
	var changes []Change
	for _, change := range export.Diff(values[0], values[1]) {
		changes = append(changes, Change(change))
	}
	return changes, nil
}
