package engine

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/regimen/regimen/internal/catalog"
	"github.com/regimen/regimen/internal/engine/bind"
	"github.com/regimen/regimen/internal/engine/typed"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/expr"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording"
	"github.com/regimen/regimen/internal/wording/suggest"
)

// caller runs the registered functions that a config's references call. The result of a call may feed
// another reference, so the blocks among its arguments go through the later stages ahead of the rest.
type caller struct {
	tree *typed.Tree
	// binder builds each block once for all calls. The objects are only the functions' to see.
	binder *bind.Binder
}

func newCaller(options Options, data *bind.Data) *caller {
	binder := &bind.Binder{Set: options.Set, AllowUnknown: options.AllowUnknown, Data: data}
	return &caller{tree: typed.New(options.Set), binder: binder}
}

// Call implements [interpolate.Functions].
func (c *caller) Call(name string, args []expr.Argument) (*tree.Node, error) {
	function := c.tree.Set.Function(name)
	if function == nil {
		var registered []string
		for _, other := range c.tree.Set.Functions() {
			registered = append(registered, other.Name)
		}
		unknown := expr.UnknownFunction(name, registered)
		if strings.Contains(name, ".") { // Plugins give their names a prefix.
			unknown.Hint += "; if a plugin provides it, the config needs that plugin's binary"
		}
		return nil, unknown
	}
	table, err := argumentTable(function, args)
	if err != nil {
		return nil, &expr.Error{Message: fmt.Sprintf("in %s(), %v", name, err), Code: diag.Calc}
	}
	if function.AwaitsPlugin() {
		return nil, c.checkDeclared(function, args, table)
	}
	if slices.ContainsFunc(args, func(arg expr.Argument) bool { return arg.Value.Kind == tree.Invalid }) {
		return tree.NewInvalid(), nil
	}
	arguments := c.tree.As(table, function.Params)
	number, fault := c.binder.Call(function, &arguments)
	if fault != nil {
		if awaited := c.awaitedBy(&arguments); awaited != nil {
			return nil, onlyDeclared(name, awaited.Name, awaited)
		}
		return nil, callError(function, args, fault)
	}
	if number != nil {
		return tree.NewScalar(number), nil
	}
	if block := c.binder.AwaitedIn(&arguments); block != nil {
		return &tree.Node{Kind: tree.Invalid, Ref: &tree.Ref{Awaited: &tree.Awaited{Block: block}}}, nil
	}
	return tree.NewInvalid(), nil
}

// checkDeclared returns why the call of a function that is only declared has no result: a mistake in its arguments, or else the lack of its code.
func (c *caller) checkDeclared(function *catalog.Entry, args []expr.Argument, table *tree.Node) *expr.Error {
	arguments := c.tree.As(table, function.Params)
	if fault := c.binder.CheckCall(function, &arguments); fault != nil {
		return callError(function, args, fault)
	}
	return onlyDeclared(function.Name, "it", function)
}

// onlyDeclared returns the error of a call that needs the code of an entry, which the message calls subject.
func onlyDeclared(function, subject string, entry *catalog.Entry) *expr.Error {
	return &expr.Error{
		Message: fmt.Sprintf("%s() cannot be worked out, since %s is only declared", function, subject),
		Hint:    entry.PluginHint(),
		Code:    diag.NeedsPlugin,
	}
}

// callError returns the fault of a call as an error of its calculation.
func callError(function *catalog.Entry, args []expr.Argument, fault *diag.Diagnostic) *expr.Error {
	return &expr.Error{
		Message:    fmt.Sprintf("in %s(), %s", function.Name, fault.Text()),
		Hint:       fault.Hint,
		Correction: misspeltArgument(function, args, fault),
		Code:       diag.Calc,
		Incomplete: fault.Incomplete,
	}
}

// misspeltArgument returns the correction for the first argument that has a name which the function lacks, if that is the fault.
func misspeltArgument(function *catalog.Entry, args []expr.Argument, fault *diag.Diagnostic) *expr.Correction {
	known := function.Params.Keys()
	isUnknown := func(arg expr.Argument) bool { return arg.Name != "" && !slices.Contains(known, arg.Name) }
	first := slices.IndexFunc(args, isUnknown)
	if fault.Code != diag.UnknownParameter || first < 0 {
		return nil
	}
	written := args[first].Name
	meant, ok := suggest.Nearest(written, known)
	if !ok || slices.ContainsFunc(args, func(arg expr.Argument) bool { return arg.Name == meant }) {
		return nil
	}
	return expr.ArgumentCorrection(function.Name, written, meant, suggest.IsSure(written, meant, known))
}

// awaitedBy returns a component among the arguments of a call whose code is in a plugin that this binary lacks, or nil.
func (c *caller) awaitedBy(arguments *typed.Value) *catalog.Entry {
	var blocks []*bind.Block
	for _, argument := range arguments.Items {
		if block := c.binder.BlockOf(argument.Block); block != nil {
			blocks = append(blocks, block)
		}
	}
	return awaitedIn(blocks, map[*bind.Block]bool{})
}

// errors returns the mistakes in the blocks that functions were given. Checking will find most of them again, and a report has each once.
func (c *caller) errors() diag.List {
	return c.binder.Problems.Without(func(p *diag.Diagnostic) bool { return p.Warning })
}

// argumentTable returns the arguments of a call as a table of the function's parameters.
func argumentTable(function *catalog.Entry, args []expr.Argument) (*tree.Node, error) {
	positional := slices.DeleteFunc(slices.Clone(function.Params.Fields), func(f *catalog.Field) bool { return f.Optional })
	table := &tree.Node{Kind: tree.Table}
	for i, arg := range args {
		key := arg.Name
		if key == "" {
			if i > 0 && args[i-1].Name != "" {
				return nil, errors.New("an argument without a name follows one that has a name")
			}
			if i >= len(positional) {
				return nil, fmt.Errorf("argument %d needs a name; the names are %s", i+1, cmp.Or(wording.List(function.Params.Keys(), "and"), "none"))
			}
			key = positional[i].Key
		}
		if table.Get(key) != nil {
			return nil, fmt.Errorf("%s is given twice", key)
		}
		alias := &tree.Node{Key: key, Ref: arg.Value.RefOfAlias()}
		alias.Become(arg.Value)
		table.Add(alias)
	}
	return table, nil
}
