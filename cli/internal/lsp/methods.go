package lsp

import (
	"context"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
)

// query answers a request that changes nothing.
type query func(ctx context.Context, now state, params []byte) (any, error)

var queries = map[string]query{
	protocol.MethodTextDocumentCodeAction: typedQuery(state.codeActions),
	protocol.MethodTextDocumentCompletion: typedQuery(state.completion),
	protocol.MethodTextDocumentHover:      typedQuery(state.hover),
	protocol.MethodTextDocumentDefinition: typedQuery(state.definition),
	protocol.MethodTextDocumentReferences: typedQuery(state.references),
	protocol.MethodTextDocumentInlayHint:  typedQuery(state.inlayHints),
}

// handlers returns the notifications that the server has a use for.
func (s *server) handlers() map[string]func(params []byte) error {
	return map[string]func([]byte) error{
		protocol.MethodInitialized:                        s.initialized,
		protocol.MethodCancelRequest:                      typedHandler(s.cancelRequest),
		protocol.MethodTextDocumentDidOpen:                typedHandler(s.didOpen),
		protocol.MethodTextDocumentDidChange:              typedHandler(s.didChange),
		protocol.MethodTextDocumentDidSave:                typedHandler(s.didSave),
		protocol.MethodTextDocumentDidClose:               typedHandler(s.didClose),
		protocol.MethodWorkspaceDidChangeWatchedFiles:     s.didChangeWatchedFiles,
		protocol.MethodWorkspaceDidChangeWorkspaceFolders: typedHandler(s.didChangeFolders),
	}
}

func typedQuery[P any](answer func(state, context.Context, *P) any) query {
	return func(ctx context.Context, now state, raw []byte) (any, error) {
		params, err := decode[P](raw)
		if err != nil {
			return nil, err
		}
		return answer(now, ctx, params), nil
	}
}

func typedHandler[P any](handle func(*P) error) func([]byte) error {
	return func(raw []byte) error {
		params, err := decode[P](raw)
		if err != nil {
			return err
		}
		return handle(params)
	}
}

func decode[P any](raw []byte) (*P, error) {
	params := new(P)
	if err := protocol.Unmarshal(raw, params); err != nil {
		return nil, jsonrpc2.Errorf(jsonrpc2.InvalidParams, "cannot read the parameters: %v", err)
	}
	return params, nil
}
