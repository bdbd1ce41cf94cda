// Package lint finds configs that build and still waste the run.
package lint

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/regimen/regimen/internal/engine/bind"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/registry"
)

// Run is what the rules are told about the run.
type Run struct {
	Span registry.Span
	// StepsFrom is the key that gave the run's length, if one did.
	StepsFrom *tree.Node
}

// Components asks each built block for its warnings, from the outermost ones in.
func Components(b *bind.Binder, run Run) diag.List {
	l := linter{binder: b, run: run, spans: map[*bind.Block][]string{}}
	inner := map[*bind.Block]bool{}
	for _, block := range b.Blocks {
		for _, child := range block.Children {
			inner[child] = true
		}
	}
	for _, block := range b.Blocks {
		// A plain key that names the block hands it to the program, unless it only passes it on to another block.
		if !inner[block] || slices.ContainsFunc(block.Aliases, func(n *tree.Node) bool { return !n.Referenced }) {
			l.outermost = block
			l.visit(block, run.Span)
		}
	}
	return l.problems
}

type linter struct {
	binder    *bind.Binder
	run       Run
	outermost *bind.Block
	spans     map[*bind.Block][]string // in which each block has been judged
	problems  diag.List
}

// mostSpans bounds the work on a shared block, which exponentially many paths can lead to.
const mostSpans = 32

func (l *linter) visit(block *bind.Block, span registry.Span) {
	id := fmt.Sprint(span)
	if len(l.spans[block]) == mostSpans || slices.Contains(l.spans[block], id) {
		return
	}
	l.spans[block] = append(l.spans[block], id)
	visited := map[*bind.Block]bool{}
	if rules, ok := block.Object.(registry.Linter); ok {
		l.consult(block, rules, &registry.Pass{
			Span: span,
			Report: func(w registry.Warning) {
				if !slices.Contains(span.Muted, w.Code) {
					l.report(block, w)
				}
			},
			Descend: func(param string, span registry.Span) {
				if child := l.childAt(block, param); child != nil {
					visited[child] = true
					l.visit(child, span)
				}
			},
		})
	}
	for _, child := range block.Children {
		switch {
		case visited[child]:
		case child.Node.Marker().Key == block.Node.Marker().Key:
			l.visit(child, registry.Span{})
		default:
			l.visit(child, l.run.Span)
		}
	}
}

func (l *linter) consult(block *bind.Block, rules registry.Linter, pass *registry.Pass) {
	defer func() {
		if cause := recover(); cause != nil {
			message := bind.Conceal(fmt.Sprint(cause), block.Node)
			l.problems.Add(diag.AtValue(block.Node.Marker(), diag.BuildFailed, "%s: its lint rules panicked: %s", block.Node.Label(), message))
		}
	}()
	rules.Lint(pass)
}

func (l *linter) childAt(block *bind.Block, param string) *bind.Block {
	path, _ := tree.ParsePath(param)
	if len(path) == 0 || block.Entry.Params.Field(path[0]) == nil {
		panic(fmt.Sprintf("it descends into %q, which is none of its parameters", param)) // consult reports it.
	}
	if n := block.Node.Find(path); n != nil {
		return l.binder.BlockAt(n)
	}
	return nil
}

func (l *linter) report(block *bind.Block, w registry.Warning) {
	at := cmp.Or(block.Node.Get(w.Param), block.Node.Marker())
	conceal := func(text string) string {
		return bind.Conceal(text, l.outermost.Node, cmp.Or(l.run.StepsFrom, block.Node))
	}
	problem := l.problems.Add(diag.AtValue(at, w.Code, "%s: %s", block.Node.Label(), conceal(w.Message)))
	problem.Warning, problem.Hint = true, conceal(w.Hint)
	// However many spans a shared block is judged in, one cause gives one warning.
	problem.Cause = diag.Cause{Origin: at.Origin, Complaint: w.Code + " " + w.Param}
}
