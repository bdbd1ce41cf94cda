package engine

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/tree"
)

// aboutOwnText has the codes of mistakes in how a key or a reference is written, whatever value it gets.
var aboutOwnText = []string{diag.BadReference, diag.DanglingReference, diag.Cycle, diag.UnsetEnv, diag.UnknownParameter}

// atPlainKeys moves each problem about a value that came from a plain key to that key, which is the one that the user can change.
func (c *Config) atPlainKeys(problems diag.List) (moved diag.List) {
	if !c.Top.IsPlain || len(c.plainKeys) == 0 {
		return problems
	}
	type place struct {
		source *tree.Source
		start  int32
	}
	users := map[place]*tree.Node{}
	for user := range c.plainKeys {
		users[place{user.Origin.Source, user.Origin.Key.Start}] = user
	}
	isFaulted := map[place]bool{}
	for _, p := range problems {
		if !p.Warning {
			isFaulted[place{p.Source, p.Span.Start}] = true
		}
	}
	for _, p := range problems {
		user := users[place{p.Source, p.Span.Start}]
		keys := c.plainKeys[user]
		if user == nil && p.Warning {
			user, keys = c.plainKeysOfBlock(p)
		}
		if len(keys) == 0 || slices.Contains(aboutOwnText, p.Code) {
			moved.Add(p)
			continue
		}
		// A value that breaks the schema needs no second complaint from the overlay.
		if p = moveTo(keys, user, *p); !isFaulted[place{p.Source, p.Span.Start}] {
			moved.Add(p)
		}
	}
	return moved
}

// plainKeysOfBlock returns the "@" key at which a warning about a whole block points, and the plain keys that went into that block.
func (c *Config) plainKeysOfBlock(p *diag.Diagnostic) (marker *tree.Node, keys []*tree.Node) {
	for n := range c.root.All() {
		if marker = n.Marker(); marker != nil && marker.Origin.Source == p.Source && marker.Origin.Key.Start == p.Span.Start {
			for inner := range n.All() {
				for _, key := range c.plainKeys[inner] {
					if key.Kind != tree.Null && !slices.Contains(keys, key) {
						keys = append(keys, key)
					}
				}
			}
			slices.Reverse(keys) // A wrapper names its run first, and the schedule that is at fault last.
			break
		}
	}
	return marker, keys
}

// moveTo returns a problem of user at the first of the plain keys that its value came from.
func moveTo(keys []*tree.Node, user *tree.Node, p diag.Diagnostic) *diag.Diagnostic {
	first := keys[0]
	p.Source = first.Origin.Source
	p.Span = first.Origin.Whole()
	p.Path = first.Path()
	p.Fix = nil // It would edit the overlay, which serves other files too.
	p.Hint = hintAt(first, user, p.Hint)
	p.Related = slices.DeleteFunc(slices.Clone(p.Related), func(r diag.Related) bool { return r.Source == p.Source && r.Span == p.Span })
	p.WithRelated(user, user.Path()+" takes the value here")
	for _, key := range keys[1:] {
		p.WithRelated(key, key.Path()+" goes into the value too")
	}
	return &p
}

// hintAt words a hint that names the parameter user for the plain key that its value came from.
func hintAt(key, user *tree.Node, hint string) string {
	name := regexp.MustCompile(`\b` + regexp.QuoteMeta(user.Key) + `\b`)
	switch {
	case !name.MatchString(hint) || user.IsContainer() || user.IsSecret():
		return hint
	case key.Value == user.Value:
		return name.ReplaceAllLiteralString(hint, key.Key)
	}
	return fmt.Sprintf("%s; the overlay computes %s from this key, and it is %v now", hint, user.Key, user.Value)
}
