package serve

import (
	"encoding/json"
	"slices"
	"time"

	"github.com/regimen/regimen/internal/engine"
	"github.com/regimen/regimen/internal/engine/bind"
	"github.com/regimen/regimen/internal/export"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/tree"
)

type valuesResult struct {
	// Value is what resolve prints as JSON, in which dates, nan and inf are strings.
	Value json.RawMessage `json:"value"`
	// Floats and Times are the places of those strings. A place is the keys and indexes that lead to it.
	Floats [][]any `json:"floats"`
	Times  [][]any `json:"times"`
	// Unknown has the values that are still references, since they need sizes or the job's folder.
	Unknown []unknownValue `json:"unknown"`

	isMasked bool
	checked  *engine.Checked
}

type unknownValue struct {
	Place []any `json:"place"`
	// Why is the error to raise if the program uses the value.
	Why *replyError `json:"why"`
}

type valuesParams struct {
	pathParams
	// Masked asks for the references in place of the values that depend on variables.
	Masked bool `json:"masked"`
}

func values(c *loaded, p valuesParams) (*valuesResult, error) {
	meaning, err := c.checked.Meaning(p.Path)
	if err == nil && !p.Masked {
		err = c.refuseChanged(p.Path)
	}
	if err != nil {
		return nil, err
	}
	text, err := meaning.JSON(export.Style{KeepEnv: p.Masked})
	if err != nil {
		return nil, err
	}
	result := &valuesResult{Value: text, Floats: [][]any{}, Times: [][]any{}, Unknown: []unknownValue{}, isMasked: p.Masked, checked: c.checked}
	result.findStrings(meaning, []any{})
	return result, nil
}

// findStrings records the places in v, which is at place, of the values that JSON can only have as strings.
func (r *valuesResult) findStrings(v *export.Value, place []any) {
	if r.isMasked && !v.Kind.IsContainer() && v.Node.Masked() != "" {
		return
	}
	var why diag.List
	switch scalar := v.Scalar.(type) {
	case string:
		if v.Node.LacksFolder() {
			why = engine.NeedsFolder(v.Node)
		}
	case *tree.Awaited:
		why.Add(bind.NeedsData(v.Node, scalar.Block))
	case float64:
		if !isFinite(scalar) {
			r.Floats = append(r.Floats, slices.Clone(place))
		}
	case time.Time:
		r.Times = append(r.Times, slices.Clone(place))
	}
	if why != nil {
		r.Unknown = append(r.Unknown, unknownValue{slices.Clone(place), replyErrorOf(r.checked.ErrorOf(why...))})
	}
	for i, item := range v.Items {
		if v.Kind == tree.Array {
			r.findStrings(item, append(place, i))
		} else {
			r.findStrings(item, append(place, item.Key))
		}
	}
}

type fingerprintParams struct {
	Path   string   `json:"path"`
	Ignore []string `json:"ignore"`
}

// fingerprint and lint check the config anew, so that their answers are those of the
// commands, whatever has been built since and whatever scores it has been given.
func fingerprint(c *loaded, p fingerprintParams) (string, error) {
	if err := c.refuseChanged(p.Path, p.Ignore...); err != nil {
		return "", err
	}
	return c.checked.Config().WithoutData().Check().Fingerprint(p.Path, p.Ignore...)
}

func lint(c *loaded, _ nothing) (reported, error) {
	return reported(c.checked.Config().Check().Lint()), nil
}
