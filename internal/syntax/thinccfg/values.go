package thinccfg

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording"
)

// progress says how far the value of an option has been worked out. A reference to a working option is a cycle.
type progress int

const (
	fresh progress = iota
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
	// errReported stands for the fault of another option, which has its own message.
	errReported       = errors.New("a value that it refers to cannot be converted")
	errDeepReferences = errors.New("its references go deeper than Thinc's limit of 10")

	// variableLike is what confection takes for a reference. It keeps the quotes of a string that still has one.
	variableLike = regexp.MustCompile(`\$\{[\pL\pN_.:]+\}`)
)

// unquote sets the option's raw text. As in confection, a JSON string loses its quotes before anything else happens.
func (o *option) unquote() {
	joined := strings.Join(o.lines, "\n")
	o.raw = strings.TrimSpace(joined)
	startsOnNextLine := o.lines[0] == "" && o.raw != ""
	if startsOnNextLine {
		o.raw = strings.TrimRight(joined, "\n") // The first line break is part of the value.
	}
	n, err := readJSON(o.raw, false)
	if err != nil || n.Kind != tree.String {
		return
	}
	if text := n.Text(); text != "true" && text != "false" && text != "null" {
		o.raw = text
	}
}

// evaluate works out an option's value as confection does. If it cannot, it reports why and leaves the value nil.
func (d *document) evaluate(o *option) {
	if o.state != fresh {
		return
	}
	o.state = working
	err := d.expand(o)
	if err == nil {
		o.value, err = interpret(o.expanded)
	}
	o.state = done
	if err != nil && !errors.Is(err, errReported) {
		d.fail(o.span, "%s cannot be converted: %v", tree.FormatKey(o.key), err)
	}
}

// expand pastes in the text of all that an option refers to.
func (d *document) expand(o *option) error {
	var text strings.Builder
	literal := func(piece string) { text.WriteString(piece) }
	reference := func(t target) error {
		pasted, err := d.follow(o, t)
		text.WriteString(pasted)
		return err
	}
	err := d.scan(o.section, o.raw, literal, reference)
	o.expanded = text.String()
	return err
}

// follow returns the text to paste in for a reference from o to t, and keeps the limits on references.
func (d *document) follow(o *option, t target) (string, error) {
	switch {
	case t.option == nil:
		return wording.Quote(sectionMark + t.path()), nil
	case t.option.state == working:
		return "", fmt.Errorf("its references form a cycle through %s", t.path())
	case d.nesting >= maxReferenceDepth:
		return "", errDeepReferences
	}
	d.nesting++
	d.evaluate(t.option)
	d.nesting--
	if t.option.value == nil {
		return "", errReported
	}
	d.textMade += len(t.option.expanded)
	if d.textMade > tree.MaxText {
		return "", tree.ErrMuchText
	}
	o.depth = max(o.depth, t.option.depth+1)
	if o.depth > maxReferenceDepth {
		return "", errDeepReferences
	}
	return t.option.expanded, nil
}

// interpret reads text as JSON if it is JSON, and otherwise as a string.
func interpret(text string) (*tree.Node, error) {
	n, err := readJSON(text, false)
	switch {
	case errors.Is(err, errNotJSON):
		n = tree.NewScalar(text)
	case err != nil:
		return nil, err
	case n.Kind == tree.String && variableLike.MatchString(text):
		n = tree.NewScalar(text)
	}
	return n, checkSections(n, true)
}

// checkSections refuses a reference to a section in a place where confection would not put the section in.
// One such place is inside text. The other is inside a list or table that is an item of a list,
// where confection does not search. Reached says whether its search gets as far as n.
func checkSections(n *tree.Node, reached bool) error {
	text := n.Text()
	quotedMark := strings.Trim(wording.Quote(sectionMark), `"`)
	insideText := strings.Contains(text, quotedMark) || strings.LastIndex(text, sectionMark) > 0
	outOfReach := !reached && strings.HasPrefix(text, sectionMark)
	if insideText || outOfReach {
		return errors.New("it refers to a section inside text, or inside a nested list")
	}
	for _, item := range n.Items {
		if item.Key == tree.ExtendsKey {
			return errors.New(`its key "@extends" would mean something else in TOML`)
		}
		nestedInList := n.Kind == tree.Array && item.IsContainer()
		if err := checkSections(item, reached && !nestedInList); err != nil {
			return err
		}
	}
	return nil
}
