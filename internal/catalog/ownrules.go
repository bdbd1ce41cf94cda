package catalog

import (
	"fmt"
	"io/fs"
	"math"
	"net/url"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/go-playground/validator/v10"
)

// This file holds the rules that validator lacks, or gets wrong for a config's values.

var ownRules = map[string]validator.Func{
	"finite":      floatRule(func(f float64) bool { return !math.IsNaN(f) && !math.IsInf(f, 0) }),
	"whole":       floatRule(func(f float64) bool { return f == math.Trunc(f) && !math.IsInf(f, 0) }),
	"unique":      isUnique,
	"multiple_of": isMultiple,
	"pattern":     matchesPattern,
}

// PatternTag returns the rule that a text has a match of a regular expression.
// The escapes keep validator from reading a comma, a bar or its own 0x2C in the expression.
func PatternTag(pattern string) string {
	return "pattern=" + strings.ReplaceAll(url.QueryEscape(pattern), "0x", "0%78")
}

// asciiClass matches the escapes that stand for ASCII characters in Go, and for all of Unicode's in Python.
var asciiClass = regexp.MustCompile(`\\[wWdDsSbB]`)

// matchesPattern passes what Go cannot judge as Python would. Python checks that when it builds the block.
func matchesPattern(field validator.FieldLevel) bool {
	text := field.Field().String()
	source, _ := url.QueryUnescape(field.Param())
	pattern, err := regexp.Compile(source)
	isASCII := utf8.RuneCountInString(text) == len(text)
	return err != nil || (!isASCII && asciiClass.MatchString(source)) || pattern.MatchString(text)
}

// isMultiple allows a float the error of rounding, so that 0.3 is a multiple of 0.1.
func isMultiple(field validator.FieldLevel) bool {
	if factor, err := strconv.ParseInt(field.Param(), 10, 64); err == nil && field.Field().CanInt() {
		return field.Field().Int()%factor == 0
	}
	factor, err := strconv.ParseFloat(field.Param(), 64)
	if err != nil || factor == 0 {
		panic("multiple_of needs a number other than 0") // That is how validator learns of a bad rule.
	}
	const tolerance = 1e-9
	quotient := field.Field().Convert(reflect.TypeFor[float64]()).Float() / factor
	return math.Abs(quotient-math.Round(quotient)) <= tolerance
}

// floatRule returns a rule that every integer passes.
func floatRule(holds func(float64) bool) validator.Func {
	return func(field validator.FieldLevel) bool {
		value := field.Field()
		return value.CanInt() || value.CanUint() || holds(value.Float())
	}
}

// isUnique takes the place of validator's rule, which panics on items that Go cannot hash, such as arrays and tables.
// As there, a parameter names the Go field by which structs are compared.
func isUnique(field validator.FieldLevel) bool {
	_ = field.Field().Type().Elem() // This panics at registration if the rule is on no array or table.
	seen := map[any]bool{}
	for _, item := range field.Field().Seq2() {
		item = reflect.Indirect(item)
		if name := field.Param(); name != "" && item.IsValid() {
			item = reflect.Indirect(fieldNamed(item, name))
		}
		key := hashable(item)
		if seen[key] {
			return false
		}
		seen[key] = true
	}
	return true
}

// fieldNamed finds a struct's field by its name in Go or else by its key, which is all that a declaration knows.
func fieldNamed(item reflect.Value, name string) reflect.Value {
	if item.Kind() == reflect.Interface {
		item = item.Elem()
	}
	if field := item.FieldByName(name); field.IsValid() {
		return field
	}
	for description, field := range item.Fields() {
		if description.Tag.Get("toml") == name {
			return field
		}
	}
	return reflect.Value{}
}

// spelt is the key of a value that Go cannot hash. Its type keeps it apart from a string.
type spelt string

func hashable(v reflect.Value) any {
	switch {
	case !v.IsValid():
		return nil
	case v.Comparable():
		return v.Interface()
	}
	return spelt(fmt.Sprintf("%#v", v.Interface()))
}

// fileRules are the rules that look at the file system.
var fileRules = []string{"file", "dir", "image", "filepath", "dirpath"}

// NeedsFile reports whether the rule, or one of its alternatives, looks at the file system.
func (r Rule) NeedsFile() bool {
	return slices.ContainsFunc(strings.Split(r.Tag, "|"), func(tag string) bool { return slices.Contains(fileRules, tag) })
}

// HoldsForPath reports whether a path parameter passes the rule. A rule that looks
// at the file system judges the file that the path leads to, and any other the text as written.
func (r Rule) HoldsForPath(written string, path FilePath) bool {
	for tag := range strings.SplitSeq(r.Tag, "|") {
		if newRule(tag).holdsForPath(written, path) {
			return true
		}
	}
	return false
}

func (r Rule) holdsForPath(written string, path FilePath) bool {
	switch {
	case !r.NeedsFile():
		return r.Holds(written)
	case path.fsys == nil && strings.HasSuffix(written, "/"):
		return r.Holds(path.name + "/") // That ending is what tells dirpath from filepath.
	case path.fsys == nil:
		return r.Holds(path.name)
	case r.Name == "filepath", r.Name == "dirpath":
		return r.Holds(written)
	}
	info, err := fs.Stat(path.fsys, path.name)
	return err == nil && info.IsDir() == (r.Name == "dir")
}
