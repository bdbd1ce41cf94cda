package plainschema

import (
	"cmp"
	"maps"
	"slices"

	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/tree"
)

// mistake is one thing that is wrong with a file.
type mistake struct {
	// node is the faulty value, the unknown key's value, or the table that lacks a key.
	node    *tree.Node
	problem *diag.Diagnostic
	// wanted describes the types or the values that would do, if the node is none of them.
	wanted []string
	// choices are the values that would do, if the schema lists them.
	choices []any
	// meant is the path of the key that an unknown key seems to mean.
	meant string
}

// verdict is what a part of a schema says about one value.
type verdict struct {
	mistakes []mistake
	// evaluated are the items of the value that some keyword has judged. The keywords unevaluatedProperties and
	// unevaluatedItems take the rest.
	evaluated map[*tree.Node]bool
}

func verdictOf(mistakes ...mistake) verdict {
	return verdict{mistakes: mistakes, evaluated: map[*tree.Node]bool{}}
}

func (v *verdict) fits() bool { return len(v.mistakes) == 0 }

func (v *verdict) add(mistakes ...mistake) { v.mistakes = append(v.mistakes, mistakes...) }

// include adds what another part says about the same value.
func (v *verdict) include(other verdict) {
	v.add(other.mistakes...)
	maps.Copy(v.evaluated, other.evaluated)
}

// checker judges the values of one file.
type checker struct {
	// verdicts keeps nested unions from judging a value again and again. A verdict is nil while it is being made.
	verdicts map[question]*verdict
}

type question struct {
	node   *tree.Node
	schema *part
}

// Check returns one problem for each mistake in the tree of a plain file, in the order of the file.
func (s *Schema) Check(root *tree.Node) diag.List {
	c := checker{verdicts: map[question]*verdict{}}
	var problems diag.List
	for _, found := range c.judge(root, s.root).mistakes {
		problems.Add(found.problem)
	}
	return problems
}

// judge returns the verdict of p on n, which the caller must not change. A nil part takes anything.
func (c checker) judge(n *tree.Node, p *part) verdict {
	// The reader has reported the fault of an invalid value.
	if p == nil || n.Kind == tree.Invalid {
		return verdict{}
	}
	asked := question{n, p}
	if known, wasAsked := c.verdicts[asked]; known != nil {
		return *known
	} else if wasAsked {
		return verdictOf(about(n, diag.Cycle, "cannot be checked, since its schema refers to itself"))
	}
	c.verdicts[asked] = nil
	v := c.judgeAnew(n, p)
	v.mistakes = distinct(v.mistakes)
	c.verdicts[asked] = &v
	return v
}

func (c checker) judgeAnew(n *tree.Node, p *part) verdict {
	if p.isFalse {
		return verdictOf(about(n, diag.BadValue, "is not allowed by the schema"))
	}
	for _, choices := range p.choices {
		if !slices.ContainsFunc(choices, func(choice any) bool { return equals(n, choice) }) {
			return verdictOf(notAChoice(n, choices))
		}
	}
	if p.types != nil && !slices.ContainsFunc(p.types, func(name string) bool { return hasType(n, name) }) {
		return verdictOf(wrongType(n, wantedBy(p)))
	}
	v := verdictOf()
	if demand := unmetDemand(n, p); demand != "" {
		v.add(about(n, diag.BadValue, "must %s, but is %s", demand, n.Describe()))
	}
	c.judgeCombinations(n, p, &v)
	switch n.Kind {
	case tree.Table:
		c.judgeTable(n, p, &v)
	case tree.Array:
		c.judgeArray(n, p, &v)
	}
	return v
}

// judgeCombinations applies the keywords that lay other schemas on the same value.
func (c checker) judgeCombinations(n *tree.Node, p *part, v *verdict) {
	v.include(c.judge(n, p.ref))
	for _, member := range p.allOf {
		v.include(c.judge(n, member))
	}
	if p.anyOf != nil {
		c.judgeUnion(n, p.anyOf, v)
	}
	if p.oneOf != nil && c.judgeUnion(n, p.oneOf, v) > 1 {
		v.add(ambiguous(n, p.oneOf)...)
	}
	if excluded := c.judge(n, p.not); p.not != nil && excluded.fits() {
		v.add(about(n, diag.BadValue, "is ruled out by the schema's \"not\""))
	}
	if p.condition == nil {
		return
	}
	if condition := c.judge(n, p.condition); condition.fits() {
		v.include(condition)
		v.include(c.judge(n, p.then))
	} else {
		v.include(c.judge(n, p.otherwise))
	}
}

// distinct sorts mistakes, and keeps one for each key. A key that was misspelt is not also missing.
func distinct(mistakes []mistake) []mistake {
	slices.SortStableFunc(mistakes, func(a, b mistake) int {
		return cmp.Or(cmp.Compare(a.problem.Span.Start, b.problem.Span.Start), cmp.Compare(a.problem.Path, b.problem.Path))
	})
	covered := map[string]bool{}
	for _, found := range mistakes {
		if found.meant != "" {
			covered[found.meant] = true
		}
	}
	return slices.DeleteFunc(mistakes, func(found mistake) bool {
		isRepeat := covered[found.problem.Path]
		covered[found.problem.Path] = true
		return isRepeat
	})
}
