package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTheInterfaceInGo(t *testing.T) {
	t.Parallel()
	var names []string
	for _, pkg := range []string{"audit", "crypt", "entry", "memory", "memory/storetest", "repo", "sync", "team"} {
		files, _ := filepath.Glob(filepath.Join("..", "..", pkg, "*.go"))
		for _, path := range slices.DeleteFunc(files, func(path string) bool { return strings.HasSuffix(path, "_test.go") }) {
			file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
			require.NoError(t, err)
			ast.FileExports(file)
			for _, name := range exportsOf(file) {
				names = append(names, pkg+" "+name)
			}
		}
	}
	pin(t, "go", names)
}

func exportsOf(file *ast.File) (names []string) {
	ast.Inspect(file, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.FuncDecl:
			name := node.Name.Name + typesOf(node.Type.Params) + typesOf(node.Type.Results)
			if receiver := typesOf(node.Recv); receiver == "()" || ast.IsExported(strings.Trim(receiver, "(*)")) {
				names = append(names, strings.TrimPrefix(receiver+name, "()"))
			}
			return false
		case *ast.ValueSpec:
			for _, name := range node.Names {
				names = append(names, name.Name)
			}
		case *ast.TypeSpec:
			fields, isStruct := node.Type.(*ast.StructType)
			if !isStruct {
				names = append(names, node.Name.Name+" "+types.ExprString(node.Type))
				return false
			}
			names = append(names, node.Name.Name+" struct")
			for _, field := range fields.Fields.List {
				for _, name := range field.Names {
					names = append(names, node.Name.Name+"."+name.Name+" "+types.ExprString(field.Type))
				}
			}
		}
		return true
	})
	return names
}

func typesOf(list *ast.FieldList) string {
	var all []string
	for i := 0; list != nil && i < len(list.List); i++ {
		all = append(all, slices.Repeat([]string{types.ExprString(list.List[i].Type)}, max(len(list.List[i].Names), 1))...)
	}
	return "(" + strings.Join(all, ", ") + ")"
}
