package lsp

import (
	"bytes"
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"
)

const (
	// pause is how long a round waits for further keys.
	pause = 10 * time.Millisecond
	// overlapAfter is how long a round waits for the one before it to notice that it has been
	// ended. Slow rounds then do not pile up, and one that is stuck does not hold up all others.
	overlapAfter = 300 * time.Millisecond
)

// publisher pushes diagnostics in rounds. A round covers one state, and sends nothing once the next has started.
type publisher struct {
	outbox *outbox

	mu     sync.Mutex
	cancel context.CancelFunc // ends the last round
	done   chan struct{}      // is closed when the last round has returned
	shown  map[string]shown   // by the ID of the file
}

// shown is what the client was last sent for a file.
type shown struct {
	uri     uri.URI
	isEmpty bool
	// params is the whole message, or nil if the file is to be published even if nothing has changed.
	params []byte
}

func newPublisher(outbox *outbox) *publisher {
	p := &publisher{outbox: outbox, cancel: func() {}, done: make(chan struct{}), shown: map[string]shown{}}
	close(p.done)
	return p
}

// start begins a round for a new state. Edited is the ID of the file whose event made that state, or "".
func (p *publisher) start(now state, edited string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if last, isShown := p.shown[edited]; isShown {
		last.params = nil
		p.shown[edited] = last
	}
	p.cancel()
	ctx, cancel := context.WithCancel(context.Background())
	previous, done := p.done, make(chan struct{})
	p.cancel, p.done = cancel, done
	go func() {
		defer close(done)
		if awaitTurn(ctx, previous) {
			_ = guard(p.outbox, func() error { return p.round(ctx, now, edited) }) // The guard logs a panic.
		}
	}()
}

// awaitTurn waits until a round may begin, and reports whether it is still wanted then.
func awaitTurn(ctx context.Context, previous <-chan struct{}) bool {
	paused := time.After(pause)
	select {
	case <-previous:
	case <-time.After(overlapAfter):
	}
	select {
	case <-paused:
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}

// wait returns when the last round has.
func (p *publisher) wait() {
	p.mu.Lock()
	done := p.done
	p.mu.Unlock()
	<-done
}

// stop ends the last round.
func (p *publisher) stop() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.cancel()
}

// round publishes for the open files, then for the closed ones in which those find mistakes, and then clears the rest.
func (p *publisher) round(ctx context.Context, now state, edited string) error {
	places := now.locator()
	covered := map[string]bool{}
	for _, d := range now.documents {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if d != now.documentOf(d.id) || !now.workspace.IsOurs(d.id) {
			continue
		}
		covered[d.id] = true
		p.publish(ctx, d.id, paramsFor(d, places.diagnostics(now.workspace.Findings(ctx, d.id))))
	}
	// A client asks again for the hints of the file that it has edited, but not for those of the others.
	coversOthers := len(covered) > 1 || (len(covered) == 1 && !covered[edited])
	if now.client.refreshesInlayHints && coversOthers && ctx.Err() == nil {
		p.outbox.ask(protocol.MethodWorkspaceInlayHintRefresh, nil)
	}

	elsewhere := now.workspace.FindingsElsewhere(ctx)
	for _, id := range slices.Sorted(maps.Keys(elsewhere)) {
		findings := elsewhere[id]
		covered[id] = true
		p.publish(ctx, id, paramsFor(places.fileOf(findings[0].Source), places.diagnostics(findings)))
	}
	p.clearOthers(ctx, now, covered)
	return nil
}

func paramsFor(d *document, diagnostics []protocol.Diagnostic) *protocol.PublishDiagnosticsParams {
	params := &protocol.PublishDiagnosticsParams{URI: d.uri, Diagnostics: diagnostics}
	if d.isOpen() {
		params.Version.Set(d.version)
	}
	return params
}

func (p *publisher) publish(ctx context.Context, id string, params *protocol.PublishDiagnosticsParams) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if ctx.Err() == nil {
		p.show(id, params)
	}
}

// clearOthers takes back what was shown for the files that a round has not covered.
func (p *publisher) clearOthers(ctx context.Context, now state, covered map[string]bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if ctx.Err() != nil {
		return
	}
	for _, id := range slices.Sorted(maps.Keys(p.shown)) {
		d := now.documentOf(id)
		switch {
		case covered[id]:
		case d != nil: // It has ceased to be a config, perhaps for a keystroke.
			p.show(id, paramsFor(d, nil))
		default:
			p.clear(p.shown[id].uri)
			delete(p.shown, id)
		}
	}
}

// show sends the diagnostics of a file, unless the client has them. The caller holds the lock.
func (p *publisher) show(id string, params *protocol.PublishDiagnosticsParams) {
	last, isShown := p.shown[id]
	next := shown{uri: params.URI, isEmpty: len(params.Diagnostics) == 0, params: encode(params)}
	if bytes.Equal(last.params, next.params) {
		return
	}
	if isShown && !last.isEmpty && last.uri != next.uri {
		p.clear(last.uri)
	}
	p.shown[id] = next
	p.outbox.notify(protocol.MethodTextDocumentPublishDiagnostics, params)
}

func (p *publisher) clear(file uri.URI) {
	p.outbox.notify(protocol.MethodTextDocumentPublishDiagnostics, &protocol.PublishDiagnosticsParams{URI: file})
}
