// Package manual writes the descriptions of components for people.
//
// It is what regimen list and regimen describe print, as text for a terminal or as Markdown for the docs.
// An entry is the description of one registered component. A block is the table of a config that
// builds a component, and [Block] writes one that a user can paste.
//
// The words in an entry come from plugins and from users' files, so they are escaped wherever they are printed.
package manual

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"text/tabwriter"

	"github.com/regimen/regimen/internal/syntax/tomlread"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording"
	"github.com/regimen/regimen/registry"
)

// ListText returns a line for each entry, under its registry.
func ListText(entries []registry.Entry, registryDocs map[string]string) string {
	var out strings.Builder
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	for i, e := range entries {
		startsRegistry := i == 0 || entries[i-1].Registry != e.Registry
		if startsRegistry {
			if i > 0 {
				fmt.Fprintln(table)
			}
			heading := kind(e)
			if doc := oneLine(registryDocs[e.Registry]); doc != "" {
				heading += ": " + doc
			}
			fmt.Fprintln(table, heading)
		}
		fmt.Fprintf(table, "  %s\t%s\n", e.Name, summary(e))
	}
	_ = table.Flush() // It writes to memory.
	return out.String()
}

// ListMarkdown returns a table of the entries.
func ListMarkdown(entries []registry.Entry) string {
	rows := []string{"| Registry | Name | What |\n|---|---|---|\n"}
	for _, e := range entries {
		rows = append(rows, fmt.Sprintf("| `%s` | `%s` | %s |\n", kind(e), e.Name, markdown(summary(e))))
	}
	return strings.Join(rows, "")
}

// kind returns how a config names an entry's registry. A function has no "@", since no block can name it.
func kind(e registry.Entry) string {
	if e.Returns != "" {
		return e.Registry
	}
	return "@" + e.Registry
}

// Text describes one entry, with a block to paste.
func Text(e registry.Entry) string {
	var out strings.Builder
	origin := oneLine(e.Package + " " + e.Position)
	fmt.Fprintf(&out, "%s/%s\n%s\nFrom %s\n", e.Registry, e.Name, summary(e), origin)
	eachParam(e.Params, "", func(key string, p registry.Param) {
		facts := p.Type + ", " + presence(p)
		if p.Constraint != "" {
			facts += ", " + p.Constraint
		}
		fmt.Fprintf(&out, "\n  %s (%s)\n", key, oneLine(facts))
		if p.Doc != "" {
			fmt.Fprintf(&out, "      %s\n", oneLine(p.Doc))
		}
	})
	return out.String() + "\n" + Block(e)
}

// Markdown is [Text] as a section of a page.
func Markdown(e registry.Entry) string {
	var out strings.Builder
	fmt.Fprintf(&out, "### %s/%s\n\n%s\n\n", e.Registry, e.Name, markdown(summary(e)))
	out.WriteString("| Parameter | Type | Default | Must be | What |\n|---|---|---|---|---|\n")
	eachParam(e.Params, "", func(key string, p registry.Param) {
		fmt.Fprintf(&out, "| %s | `%s` | %s | %s | %s |\n",
			code(key), p.Type, cmp.Or(code(p.Default), presence(p)), markdown(p.Constraint), markdown(p.Doc))
	})
	return out.String() + "\n```toml\n" + Block(e) + "```\n"
}

var pluralEnding = regexp.MustCompile(`(ch|sh|x)es$|s$`)

// singular turns the name of a registry into a name for one block: "schedule", or "microbatch".
func singular(registryName string) string { return pluralEnding.ReplaceAllString(registryName, "$1") }

// Block returns a block to paste. It has the values of the entry's example, and then the defaults.
// A parameter that has neither is listed in a comment.
func Block(e registry.Entry) string {
	if e.Returns != "" {
		return call(e)
	}
	lines := []string{
		"[" + tree.FormatKey(singular(e.Registry)) + "]",
		fmt.Sprintf(`"@%s" = %q`, e.Registry, e.Name),
	}
	if e.Example != "" {
		lines = append(lines, strings.TrimSpace(e.Example))
	}
	example, _ := tomlread.Document(&tree.Source{Text: e.Example}) // Registration has checked it.
	for _, p := range e.Params {
		if example.Get(p.Name) != nil {
			continue
		}
		key := tree.FormatKey(p.Name)
		if p.Default != "" {
			lines = append(lines, key+" = "+p.Default)
		} else {
			lines = append(lines, fmt.Sprintf("# %s = (%s, %s)", key, p.Type, presence(p)))
		}
	}
	return strings.Join(lines, "\n") + "\n"
}

// call returns a line that calls a function: its example, or else with a key for each argument that is required.
func call(e registry.Entry) string {
	var required []string
	for _, p := range e.Params {
		if p.Required {
			required = append(required, p.Name)
		}
	}
	written := cmp.Or(e.Example, e.Name+"("+strings.Join(required, ", ")+")")
	return "value = " + wording.Quote("${calc: "+written+"}") + "\n"
}

// eachParam visits each parameter with its dotted key, and then the parameters nested in it.
func eachParam(params []registry.Param, path string, visit func(string, registry.Param)) {
	for _, p := range params {
		visit(tree.JoinPath(path, p.Name), p)
		eachParam(p.Fields, tree.JoinPath(path, p.Name), visit)
	}
}

// presence says what happens if a parameter is left out.
func presence(p registry.Param) string {
	switch {
	case p.Default != "":
		return "default " + p.Default
	case p.Required:
		return "required"
	}
	return "optional"
}

func summary(e registry.Entry) string {
	if e.ReplacedBy != "" {
		return oneLine(fmt.Sprintf("Deprecated: use %s. %s", e.ReplacedBy, e.Doc))
	}
	return oneLine(e.Doc)
}

func oneLine(text string) string { return wording.Printable(strings.Join(strings.Fields(text), " ")) }

var markdownEscaper = strings.NewReplacer(`\`, `\\`, "|", `\|`, "<", "&lt;", "[", `\[`, "*", `\*`, "`", "\\`")

func markdown(text string) string { return markdownEscaper.Replace(oneLine(text)) }

// code returns text as code in a cell of a Markdown table, or as escaped text if a code span could not hold it.
func code(text string) string {
	if text == "" || strings.ContainsAny(text, "`|") {
		return markdown(text)
	}
	return "`" + text + "`"
}
