package lint

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/regimen/regimen/internal/engine/bind"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/mend"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/registry"
)

// Components asks each built block for its warnings, from the outermost ones in.
func Components(b *bind.Binder, length Length) diag.List {
	l := linter{
		binder: b, stepsFrom: length.From, run: registry.Span{End: length.Steps, Epoch: length.Epoch},
		judged: map[*bind.Block][]registry.Span{}, warned: map[*bind.Block]bool{}, secret: map[*tree.Node]bool{},
	}
	if length.Steps == 0 {
		l.run.End = registry.Endless
		l.stepsFrom = nil
	}
	inner := map[*bind.Block]bool{}
	for _, block := range b.Blocks {
		for _, child := range block.Children {
			inner[child] = true
		}
	}
	for _, block := range b.Blocks {
		if !inner[block] || slices.ContainsFunc(block.Aliases, handsToProgram) {
			l.outermost = block
			l.concealer = nil
			l.visitWhole(block, purposeOf(block))
		}
	}
	return l.problems
}

// visitWhole judges a block that the program, or a block of another registry, may ask for any step of the run.
func (l *linter) visitWhole(block *bind.Block, purpose registry.Purpose) {
	span := l.run
	span.Purpose = purpose
	if !l.visit(block, span) || l.warned[block] || block.Object == nil || block.Awaits != nil {
		return
	}
	if rules, _ := block.Entry.Registry.WholeRules.(func(any, *registry.Pass)); rules != nil {
		l.consult(block, func(pass *registry.Pass) { rules(block.Object, pass) }, span)
	}
}

// handsToProgram reports whether a plain key that names a block is the program's to read, and does not only pass the block on.
func handsToProgram(alias *tree.Node) bool { return !alias.Referenced }

type linter struct {
	binder    *bind.Binder
	run       registry.Span
	stepsFrom *tree.Node // the key that gave the run's length, or nil
	outermost *bind.Block
	concealer *bind.Concealer                 // of the secrets in outermost; nil until a warning needs it
	judged    map[*bind.Block][]registry.Span // the spans in which each block has been judged
	warned    map[*bind.Block]bool            // the blocks that have a warning, or hold a block that has one
	secret    map[*tree.Node]bool             // whether a node depends on a variable, for those that have been searched
	problems  diag.List
}

// mostSpans bounds the work on a shared block, which exponentially many paths can lead to.
const mostSpans = 32

// visit judges a block in a span, and reports whether that was still to do.
func (l *linter) visit(block *bind.Block, span registry.Span) (isNew bool) {
	judged := l.judged[block]
	isThisSpan := func(other registry.Span) bool { return reflect.DeepEqual(other, span) }
	if len(judged) == mostSpans || slices.ContainsFunc(judged, isThisSpan) {
		return false
	}
	l.judged[block] = append(judged, span)

	var descended map[*bind.Block]bool
	// A dataset that only holds one which awaits its sizes, as a blend does, can be judged by its own parameters.
	holdsAwaited := block.Awaits != nil && block.Awaits != block.Node && block.Awaits.Marker() != nil && block.Awaits.Marker().Key == block.Node.Marker().Key
	if own, ok := block.Object.(registry.Linter); ok && (block.Awaits == nil || holdsAwaited) {
		descended = l.consult(block, own.Lint, span)
	}
	for _, child := range block.Children {
		switch {
		case descended[child]:
		case child.Node.Marker().Key == block.Node.Marker().Key, block.Node.Marker().IsLost():
			l.visit(child, registry.Span{Purpose: span.Purpose}) // A wrapper that does not say may ask for any step.
		default:
			l.visitWhole(child, purposeIn(block.Node, child))
		}
		l.warned[block] = l.warned[block] || l.warned[child]
	}

	// The common rules see only an outcome, so they give way to any rule that has named a cause.
	endsWithRun := span.Bounded() && span.Offset+span.End == l.run.End
	if !endsWithRun || l.warned[block] || block.Object == nil || block.Awaits != nil {
		return true
	}
	if rules, _ := block.Entry.Registry.CommonRules.(func(any, *registry.Pass)); rules != nil {
		l.consult(block, func(pass *registry.Pass) { rules(block.Object, pass) }, span)
	}
	return true
}

// consult runs rules on a block. It returns the children that the rules descended into.
func (l *linter) consult(block *bind.Block, rules func(*registry.Pass), span registry.Span) (descended map[*bind.Block]bool) {
	defer func() {
		if cause := recover(); cause != nil {
			l.reportFailure(block, "its lint rules panicked: "+l.conceal().Message(fmt.Sprint(cause)))
		}
	}()
	descended = map[*bind.Block]bool{}
	rules(&registry.Pass{
		Span: span,
		Report: func(w registry.Warning) {
			if !slices.Contains(span.Muted, w.Code) && (span.Purpose != registry.ForOther || !slices.Contains(aboutRates, w.Code)) {
				l.warned[block] = true
				l.report(block, w)
			}
		},
		Descend: func(param string, inner registry.Span) {
			if child := l.childAt(block, param); child != nil {
				descended[child] = true
				if inner.Purpose = registry.ForUnknown; child.Entry != nil && child.Entry.Registry == block.Entry.Registry {
					inner.Purpose = span.Purpose
				}
				l.visit(child, inner)
			}
		},
	})
	return descended
}

// childAt returns the block at a key path among the parameters of another, or nil.
func (l *linter) childAt(block *bind.Block, param string) *bind.Block {
	field, path := block.Entry.Params.FieldOn(param)
	if field == nil {
		l.reportFailure(block, fmt.Sprintf("it descends into %q, which is none of its parameters", param))
		return nil
	}
	value, left := block.Params.Follow(path)
	if len(left) > 0 {
		return nil
	}
	return l.binder.BlockOf(value.Block)
}

// reportFailure reports a fault in the rules themselves.
func (l *linter) reportFailure(block *bind.Block, message string) {
	l.problems.Add(diag.AtValue(block.Node.Marker(), diag.BuildFailed, "%s", message)).Under(block.Node.Label())
}

func (l *linter) report(block *bind.Block, w registry.Warning) {
	_, path := block.Entry.Params.FieldOn(w.Param)
	at, _ := block.Node.Follow(path)
	if at == block.Node {
		at = block.Node.Marker()
	}
	problem := diag.AtValue(at, w.Code, "%s", l.conceal().Message(w.Message)).Under(block.Node.Label())
	// However many spans a shared block is judged in, one cause gives one warning.
	problem.Cause = diag.Cause{Origin: at.Origin, Complaint: w.Code + " " + w.Param}
	l.problems.Add(problem).AsWarning().WithHint(l.conceal().Hint(w.Hint))
	if w.NewValue != "" && !l.hasSecret() {
		problem.Fix = mend.Set(block.Node, path, w.NewValue)
	}
}

// hasSecret reports whether an environment variable may have gone into a value that a rule suggests under the outermost block in hand.
func (l *linter) hasSecret() bool {
	for _, n := range []*tree.Node{l.outermost.Node, l.stepsFrom} {
		if _, isKnown := l.secret[n]; !isKnown && n != nil {
			_, l.secret[n] = n.DependsOnEnv()
		}
	}
	return l.secret[l.outermost.Node] || l.secret[l.stepsFrom]
}

// conceal returns the concealer for the warnings under the outermost block in hand.
func (l *linter) conceal() *bind.Concealer {
	if l.concealer != nil {
		return l.concealer
	}
	if from := l.stepsFrom; from != nil && from.IsSecret() {
		l.concealer = bind.NewConcealer(l.outermost.Node, from)
	} else {
		l.concealer = bind.NewConcealer(l.outermost.Node)
		l.concealer.Reveal(l.run.End)
	}
	return l.concealer
}
