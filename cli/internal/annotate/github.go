package annotate

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/wording"
)

var (
	messageEscaper  = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	propertyEscaper = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

// GitHub returns a workflow command for each diagnostic.
func GitHub(diagnostics diag.List) string {
	var out strings.Builder
	for _, d := range diagnostics {
		d = inFile(d)
		fmt.Fprintf(&out, "::%s file=%s,line=%d,col=%d,endColumn=%d,title=%s::%s\n", d.Severity(),
			wording.Printable(propertyEscaper.Replace(filepath.ToSlash(d.At.File))), d.At.Line, d.At.Column, d.At.EndColumn,
			wording.Printable(propertyEscaper.Replace(d.Code)), wording.Printable(messageEscaper.Replace(d.TextWithHint())))
	}
	return out.String()
}
