package engine

import (
	"fmt"

	"github.com/regimen/regimen/internal/catalog"
	"github.com/regimen/regimen/internal/engine/bind"
	"github.com/regimen/regimen/internal/engine/lint"
	"github.com/regimen/regimen/internal/export"
	"github.com/regimen/regimen/internal/export/recipe"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording"
)

// This file gives what a checked config means, in the forms of package export. Each form needs a config with no errors.

// Meaning returns what the value at a key path means, to be printed, hashed or compared.
func (k *Checked) Meaning(path string) (*export.Value, error) {
	segments, err := k.segmentsOf(path)
	if err != nil {
		return nil, err
	}
	return k.meaning().Find(segments), nil
}

// ExportOptions adjusts [Checked.TOML] and [Checked.JSON]. Its fields are those of config.ExportOptions.
type ExportOptions struct{ Origins, KeepEnv, ShowEnv, KeepReferences bool }

// TOML returns the config as a file that stands alone. People keep and share that, so by default it has no variable's value.
func (k *Checked) TOML(options ExportOptions) ([]byte, error) {
	if err := k.Err(); err != nil {
		return nil, err
	}
	style := export.Style{Origins: options.Origins, KeepEnv: options.KeepEnv || !options.ShowEnv}
	if !options.KeepEnv {
		style.LookupEnv = k.config.options.LookupEnv
	}
	style.Trial = k.config.options.Job.Trial
	if options.KeepReferences {
		return k.meaning().Record(k.config.Top, style), nil
	}
	return k.meaning().TOML(style), nil
}

// JSON is [Checked.TOML] for programs, with shared blocks spelt out and with the values of variables.
func (k *Checked) JSON(options ExportOptions) ([]byte, error) {
	if err := k.Err(); err != nil {
		return nil, err
	}
	data, err := k.meaning().JSON(export.Style{Origins: options.Origins, KeepEnv: options.KeepEnv})
	if err != nil {
		return nil, k.ErrorOf(diag.In(k.config.Top, tree.Span{}, diag.Limit, "%v", err))
	}
	return data, nil
}

// Fingerprint hashes the value at a key path without the keys at the paths of ignore. All the paths start at the root.
func (k *Checked) Fingerprint(path string, ignore ...string) (string, error) {
	hashed, err := k.segmentsOf(path)
	if err != nil {
		return "", err
	}
	var ignored []*export.Value
	var errs diag.List
	for _, key := range ignore {
		_, problem := k.Find(key)
		segments, _ := tree.ParsePath(key) // Find reports a malformed path.
		switch {
		case problem != nil:
			errs.Add(problem).Message = "cannot ignore a key: " + problem.Message
		case tree.HasPrefix(hashed, segments):
			errs.Add(diag.In(k.config.Top, tree.Span{}, diag.BadReference,
				"cannot ignore %s: nothing would be left to hash", wording.Brief(key)))
		default:
			ignored = append(ignored, k.meaning().Find(segments))
		}
	}
	if len(errs) > 0 {
		return "", k.ErrorOf(errs...)
	}
	return k.meaning().Find(hashed).Fingerprint(ignored...), nil
}

// Diff returns what differs in meaning from a to b, or else the errors of both.
func Diff(a, b *Checked) ([]export.Change, error) {
	var report diag.Report
	report.Add(a.config.Top, a.Errors())
	report.Add(b.config.Top, b.Errors())
	if errs := report.List(); len(errs) > 0 {
		return nil, errs
	}
	return export.Diff(a.meaning(), b.meaning()), nil
}

// IsHarmedIn reports whether the config means something else after an edit of its files, or has gained an error.
// Unlike [Diff], it judges a config that has errors too, since that may yet be mended.
func (k *Checked) IsHarmedIn(edited *Checked) bool {
	return len(edited.Errors()) > len(k.Errors()) || len(export.Diff(k.meaning(), edited.meaning())) > 0
}

// Filled returns the bytes of the top file with its missing defaults added.
func (k *Checked) Filled() ([]byte, error) {
	if err := k.ErrorOf(k.Errors().Without(k.config.forgives)...); err != nil {
		return nil, err
	}
	top := k.config.Top
	if lint.IsPartial(top) {
		// A default that was written into a part would beat the value of the base that it is combined with.
		return k.config.Encoding.Encode(top.Text)
	}
	if top.IsNotTOML {
		return nil, fmt.Errorf("%s is not TOML, so its defaults cannot be filled in", top.Name)
	}
	return k.config.Encoding.Encode(export.Fill(top, &k.tree.Root))
}

// Recipe tells a program in another language how to build the value at a key path. If the program wants a
// type there, the value is checked against that first. Otherwise wanted is nil.
func (k *Checked) Recipe(path string, wanted *catalog.Type) (recipe.Recipe, error) {
	segments, err := k.segmentsOf(path)
	if err != nil {
		return recipe.Recipe{}, err
	}
	value, _ := k.tree.Root.Follow(segments)
	if awaited := k.binder.AwaitedIn(value); awaited != nil {
		return recipe.Recipe{}, k.ErrorOf(bind.NeedsData(value.Node, awaited))
	}
	errs := NeedsFolder(value.Node)
	if wanted != nil && errs == nil {
		own := k.config.Check() // A number that stands for a block adds to the typed tree.
		value = new(own.tree.As(value.Node, wanted))
		errs = own.binder.CheckAs(value, wanted)
	}
	if errs != nil {
		return recipe.Recipe{}, k.ErrorOf(errs...)
	}
	steps, errs := recipe.Of(k.tree.Set, value, wanted)
	return steps, k.ErrorOf(errs...)
}

// NeedsFolder returns an error for each value in n that needs the folder of a job, where there is no job.
func NeedsFolder(n *tree.Node) (errs diag.List) {
	for n := range n.All() {
		if n.LacksFolder() {
			errs.Add(diag.AtValue(n, diag.BadReference, "needs the job's folder, and the config was loaded with none")).
				About(n.Label()).WithHint("pass output= to regimen.load, or config.Output in Go")
		}
	}
	return errs
}
