// Package annotate writes diagnostics for the services that show them beside code.
package annotate

import (
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/regimen/regimen/internal/syntax/diag"
)

type object = map[string]any

// SARIF returns a SARIF 2.1.0 log, ready to be encoded as JSON.
func SARIF(diagnostics diag.List, version string) any {
	var codes []string
	rules := []object{} // Neither may be null in the JSON.
	results := []object{}
	for _, d := range diagnostics {
		if !slices.Contains(codes, d.Code) {
			codes = append(codes, d.Code)
			rules = append(rules, rule(d.Code))
		}
		d = inFile(d)
		result := object{
			"ruleId": d.Code, "ruleIndex": slices.Index(codes, d.Code), "level": d.Severity(),
			"message": object{"text": plainText(d.TextWithHint())},
			"locations": []object{{"physicalLocation": object{
				"artifactLocation": object{"uri": uri(d.At.File)},
				"region": object{
					"startLine": d.At.Line, "startColumn": d.At.Column,
					"endLine": d.At.Line, "endColumn": d.At.EndColumn,
				},
			}}},
		}
		if d.Fix != nil {
			result["fixes"] = []object{sarifFix(d.Fix)}
		}
		results = append(results, result)
	}
	return object{
		"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0",
		"runs": []object{{
			"tool":       object{"driver": object{"name": "regimen", "version": version, "rules": rules}},
			"columnKind": "unicodeCodePoints", "results": results,
		}},
	}
}

// sarifFix describes a fix, whose edits are all in one file.
func sarifFix(fix *diag.Fix) object {
	var replacements []object
	for _, edit := range fix.Edits {
		at := diag.PlaceOf(edit.Source, edit.Span)
		replacements = append(replacements, object{
			"deletedRegion":   object{"startLine": at.Line, "startColumn": at.Column, "endLine": at.EndLine, "endColumn": at.EndColumn},
			"insertedContent": object{"text": edit.NewText},
		})
	}
	return object{
		"description": object{"text": plainText(fix.Message)},
		"artifactChanges": []object{{
			"artifactLocation": object{"uri": uri(fix.Edits[0].Source.Name)},
			"replacements":     replacements,
		}},
	}
}

// inFile moves a diagnostic about an override, which is no file, to the top of its config.
func inFile(d *diag.Diagnostic) *diag.Diagnostic {
	if !d.InOverride() {
		return d
	}
	moved := *d
	moved.Lead = d.At.File + ": " + d.Lead
	moved.At = diag.Place{File: d.Top.Name, Line: 1, Column: 1, EndLine: 1, EndColumn: 2}
	return &moved
}

var (
	braceEscaper   = strings.NewReplacer("{", "{{", "}", "}}")
	bracketEscaper = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`)
)

// plainText escapes what a viewer would take for a placeholder or a link. SARIF has every literal brace doubled.
func plainText(text string) string {
	if strings.Contains(text, "](") {
		text = bracketEscaper.Replace(text)
	}
	return braceEscaper.Replace(text)
}

func uri(file string) string {
	u := url.URL{Path: filepath.ToSlash(file)}
	if filepath.IsAbs(file) {
		u.Scheme = "file"
		u.Path = "/" + strings.TrimPrefix(u.Path, "/")
	}
	return u.String()
}
