package serve

import (
	"errors"
	"fmt"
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
	Kind string `json:"kind"`
	reported
}

func replyErrorOf(err error) *replyError {
	if diagnostics, ok := errors.AsType[diag.List](err); ok {
		data := errorData{Kind: kindConfig, reported: withReports(diagnostics)}
		return &replyError{Code: codeFailed, Message: render(diagnostics), Data: data}
	}
	if known, ok := errors.AsType[*kindError](err); ok {
		return &replyError{Code: known.code, Message: err.Error(), Data: errorData{Kind: known.kind}}
	}
	return &replyError{Code: codeFailed, Message: err.Error(), Data: errorData{Kind: kindValue}}
}

// reported is diagnostics as lint prints them in JSON, and each of them as it prints it in text.
type reported struct {
	Diagnostics diag.List `json:"diagnostics,omitempty"`
	Reports     []string  `json:"reports,omitempty"`
}

func withReports(diagnostics diag.List) reported {
	r := reported{Diagnostics: diagnostics}
	for _, d := range diagnostics {
		r.Reports = append(r.Reports, render(diag.List{d}))
	}
	return r
}

func render(diagnostics diag.List) string {
	var text strings.Builder
	_ = diagnostics.Render(&text, false) // Writing to memory cannot fail.
	return strings.TrimSuffix(text.String(), "\n")
}
