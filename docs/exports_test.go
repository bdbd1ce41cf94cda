package docs_test

import (
	"go/ast"
	"go/doc"
	"go/parser"
	"go/token"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var (
	privatePackage = regexp.MustCompile(`/(internal|cmd|examples|bench|docs)(/|$)`)
	// goCode matches a block of Go, a block of anything else, or a span of code. Its groups have the first and the last.
	goCode = regexp.MustCompile("(?s)```go\n(.*?)```|```.*?```|`([^`]+)`")
	// ofAComponent matches the names that library.md covers by one rule, such as CosineV1 and CosineV1Params.
	ofAComponent = regexp.MustCompile(`^(\w*V\d+)(Params)?$`)
)

// A name counts if the manual has it as code, on a page that also names its package. A method counts only on a page
// that names its type too, so that the Next of one cursor does not pass for that of another.
func TestTheManualNamesEveryExport(t *testing.T) {
	pages := wordsOfCodeByPage(t)
	listed, err := exec.Command("go", "list", "-f", `{{.Dir}} {{join .GoFiles ","}}`, "../...").Output()
	require.NoError(t, err)
	root, err := filepath.Abs("..")
	require.NoError(t, err)
	for line := range strings.Lines(strings.ReplaceAll(string(listed), root, "..")) {
		folder, files, _ := strings.Cut(strings.TrimSpace(line), " ")
		if privatePackage.MatchString(filepath.ToSlash(folder)) {
			continue
		}
		var unnamed []string
		for _, name := range exportsOf(t, folder, strings.Split(files, ",")) {
			// These two methods are Go's own conventions.
			name = strings.TrimSuffix(strings.TrimSuffix(name, ".Error"), ".String")
			words := append(strings.Split(name, "."), path.Base(filepath.ToSlash(folder)))
			hasAll := func(page map[string]bool) bool {
				return !slices.ContainsFunc(words, func(word string) bool { return !page[word] })
			}
			if !slices.ContainsFunc(pages, hasAll) {
				unnamed = append(unnamed, name)
			}
		}
		assert.Empty(t, unnamed, "name these exports of %s in library.md, or make them private", folder)
	}
}

func wordsOfCodeByPage(t *testing.T) (byPage []map[string]bool) {
	word := regexp.MustCompile(`\w+`)
	for _, name := range slices.DeleteFunc(pages(t), func(name string) bool { return name == "development/architecture.md" }) {
		words := map[string]bool{}
		for _, code := range goCode.FindAllStringSubmatch(read(t, name), -1) {
			for _, found := range word.FindAllString(code[1]+code[2], -1) {
				words[found] = true
			}
		}
		byPage = append(byPage, words)
	}
	return byPage
}

// exportsOf returns a package's top-level names, and its methods as TYPE.METHOD. It leaves out the variables of
// components, and their parameter structs with the methods of those.
func exportsOf(t *testing.T, folder string, names []string) (exports []string) {
	fileSet := token.NewFileSet()
	var files []*ast.File
	for _, name := range names {
		file, err := parser.ParseFile(fileSet, filepath.Join(folder, name), nil, 0)
		require.NoError(t, err)
		files = append(files, file)
	}
	pkg, err := doc.NewFromFiles(fileSet, files, folder)
	require.NoError(t, err)
	values, functions := slices.Concat(pkg.Consts, pkg.Vars), pkg.Funcs
	for _, typ := range pkg.Types {
		values = slices.Concat(values, typ.Consts, typ.Vars)
		functions = append(functions, typ.Funcs...)
		exports = append(exports, typ.Name)
		for _, method := range typ.Methods {
			exports = append(exports, typ.Name+"."+method.Name)
		}
		if methods, ok := typ.Decl.Specs[0].(*ast.TypeSpec).Type.(*ast.InterfaceType); ok {
			for _, method := range methods.Methods.List {
				for _, name := range method.Names {
					exports = append(exports, typ.Name+"."+name.Name)
				}
			}
		}
	}
	for _, function := range functions {
		exports = append(exports, function.Name)
	}
	var variables []string
	for _, value := range values {
		variables = append(variables, value.Names...)
	}
	return slices.DeleteFunc(append(exports, variables...), func(name string) bool {
		owner, _, _ := strings.Cut(name, ".")
		match := ofAComponent.FindStringSubmatch(owner)
		return !token.IsExported(name) || (match != nil && slices.Contains(variables, match[1]))
	})
}
