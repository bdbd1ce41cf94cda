package cli

import (
	"cmp"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
)

// progressBar shows on a terminal, and only once a read has turned out to be long.
type progressBar struct {
	showFrom time.Time // zero if it is never to show
	bar      *progressbar.ProgressBar
}

func newProgressBar() *progressBar {
	if !isTerminal(os.Stderr) {
		return &progressBar{}
	}
	return &progressBar{showFrom: time.Now().Add(300 * time.Millisecond)}
}

// The bar's own errors are ignored: failing to draw it is no reason to fail the command.

// update shows how many bytes have been read. A total of 0 means that the total is not known.
func (p *progressBar) update(read, total int64) {
	if p.bar == nil && p.isDue() {
		const unknown = -1
		p.bar = progressbar.NewOptions64(cmp.Or(total, unknown),
			progressbar.OptionSetWriter(os.Stderr),
			progressbar.OptionSetDescription("reading sizes"),
			progressbar.OptionShowBytes(true),
			progressbar.OptionThrottle(100*time.Millisecond),
			progressbar.OptionClearOnFinish(),
		)
	}
	if p.bar != nil {
		_ = p.bar.Set64(read)
	}
}

func (p *progressBar) isDue() bool { return !p.showFrom.IsZero() && time.Now().After(p.showFrom) }

func (p *progressBar) clear() {
	if p.bar != nil {
		_ = p.bar.Finish()
	}
}
