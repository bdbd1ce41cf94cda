package lsp

import (
	"context"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
)

// query answers a request that changes nothing.
type query func(ctx context.Context, now state, params []byte) (any, error)

// queryFor returns nil for an unknown method.
func queryFor(method string) query {
	switch method {
	case protocol.MethodTextDocumentCodeAction:
		return typedQuery(state.codeActions)
	case protocol.MethodTextDocumentCompletion:
		return typedQuery(state.completion)
	case protocol.MethodTextDocumentHover:
		return typedQuery(state.hover)
	case protocol.MethodTextDocumentDefinition:
		return typedQuery(state.definition)
	case protocol.MethodTextDocumentReferences:
		return typedQuery(state.references)
	case protocol.MethodTextDocumentInlayHint:
		return typedQuery(state.inlayHints)
	}
	return nil
}

// handlerFor returns nil for a notification that the server has no use for.
func (s *server) handlerFor(method string) func(params []byte) error {
	switch method {
	case protocol.MethodInitialized:
		return s.initialized
	case protocol.MethodCancelRequest:
		return typedHandler(s.cancelRequest)
	case protocol.MethodTextDocumentDidOpen:
		return typedHandler(s.didOpen)
	case protocol.MethodTextDocumentDidChange:
		return typedHandler(s.didChange)
	case protocol.MethodTextDocumentDidSave:
		return typedHandler(s.didSave)
	case protocol.MethodTextDocumentDidClose:
		return typedHandler(s.didClose)
	case protocol.MethodWorkspaceDidChangeWatchedFiles:
		return s.didChangeWatchedFiles
	case protocol.MethodWorkspaceDidChangeWorkspaceFolders:
		return typedHandler(s.didChangeFolders)
	}
	return nil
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
