package thinccfg

import (
	"errors"
	"fmt"
	"strings"

	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording"
)

// target is what a reference names: an option, or else a section.
type target struct {
	option  *option
	section *section
}

// path returns the key path that the target has in the TOML.
func (t target) path() string {
	if t.option == nil {
		return t.section.path()
	}
	return tree.JoinPath(t.option.section.path(), t.option.key)
}

func (s *section) path() string { return tree.FormatPath(strings.Split(s.name, ".")) }

// lookUp finds what ${name} means in the section from. A name with no dot or colon is first looked for in that section.
func (d *document) lookUp(from *section, name string) (target, error) {
	dotted := strings.ReplaceAll(name, ":", ".")
	key := dotted
	if dot := strings.LastIndex(dotted, "."); dot >= 0 {
		from = d.byName[dotted[:dot]]
		key = dotted[dot+1:]
	}
	switch {
	case from != nil && from.byKey[key] != nil:
		return target{option: from.byKey[key]}, nil
	case d.byName[dotted] != nil:
		return target{section: d.byName[dotted]}, nil
	}
	return target{}, fmt.Errorf("it refers to ${%s}, which is not defined", wording.Shorten(name))
}

// scan walks text, and passes on its literal pieces and its references.
func (d *document) scan(from *section, text string, literal func(string), reference func(target) error) error {
	for {
		before, after, found := strings.Cut(text, "$")
		literal(before)
		if !found {
			return nil
		}
		if rest, escaped := strings.CutPrefix(after, "$"); escaped {
			literal("$")
			text = rest
			continue
		}
		inside, opened := strings.CutPrefix(after, "{")
		name, rest, closed := strings.Cut(inside, "}")
		if !opened || !closed || name == "" {
			return errors.New(`"$" must be followed by "$" or by a reference in braces`)
		}
		t, err := d.lookUp(from, name)
		if err != nil {
			return err
		}
		if err := reference(t); err != nil {
			return err
		}
		text = rest
	}
}
