package compose

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/expr"
	"github.com/regimen/regimen/internal/syntax/mend"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording"
	"github.com/regimen/regimen/internal/wording/suggest"
)

// This file merges the chosen parts into the tree.
//
// A root part may choose again for other groups, and only the choice that wins must exist. So the parts are
// read in attempts. Each assumes what the root parts of the one before chose, until that is what its own choose.

const (
	null = "${null}"
	// mostGroups ends a part that names, at some remove, its own group again.
	mostGroups = 1000
)

// chooser is one attempt.
type chooser struct {
	overrider
	request Request
	// assumed has the choices of the root parts and of the files that are laid over the config, in order.
	assumed []Naming
	// namings and unders have an item for each of the groups: where it is named, and its merged parts or nil.
	namings []Naming
	unders  []*tree.Node
	roots   []*tree.Node
}

// choose gives the tree the parts that its groups come to.
func (c *Composed) choose(r Request) {
	ofUses := c.namingsOfUses(r.Uses)
	if !c.HasGroupKeys && ofUses == nil {
		return
	}
	isSame := func(a, b Naming) bool {
		return slices.Equal(a.Path, b.Path) && a.Choice.Origin.String() == b.Choice.Origin.String()
	}
	assumed := ofUses
	for attempt := 0; ; attempt++ {
		ch := chooser{overrider: overrider{loader: newLoader(c.Clone())}, request: r, assumed: assumed}
		ch.readParts()
		chosen := append(ch.choicesOfRoots(), ofUses...)
		isSettled := slices.EqualFunc(chosen, assumed, isSame)
		if isSettled || attempt > len(ch.Groups) {
			if !isSettled {
				ch.fail(slices.Concat(chosen, assumed)[0].Choice, diag.Cycle, "the root parts keep undoing each other's choices")
			}
			ch.mergeParts()
			*c = *ch.Composed
			return
		}
		assumed = chosen
	}
}

func (ch *chooser) readParts() {
	ch.addGroups(NamingsIn(ch.Root, nil))
	// A group that only a root part names comes last, since a chosen part may name it first.
	for _, naming := range ch.assumed {
		ch.addGroups([]Naming{naming})
	}
}

// addGroups adds the groups that are new, and reads their parts. Those may name further groups.
func (ch *chooser) addGroups(namings []Naming) {
	first := len(ch.Groups)
	for _, naming := range namings {
		if len(ch.Groups) == mostGroups && !ch.tooLarge {
			ch.fail(naming.Choice, diag.Limit, "the config has more than the limit of %d groups", mostGroups)
			ch.tooLarge = true
		}
		if !ch.IsGroup(naming.Path) && !ch.tooLarge {
			ch.Groups = append(ch.Groups, Group{Path: naming.Path, Folder: naming.Folder(ch.files)})
			ch.namings, ch.unders = append(ch.namings, naming), append(ch.unders, nil)
		}
	}
	for i := range len(ch.Groups) - first {
		ch.readGroup(first + i)
	}
}

func (ch *chooser) readGroup(i int) {
	choice, isUse := ch.requested(ch.Groups[i])
	for _, naming := range slices.Backward(ch.assumed) {
		if choice == nil && slices.Equal(naming.Path, ch.Groups[i].Path) {
			choice = naming.Choice
		}
	}
	choice = cmp.Or(choice, ch.namings[i].Choice)
	names := []*tree.Node{choice}
	if choice.Kind == tree.Array {
		names = choice.Items
	}
	var bodies []*tree.Node
	for _, name := range names {
		if !ch.isPartName(i, name) {
			continue
		}
		ch.Groups[i].Chosen = append(ch.Groups[i].Chosen, strings.TrimSuffix(name.Text(), tomlSuffix))
		switch body := ch.bodyOfPart(i, name, isUse); {
		case body == nil:
		case body.Get(tree.RootKey) != nil && body.Get(tree.RootKey).Value == true:
			ch.Groups[i].IsRoot = true
			ch.roots = append(ch.roots, body)
		default:
			bodies = append(bodies, body)
		}
	}
	if bodies != nil {
		ch.unders[i] = ch.mergeLayers(bodies, nil, choice)
		ch.addGroups(NamingsIn(ch.unders[i], ch.Groups[i].Path))
	}
}

func (ch *chooser) choicesOfRoots() (namings []Naming) {
	for _, root := range ch.roots {
		namings = append(namings, NamingsIn(root, nil)...)
	}
	return namings
}

// isPartName checks one value of the choice for group i.
func (ch *chooser) isPartName(i int, name *tree.Node) bool {
	group := ch.Groups[i].Name()
	fail := func(code, format string, args ...any) *diag.Diagnostic {
		problem := diag.In(name.Origin.Source, name.Origin.Whole(), code, format, args...)
		problem.Path = group
		return ch.Problems.Add(problem).WithHint(ch.listParts(i))
	}
	switch {
	case name.Kind == tree.Invalid:
		ch.lostBase = true
	case name.Text() == null:
	case expr.IsRequired(name):
		problem := fail(diag.MissingParameter, "the group %s needs a choice, as in %[1]s=NAME", group)
		problem.Incomplete, problem.LacksChoice = true, true
	case name.Kind == tree.Table && len(name.Items) > 0:
		fail(diag.BadExtends, "the choice for the group %s cannot be a table", group).WithHint(
			"the name of a group inside another needs quotes: " + wording.Quote(tree.JoinPath(name.Key, name.Items[0].Key)))
	case name.Text() == "":
		fail(diag.BadExtends, "the choice for the group %s must be the name of a part or an array of them, but has %s",
			group, name.Describe())
	case expr.HasReference(name.Text()):
		fail(diag.BadExtends, "the choice for the group %s cannot use a reference: parts are merged before references are resolved", group)
	default:
		return true
	}
	return false
}

func (ch *chooser) listParts(i int) string {
	parts := ch.files.Parts(ch.Groups[i].Folder, ch.Groups)
	if len(parts) > 0 {
		return "its parts are " + wording.Printable(strings.Join(parts, ", "))
	}
	naming := ch.namings[i]
	var others []string
	for _, other := range slices.Delete(slices.Clone(ch.Groups), i, i+1) {
		others = append(others, other.Name())
	}
	folder := filepath.Join(filepath.Dir(naming.First.Origin.Source.Name), naming.relative())
	return strings.TrimSpace(fmt.Sprintf("%s there is no TOML file in its folder %s, beside the file that first names it",
		suggest.Hint(ch.Groups[i].Name(), others), wording.Brief(folder)))
}

// bodyOfPart returns the tree of a part of group i, or nil if it has a fault.
func (ch *chooser) bodyOfPart(i int, name *tree.Node, isUse bool) *tree.Node {
	if isUse && strings.EqualFold(path.Ext(name.Text()), tomlSuffix) {
		return ch.usedBody(name.Text(), name.Origin.Source, name.Origin)
	}
	g, from := ch.Groups[i], ch.namings[i].First.Origin.Source
	file := path.Join(ch.namings[i].relative(), strings.TrimSuffix(name.Text(), tomlSuffix)+tomlSuffix)
	if _, err := ch.read(ch.newSource(file, from.Dir(), file)); err == nil || ch.files.Exists(path.Join(from.Dir(), file)) {
		return ch.usedBody(file, from, name.Origin)
	}
	problem := diag.In(name.Origin.Source, name.Origin.Whole(), diag.Unreadable, "the group %s has no part %s", g.Name(), name.Describe())
	problem.Path = g.Name()
	ch.Problems.Add(problem).WithHint(ch.listParts(i))
	if strings.Contains(name.Text(), ",") {
		problem.Hint = "several parts go in brackets, and a script runs a grid after -m; " + problem.Hint
	} else if nearest, ok := suggest.Nearest(name.Text(), ch.files.Parts(g.Folder, ch.Groups)); ok {
		problem.Hint = fmt.Sprintf("did you mean %s? %s", wording.Printable(nearest), problem.Hint)
		problem.Fix = mend.Value(name, tree.Literal(nearest))
	}
	return nil
}

// mergeParts puts each part under its group's table, and lays the root parts over the result.
func (ch *chooser) mergeParts() {
	// What a part writes in the table of a group inside it wins too, so the outer groups go first.
	order := make([]int, len(ch.Groups))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return len(ch.Groups[a].Path) - len(ch.Groups[b].Path) })
	for _, i := range order {
		ch.refuseText(i)
		if ch.unders[i] != nil && !ch.tooLarge {
			ch.putUnder(ch.unders[i], ch.namings[i])
		}
	}
	for _, root := range ch.roots {
		ch.layBodyOver(root, nil, root.Origin)
	}
	for i := range ch.Groups {
		ch.refuseText(i)
	}
	ch.dropGroupKeys(ch.Root, true)
	for _, f := range ch.parsed {
		f.source.IsUsed = true
	}
}

func (ch *chooser) putUnder(part *tree.Node, naming Naming) {
	table, missing := ch.Root.Follow(naming.Path)
	if len(missing) == 0 {
		written := *table
		part = ch.mergeLayers([]*tree.Node{part, &written}, nil, naming.Choice)
	} else if table.Kind != tree.Table {
		return // A file has put another value in place of a table around it, and that wins.
	}
	for _, key := range missing {
		inner := &tree.Node{Kind: tree.Table, Key: key, Form: tree.Header, Origin: naming.Choice.Origin}
		table.Add(inner)
		table = inner
	}
	if !ch.tooLarge {
		table.Replace(part.Clone())
	}
}

// refuseText reports text at the key of group i that was meant as a choice, and that would hide the part.
func (ch *chooser) refuseText(i int) {
	g := ch.Groups[i]
	n := ch.Root.Find(g.Path)
	if n == nil || n.Kind != tree.String || expr.HasReference(n.Text()) || g.IsRoot && slices.Contains(g.Chosen, n.Text()) {
		return
	}
	if ch.unders[i] != nil || ch.files.Exists(path.Join(g.Folder, n.Text()+tomlSuffix)) {
		ch.fail(n, diag.BadExtends, "%s is a group, so this text chooses nothing", g.Name()).
			WithHint(fmt.Sprintf(`to choose, write "@groups".%s = %s at the top of the file`, tree.FormatKey(g.Name()), n.Describe()))
		n.Become(tree.NewInvalid())
	}
}
