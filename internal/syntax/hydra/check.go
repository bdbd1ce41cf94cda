package hydra

import (
	"math"
	"slices"
	"strings"

	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/expr"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording"
)

// This file warns of what Hydra and the engine compose differently.

// comparison is that of one top config with one set of choices.
type comparison struct {
	*composition
	top *file
	// label says how to get the config.
	label string
}

func (m *composition) compare(top *file, choices map[slot]string) {
	c := comparison{composition: m, top: top}
	named := map[string]string{}
	var words []string
	for s, part := range choices {
		named[s.table] = part
		words = append(words, s.table+"="+part)
	}
	slices.Sort(words)
	c.label = wording.Printable(strings.Join(append([]string{top.name + tomlSuffix}, words...), " "))

	want := m.merged()
	for _, table := range m.copies {
		c.warn(table.Origin, "%s is merged into a reference, which Hydra copies as it is at that moment, and regimen as it finally is", table.Path())
	}
	for n := range want.All() {
		if n.Kind == tree.String {
			for _, u := range m.uses[n.Origin] {
				c.checkUse(n, u)
			}
		}
	}
	got, problems := m.engine.Compose(m.written, top.name+tomlSuffix, named)
	if m.lacksFile {
		problems = problems.Without(func(p *diag.Diagnostic) bool { return p.Code == diag.Unreadable })
	}
	for _, problem := range problems {
		c.warn(c.inYAML(problem.Source, problem.Span), "regimen refuses the result: %s", problem.Text())
	}
	if len(problems) == 0 && got != nil {
		c.diff(want, got)
	}
}

// warn reports a difference, unless another set of choices has shown one of its kind at that place.
func (c comparison) warn(at tree.Origin, format string, args ...any) {
	if key := (finding{at, format}); !c.found[key] {
		c.found[key] = true
		c.differences.Add(warning(at, format, args...)).Hint = "this is so in " + c.label
	}
}

type finding struct {
	at     tree.Origin
	format string
}

func (c comparison) inYAML(toml *tree.Source, span tree.Span) tree.Origin {
	if toml != nil {
		if f := c.files[strings.TrimSuffix(toml.ID(), tomlSuffix)]; f != nil {
			return f.originOf(toml, span)
		}
	}
	return c.top.start()
}

// diff compares Hydra's value with the engine's.
func (c comparison) diff(want, got *tree.Node) {
	switch {
	case slices.Contains(c.copies, want):
	case want.Kind == tree.Table && got.Kind == tree.Table:
		for _, item := range want.Items {
			if other := got.Get(item.Key); other != nil {
				c.diff(item, other)
			} else {
				c.warn(item.Origin, "Hydra has %s, and regimen does not", item.Path())
			}
		}
		// Targets are built in the order of their keys, and each draws its weights from the same generator.
		if theirs, ours := targetsIn(want, got), targetsIn(got, want); want.Get("_target_") != nil && !slices.Equal(theirs, ours) {
			c.warn(want.Get("_target_").Origin, "Hydra builds the targets inside %s in the order %s, and regimen in the order %s, so a seed gives other weights; "+
				"to keep the order, write an empty table for each group at its place",
				want.Path(), wording.Brief(strings.Join(theirs, ", ")), wording.Brief(strings.Join(ours, ", ")))
		}
		for _, item := range got.Items {
			if want.Get(item.Key) == nil {
				c.warn(c.inYAML(item.Origin.Source, item.Origin.Key), "regimen has %s, and Hydra does not", tree.JoinPath(want.Path(), item.Key))
			}
		}
	case want.Unresolved() != got.Unresolved():
		c.warn(c.inYAML(got.Origin.Source, got.Origin.Key), "%s is %s in regimen, but Hydra takes %s from %s",
			want.Path(), wording.Shorten(got.Unresolved()), wording.Shorten(want.Unresolved()), want.Origin)
	}
}

// targetsIn returns the keys of a table that hold a target, if the other table has them too. A partial one builds nothing yet.
func targetsIn(table, other *tree.Node) (keys []string) {
	for _, item := range table.Items {
		if item.Get("_target_") != nil && item.Get("_partial_") == nil && other.Get(item.Key) != nil {
			keys = append(keys, item.Key)
		}
	}
	return keys
}

// checkUse warns of a reference in n that leads to a value which the two languages treat differently.
func (c comparison) checkUse(n *tree.Node, u *use) {
	target := c.follow(n, u, new(tree.MaxDepth))
	if target == nil && u.givesNull {
		target = tree.NewScalar(null)
	}
	switch {
	case u.givesBool:
		c.warn(n.Origin, "with this default, the variable gives a boolean, where Hydra gives text")
	case target == nil:
	case u.isSelect && target.Text() == missing:
		c.warn(n.Origin, "%s is ???, for which Hydra takes the default, and regimen reports an error", u.spelling())
	case u.role == inText && target.Kind == tree.Bool:
		c.warn(n.Origin, "inside text, a boolean is true or false, where Hydra writes True or False")
	case u.role == inText && target.Text() == null && !u.spellsNull:
		c.warn(n.Origin, "inside text, Hydra writes a null as None; to get that, give the reference the default None")
	case u.role == inText && target.IsContainer():
		c.warn(n.Origin, "a list or a table cannot be put inside text, as Hydra does here")
	case u.role == asText && (target.Kind != tree.String || target.Text() == null):
		c.warn(n.Origin, "%s keeps its type as a default, where Hydra makes text of it", u.spelling())
	case u.role >= inSum && !mayBeNumber(target):
		c.warn(n.Origin, "calc takes only numbers, where eval reads any value as Python")
	case u.role == inPower && isNegative(target):
		c.warn(n.Origin, "calc raises a negative %s to a power, where eval raises it without its sign", u.spelling())
	}
}

func mayBeNumber(n *tree.Node) bool {
	return n.Kind == tree.Int || n.Kind == tree.Float || expr.HasReference(n.Text()) && n.Text() != null
}

func isNegative(n *tree.Node) bool {
	number, _ := n.Value.(float64)
	whole, _ := n.Value.(int64)
	return math.Signbit(number) || whole < 0
}

// follow returns the value that a reference in n leads to, through other whole references, or nil.
func (c comparison) follow(n *tree.Node, u *use, linksLeft *int) *tree.Node {
	if *linksLeft--; u.path == nil || *linksLeft < 0 {
		return nil
	}
	target := u.start(n)
	for _, key := range u.path {
		if target != nil {
			target = target.Child(key)
		}
		if target != nil && expr.MayBeContainer(target) {
			uses := c.uses[target.Origin]
			target = c.follow(target, uses[len(uses)-1], linksLeft)
		}
	}
	return target
}
