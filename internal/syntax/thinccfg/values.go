package thinccfg

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording"
)

// The states of an option.
const (
	fresh = iota
	working
	done
)

const (
	// sectionMark starts the text that stands for a section while references are put in. No file can hold it.
	sectionMark = "\x01\xEF\xBF\xBF"
	// maxReferenceDepth is configparser's limit.
	maxReferenceDepth = 10
)

var (
	errReported  = errors.New("a value that it refers to cannot be converted")
	variableLike = regexp.MustCompile(`\$\{[\pL\pN_.:]+\}`)
)

// unquote does what confection does as it reads: a JSON string loses its quotes before anything else.
func (o *option) unquote() {
	o.raw = strings.TrimSpace(strings.Join(o.lines, "\n"))
	if o.lines[0] == "" && o.raw != "" {
		o.raw = strings.TrimRight(strings.Join(o.lines, "\n"), "\n")
	}
	if n, err := (&jsonReader{rest: o.raw}).read(); err == nil && n.Kind == tree.String {
		if text := n.Text(); text != "true" && text != "false" && text != "null" {
			o.raw = text
		}
	}
}

// target is what a reference names: an option, or else a section.
type target struct {
	option  *option
	section *section
}

func (t target) path() string {
	if t.option == nil {
		return tree.FormatPath(strings.Split(t.section.name, "."))
	}
	return tree.JoinPath(target{section: t.option.section}.path(), t.option.key)
}

func (d *document) lookUp(from *section, name string) (target, error) {
	dotted := strings.ReplaceAll(name, ":", ".")
	key := dotted
	if dot := strings.LastIndex(dotted, "."); dot >= 0 {
		from, key = d.byName[dotted[:dot]], dotted[dot+1:]
	}
	switch {
	case from != nil && from.byKey[key] != nil:
		return target{option: from.byKey[key]}, nil
	case d.byName[dotted] != nil:
		return target{section: d.byName[dotted]}, nil
	}
	return target{}, fmt.Errorf("it refers to ${%s}, which is not defined", wording.Shorten(name))
}

// scan walks text, and passes on its literal pieces and its references.
func (d *document) scan(from *section, text string, literal func(string), reference func(target) error) error {
	for {
		before, after, found := strings.Cut(text, "$")
		literal(before)
		name, rest, closed := strings.Cut(strings.TrimPrefix(after, "{"), "}")
		switch {
		case !found:
			return nil
		case strings.HasPrefix(after, "$"):
			literal("$")
			text = after[1:]
			continue
		case !strings.HasPrefix(after, "{") || !closed || name == "":
			return errors.New(`"$" must be followed by "$" or by a reference in braces`)
		}
		t, err := d.lookUp(from, name)
		if err == nil {
			err = reference(t)
		}
		if err != nil {
			return err
		}
		text = rest
	}
}

// evaluate works out an option's value as confection does. It leaves that nil, and reports, if there is none.
func (d *document) evaluate(o *option) {
	if o.state != fresh {
		return
	}
	o.state = working
	err := d.expand(o)
	if err == nil {
		o.value, err = interpret(o.expanded)
	}
	if o.state = done; err != nil && !errors.Is(err, errReported) {
		d.fail(o.span, "%s cannot be converted: %v", tree.FormatKey(o.key), err)
	}
}

func (d *document) expand(o *option) error {
	var text strings.Builder
	err := d.scan(o.section, o.raw, func(s string) { text.WriteString(s) }, func(t target) error {
		switch {
		case t.option == nil:
			text.WriteString(wording.Quote(sectionMark + t.path()))
			return nil
		case t.option.state == working:
			return fmt.Errorf("its references form a cycle through %s", t.path())
		case d.nesting >= maxReferenceDepth:
			return errDeepReferences
		}
		d.nesting++
		d.evaluate(t.option)
		d.nesting--
		if t.option.value == nil {
			return errReported
		}
		if d.textMade += len(t.option.expanded); d.textMade > tree.MaxText {
			return tree.ErrMuchText
		}
		if o.depth = max(o.depth, t.option.depth+1); o.depth > maxReferenceDepth {
			return errDeepReferences
		}
		text.WriteString(t.option.expanded)
		return nil
	})
	o.expanded = text.String()
	return err
}

var errDeepReferences = errors.New("its references go deeper than Thinc's limit of 10")

// interpret reads text as JSON if it is that, and else as itself.
func interpret(text string) (*tree.Node, error) {
	n, err := (&jsonReader{rest: text}).read()
	if errors.Is(err, errNotJSON) || err == nil && n.Kind == tree.String && variableLike.MatchString(text) {
		n, err = textNode(text), nil
	}
	if err != nil {
		return nil, err
	}
	return n, checkSections(n, true)
}

// checkSections refuses a section where confection does not put one in: in text, or below the reach of its search.
func checkSections(n *tree.Node, reached bool) error {
	quotedMark := strings.Trim(wording.Quote(sectionMark), `"`)
	if text := n.Text(); strings.Contains(text, quotedMark) || strings.LastIndex(text, sectionMark) > 0 || !reached && strings.HasPrefix(text, sectionMark) {
		return errors.New("it refers to a section inside text, or inside a nested list")
	}
	for _, item := range n.Items {
		if item.Key == tree.ExtendsKey {
			return errors.New(`its key "@extends" would mean something else in TOML`)
		}
		if err := checkSections(item, reached && (n.Kind == tree.Table || !item.IsContainer())); err != nil {
			return err
		}
	}
	return nil
}
