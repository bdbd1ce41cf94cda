package serve

import (
	"errors"
	"fmt"
	"strings"

	"github.com/regimen/regimen/config"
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

// The codes that JSON-RPC defines.
const (
	codeParse     = -32700
	codeNoMethod  = -32601
	codeBadParams = -32602
	codeFailed    = -32000
)

type kindError struct {
	kind string
	code int
	err  error
}

func (e *kindError) Error() string { return e.err.Error() }
func (e *kindError) Unwrap() error { return e.err }

// withKind gives an error its kind. It returns nil for nil.
func withKind(kind string, err error) error {
	if err == nil {
		return nil
	}
	return &kindError{kind: kind, code: codeFailed, err: err}
}

func protocolErrorf(code int, format string, args ...any) error {
	return &kindError{kind: kindProtocol, code: code, err: fmt.Errorf(format, args...)}
}

type replyError struct {
	Code    int       `json:"code"`
	Message string    `json:"message"`
	Data    errorData `json:"data"`
}

type errorData struct {
	Kind        string       `json:"kind"`
	Diagnostics []diagnostic `json:"diagnostics,omitempty"`
}

func replyErrorOf(err error) *replyError {
	if diagnostics, ok := errors.AsType[config.Diagnostics](err); ok {
		data := errorData{Kind: kindConfig, Diagnostics: withReports(diagnostics)}
		return &replyError{Code: codeFailed, Message: render(diagnostics), Data: data}
	}
	if known, ok := errors.AsType[*kindError](err); ok {
		return &replyError{Code: known.code, Message: err.Error(), Data: errorData{Kind: known.kind}}
	}
	return &replyError{Code: codeFailed, Message: err.Error(), Data: errorData{Kind: kindValue}}
}

// diagnostic is what lint prints as JSON, with what it prints as text.
type diagnostic struct {
	config.Diagnostic
	Report string `json:"report"`
}

func withReports(diagnostics config.Diagnostics) []diagnostic {
	reported := make([]diagnostic, len(diagnostics))
	for i, d := range diagnostics {
		reported[i] = diagnostic{Diagnostic: d, Report: render(config.Diagnostics{d})}
	}
	return reported
}

func render(diagnostics config.Diagnostics) string {
	var text strings.Builder
	_ = diagnostics.Render(&text, config.RenderOptions{}) // Writing to memory cannot fail.
	return strings.TrimSuffix(text.String(), "\n")
}
