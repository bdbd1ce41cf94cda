package declare

import (
	"cmp"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/regimen/regimen/internal/catalog"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording"
	"github.com/regimen/regimen/internal/wording/suggest"
)

// params makes up a struct for the parameters of a component or of a nested table,
// so that they are checked exactly as a Go component's are.
func (r *reader) params(owner *tree.Node) *catalog.Type {
	table := cmp.Or(owner.Get("params"), &tree.Node{})
	t := &catalog.Type{Kind: catalog.Struct}
	r.enclosing = append(r.enclosing, t)
	defer func() { r.enclosing = r.enclosing[:len(r.enclosing)-1] }()
	var goFields []reflect.StructField
	for _, n := range table.Items {
		for _, f := range r.spellings(n) {
			if t.Field(f.Key) != nil || strings.HasPrefix(f.Key, "@") {
				r.fail(n, "the key %s is taken", wording.Brief(f.Key))
			}
			f.Index = []int{len(goFields)}
			t.Fields = append(t.Fields, f)
			tag := reflect.StructTag("toml:" + strconv.Quote(f.Key)) // The rule unique=KEY finds the field by it.
			goFields = append(goFields, reflect.StructField{Name: fmt.Sprint("F", len(goFields)), Type: f.Type.Go, Tag: tag})
		}
	}
	t.Go = reflect.StructOf(goFields)
	for _, f := range t.Fields {
		r.parseRules(f, t, table.Get(cmp.Or(f.Name, f.Key)))
	}
	if others := owner.Get("values"); others != nil {
		t.Others = r.item(others)
	}
	return t
}

// given reads the names of the parameters that the program passes.
func (r *reader) given(component *tree.Node, params *catalog.Type) {
	for _, n := range items(component.Get("given")) {
		if r.is(n, tree.String) && params.Field(n.Text()) != nil {
			r.fail(n, "%s is also among the params", n.Describe())
		}
		params.Given = append(params.Given, n.Text())
	}
}

// spellings reads a parameter, and returns a field for each key under which a config may write it.
func (r *reader) spellings(n *tree.Node) []*catalog.Field {
	first := r.param(n)
	if first == nil {
		return nil
	}
	fields := []*catalog.Field{first}
	keys := r.texts(n.Get("keys"))
	if len(keys) == 0 {
		return fields
	}
	first.Name, first.Key, first.Keys = n.Key, keys[0], keys
	for _, key := range keys[1:] {
		other := *first
		other.Key, other.Default, other.Optional = key, nil, true
		fields = append(fields, &other)
	}
	return fields
}

func (r *reader) param(n *tree.Node) *catalog.Field {
	if !r.hasShape(n, paramShape) {
		return nil
	}
	if strings.HasPrefix(n.Key, "@") {
		r.fail(n, `a parameter's name cannot start with "@"`)
		return nil
	}
	f := r.field(n)
	if f == nil {
		return nil
	}
	f.Optional = isSet(n, "optional")
	f.Open = isSet(n, "open")
	for _, member := range f.Type.Leaf().Members {
		member.Open = f.Open
	}
	switch def := n.Get("default"); {
	case def == nil:
	case def.Text() == "${null}":
		f.Optional = true
		f.DefaultsToNull = true
	default:
		f.Default = catalog.AsDefault(def, f.Type)
		r.defaults = append(r.defaults, declaredDefault{f, def})
	}
	return f
}

// item reads the description of a value that is no parameter, such as a member of a tuple.
func (r *reader) item(n *tree.Node) *catalog.Field {
	if !r.hasShape(n, itemShape) {
		return nil
	}
	f := r.field(n)
	if f != nil {
		r.parseRules(f, nil, n)
	}
	return f
}

// field reads what the descriptions of parameters and of items have in common.
func (r *reader) field(n *tree.Node) *catalog.Field {
	if n.Get("type") == nil {
		r.fail(n, "its type is missing").WithHint(typesHint)
		return nil
	}
	f := &catalog.Field{Key: n.Key, Doc: text(n, "doc"), Validate: text(n, "validate"), Nullable: isSet(n, "nullable")}
	r.checkDetails(n)
	if pattern := text(n, "pattern"); pattern != "" {
		f.Validate = strings.TrimPrefix(f.Validate+","+catalog.PatternTag(pattern), ",")
	}
	switch name := text(n, "type"); {
	case name == "tuple":
		f.Type = r.members(n, &catalog.Type{Kind: catalog.List, Go: reflect.TypeFor[[]any](), Elem: scalarType("any")})
	case name == "union":
		f.Type = r.members(n, scalarType("any"))
	case name == "block":
		f.Type = &catalog.Type{Kind: catalog.Component, Go: goTypes["any"], Takes: []string{}}
	case name == "table" && n.Get("like") != nil:
		f.Type = r.like(n.Get("like"))
	case name == "table" && n.Get("params") != nil:
		f.Type = r.params(n)
	case name == "array", name == "table" && n.Get("values") != nil:
		r.container(n, f)
	default:
		f.Type = r.parseType(n.Get("type"), name, 0)
	}
	if f.Type == nil {
		return nil
	}
	r.choices(n.Get("choices"), f.Type)
	r.takes(n.Get("takes"), f.Type)
	if f.Nullable {
		f.Type = &catalog.Type{Kind: catalog.Pointer, Go: reflect.PointerTo(f.Type.Go), Elem: f.Type}
	}
	return f
}

// parseRules reads a field's own rules, beside those that the description of its values has given it.
func (r *reader) parseRules(f *catalog.Field, owner *catalog.Type, description *tree.Node) {
	ofValues := f.Rules
	if err := f.ParseRules(owner); err != nil {
		r.fail(cmp.Or(description.Get("validate"), description), "%v", err)
		return
	}
	if ofValues == nil || ofValues == f.Rules {
		return
	}
	if f.Rules.Items != nil {
		r.fail(description.Get("validate"), "the values have rules of their own, so dive cannot give them more")
	}
	f.Rules.Items = ofValues.Items
}

// container gives f the type of an array or a table whose values are described.
func (r *reader) container(n *tree.Node, f *catalog.Field) {
	values := &catalog.Field{Type: scalarType("any")}
	if description := n.Get("values"); description != nil {
		values = r.item(description)
	}
	if values == nil {
		return
	}
	if text(n, "type") == "array" {
		f.Type = &catalog.Type{Kind: catalog.List, Go: reflect.SliceOf(values.Type.Go), Elem: values.Type}
	} else {
		f.Type = &catalog.Type{Kind: catalog.Map, Go: reflect.MapOf(goTypes["string"], values.Type.Go), Elem: values.Type}
	}
	if values.Rules != nil {
		f.Rules = &catalog.Rules{Items: values.Rules}
	}
}

// members completes the type of a tuple or a union.
func (r *reader) members(n *tree.Node, t *catalog.Type) *catalog.Type {
	members := n.Get("members")
	if members == nil || len(members.Items) == 0 {
		r.fail(n, "a %s needs members", text(n, "type"))
		return nil
	}
	for _, description := range members.Items {
		member := r.item(description)
		if member == nil {
			return nil
		}
		t.Members = append(t.Members, member)
	}
	return t
}

// like returns the type of a table that has the parameters of a table around it. The Go struct that is made up for
// a table cannot contain itself, so the type is a union of that one member, whose Go type is any.
func (r *reader) like(levels *tree.Node) *catalog.Type {
	up, _ := levels.Value.(int64)
	if up < 1 || up > int64(len(r.enclosing)) {
		r.fail(levels, "it must count the tables around it, of which there are %d, but is %d", len(r.enclosing), up)
		return nil
	}
	t := scalarType("any")
	t.Members = []*catalog.Field{{Type: r.enclosing[len(r.enclosing)-int(up)]}}
	return t
}

// takes reads the further registries whose blocks a parameter takes.
func (r *reader) takes(registries *tree.Node, t *catalog.Type) {
	if registries != nil && t.Kind != catalog.Component {
		r.fail(registries, "this key is only for the type block or @REGISTRY")
		return
	}
	t.Takes = append(t.Takes, r.texts(registries)...)
}

var choiceKinds = map[catalog.Kind]tree.Kind{
	catalog.Bool: tree.Bool, catalog.Int: tree.Int, catalog.Float: tree.Float, catalog.String: tree.String,
}

func (r *reader) choices(choices *tree.Node, t *catalog.Type) {
	if choices == nil {
		return
	}
	if len(choices.Items) == 0 {
		r.fail(choices, "there must be at least one choice")
	}
	for _, choice := range choices.Items {
		if catalog.AsDefault(choice, t).Kind != choiceKinds[t.Kind] {
			r.fail(choices, "%s is not %s", choice.Describe(), t.Wanted())
		}
	}
	t.Choices = choices.Items
}

const typesHint = "the types are bool, int, float, string, path, datetime, duration, table, array, tuple, union, any, @REGISTRY and []TYPE"

var goTypes = map[string]reflect.Type{
	"bool": reflect.TypeFor[bool](), "int": reflect.TypeFor[int64](), "float": reflect.TypeFor[float64](),
	"string": reflect.TypeFor[string](), "path": reflect.TypeFor[catalog.FilePath](), "datetime": reflect.TypeFor[time.Time](),
	"table": reflect.TypeFor[map[string]any](), "any": reflect.TypeFor[any](),
	"duration": reflect.TypeFor[time.Duration](), "verbatim": reflect.TypeFor[struct{ catalog.Verbatim }](), "float32": reflect.TypeFor[float32](),
	"int8": reflect.TypeFor[int8](), "int16": reflect.TypeFor[int16](), "int32": reflect.TypeFor[int32](),
	"uint8": reflect.TypeFor[uint8](), "uint16": reflect.TypeFor[uint16](), "uint32": reflect.TypeFor[uint32](), "uint64": reflect.TypeFor[uint64](),
}

// scalarType returns one of goTypes, as a copy that the caller may add to.
func scalarType(name string) *catalog.Type {
	shared, _ := catalog.TypeOf(goTypes[name]) // A config can fill each of them.
	t := *shared
	return &t
}

func (r *reader) parseType(at *tree.Node, name string, depth int) *catalog.Type {
	if inner, isList := strings.CutPrefix(name, "[]"); isList && depth < tree.MaxDepth {
		elem := r.parseType(at, inner, depth+1)
		if elem == nil {
			return nil
		}
		return &catalog.Type{Kind: catalog.List, Go: reflect.SliceOf(elem.Go), Elem: elem}
	}
	if registry, isBlock := strings.CutPrefix(name, "@"); isBlock {
		if r.set.Registry(registry) == nil {
			r.fail(at, "there is no registry %s", wording.Brief(name)).
				WithHint(cmp.Or(suggest.Hint(registry, r.set.RegistryNames()), "an empty table declares one: ["+tree.FormatKey(registry)+"]"))
			return nil
		}
		return &catalog.Type{Kind: catalog.Component, Go: goTypes["any"], Declared: registry}
	}
	if goTypes[name] == nil {
		r.fail(at, "%s is no type", wording.Brief(name)).WithHint(typesHint)
		return nil
	}
	return scalarType(name)
}
