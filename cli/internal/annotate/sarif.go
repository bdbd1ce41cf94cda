// Package annotate writes diagnostics for the services that show them beside code.
package annotate

import (
	"cmp"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/regimen/regimen/config"
)

type object = map[string]any

// SARIF returns a SARIF 2.1.0 log, ready to be encoded as JSON.
func SARIF(diagnostics config.Diagnostics, version string) any {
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
			"ruleId": d.Code, "ruleIndex": slices.Index(codes, d.Code), "level": d.Severity,
			"message": object{"text": plainText(withHint(d))},
			"locations": []object{{"physicalLocation": object{
				"artifactLocation": object{"uri": uri(d.File)},
				"region": object{
					"startLine": d.Line, "startColumn": d.Column,
					"endLine": d.Line, "endColumn": cmp.Or(d.EndColumn, d.Column),
				},
			}}},
		}
		if fix, ok := d.Fix(); ok {
			result["fixes"] = []object{sarifFix(fix)}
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
func sarifFix(fix config.Fix) object {
	var replacements []object
	for _, edit := range fix.Edits {
		at := edit.Place
		replacements = append(replacements, object{
			"deletedRegion":   object{"startLine": at.Line, "startColumn": at.Column, "endLine": at.EndLine, "endColumn": at.EndColumn},
			"insertedContent": object{"text": edit.NewText},
		})
	}
	return object{
		"description": object{"text": plainText(fix.Message)},
		"artifactChanges": []object{{
			"artifactLocation": object{"uri": uri(fix.Edits[0].Place.File)},
			"replacements":     replacements,
		}},
	}
}

// inFile moves a diagnostic about an override, which is no file, to the top of its config.
func inFile(d config.Diagnostic) config.Diagnostic {
	if d.InOverride() {
		d.Message = d.File + ": " + d.Message
		d.File = d.Config
		d.Line = 1
		d.Column = 1
		d.EndColumn = 2
	}
	return d
}

func withHint(d config.Diagnostic) string {
	if d.Hint == "" {
		return d.Message
	}
	return d.Message + "\nhint: " + d.Hint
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
