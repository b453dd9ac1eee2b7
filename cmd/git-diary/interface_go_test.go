package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// go.txt lists the Go names that the user docs show, and is edited by hand. All other names are free to change.
func TestTheInterfaceInGo(t *testing.T) {
	t.Parallel()
	pinned, err := os.ReadFile("testdata/interface/go.txt")
	require.NoError(t, err)
	exports := map[string][]string{}
	for line := range strings.Lines(string(pinned)) {
		pkg, name, _ := strings.Cut(strings.TrimSpace(line), " ")
		if exports[pkg] == nil {
			exports[pkg] = exportsOf(t, pkg)
		}
		assert.True(t, slices.Contains(exports[pkg], name), "the docs show this, so it must keep working: %s", line)
	}
}

func exportsOf(t *testing.T, pkg string) (names []string) {
	visit := func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.FuncDecl:
			names = append(names, strings.TrimPrefix(typesOf(node.Recv), "()")+node.Name.Name+typesOf(node.Type.Params)+typesOf(node.Type.Results))
			return false
		case *ast.ValueSpec:
			names = append(names, node.Names[0].Name)
		case *ast.TypeSpec:
			fields, isStruct := node.Type.(*ast.StructType)
			if !isStruct {
				names = append(names, node.Name.Name+" "+types.ExprString(node.Type))
				return false
			}
			for _, field := range fields.Fields.List {
				if field.Names == nil {
					names = append(names, node.Name.Name+" embeds "+types.ExprString(field.Type))
				}
				for _, name := range field.Names {
					names = append(names, node.Name.Name+"."+name.Name+" "+types.ExprString(field.Type))
				}
			}
		}
		return true
	}
	paths, _ := filepath.Glob(filepath.Join("..", "..", pkg, "*.go"))
	for _, path := range slices.DeleteFunc(paths, func(path string) bool { return strings.HasSuffix(path, "_test.go") }) {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
		require.NoError(t, err)
		ast.Inspect(file, visit)
	}
	return names
}

func typesOf(list *ast.FieldList) string {
	var all []string
	for i := 0; list != nil && i < len(list.List); i++ {
		all = append(all, slices.Repeat([]string{types.ExprString(list.List[i].Type)}, max(len(list.List[i].Names), 1))...)
	}
	return "(" + strings.Join(all, ", ") + ")"
}
