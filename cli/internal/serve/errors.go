package serve

import (
	"encoding/json"
	"errors"
	"strings"

	"github.com/regimen/regimen/internal/syntax/diag"
)

// The kinds of error, which the package's comment explains. An error that is given none is of kindValue.
const (
	kindConfig   = "config"
	kindState    = "state"
	kindJob      = "job"
	kindValue    = "value"
	kindProtocol = "protocol"
	kindPanic    = "panic"
)

// codeFailed is the JSON-RPC code of every error, since its kind tells more.
const codeFailed = -32000

type kindError struct {
	error
	kind string
}

func (e *kindError) Unwrap() error { return e.error }

// withKind gives an error its kind. It returns nil for nil.
func withKind(kind string, err error) error {
	if err == nil {
		return nil
	}
	return &kindError{error: err, kind: kind}
}

type replyError struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
	Data    struct {
		Kind        string   `json:"kind"`
		Diagnostics reported `json:"diagnostics"`
	} `json:"data"`
}

func replyErrorOf(err error) *replyError {
	reply := &replyError{Code: codeFailed, Message: err.Error()}
	reply.Data.Kind = kindValue
	if diagnostics, ok := errors.AsType[diag.List](err); ok {
		reply.Message = render(diagnostics)
		reply.Data.Kind, reply.Data.Diagnostics = kindConfig, reported(diagnostics)
	} else if known, ok := errors.AsType[*kindError](err); ok {
		reply.Data.Kind = known.kind
	}
	return reply
}

// reported is diagnostics as lint prints them in JSON. Each also has the member "report", which lint prints as text.
type reported diag.List

// MarshalJSON implements [json.Marshaler].
func (r reported) MarshalJSON() ([]byte, error) {
	all := make([]map[string]any, len(r))
	for i, d := range r {
		all[i] = map[string]any{"report": render(diag.List{d})}
		members, err := d.MarshalJSON()
		if err := errors.Join(err, json.Unmarshal(members, &all[i])); err != nil {
			return nil, err
		}
	}
	return json.Marshal(all)
}

func render(diagnostics diag.List) string {
	var text strings.Builder
	_ = diagnostics.Render(&text, false) // Writing to memory cannot fail.
	return strings.TrimSuffix(text.String(), "\n")
}
