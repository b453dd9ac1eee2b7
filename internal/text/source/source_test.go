package source

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// aligned gives for each line of b the number of its first line in a, or "-". Lines are parted by "|".
func aligned(a, b string) string {
	table := NewTable(Style{})
	split := func(text string) []*Line { return table.Split(strings.ReplaceAll(text, "|", "\n")) }
	var numbers []string
	for _, o := range Align(split(a), split(b)) {
		if o.To == 0 {
			numbers = append(numbers, "-")
		} else {
			numbers = append(numbers, fmt.Sprint(o.From+1))
		}
	}
	return strings.Join(numbers, " ")
}

func TestLayoutIsNoChange(t *testing.T) {
	for _, c := range [][3]string{
		{"total = add(net, tax)", "total = add(|    net,|    tax,|)", "1 1 1 1"},
		{"total = add(|net,|tax|)|show(total)", "total = add(net, tax);|show(total);", "1 5"},
		{"label = name if name else other", "label = (|name|if name|else other|)", "1 1 1 1 1"},
		{"if (ready) {|go()|}", "if (ready)|{|go()|}", "1 1 2 3"},
		{"// one two three|// four five", "// one two|// three four five", "1 1"},
		{"import b|import a|use(a, b)", "import a|import b|use(a, b)", "2 1 3"},
		{"say('hi')", `say("hi")`, "1"},
		{"pick(a, b)", "pick(|a, b|)|}", "1 1 1 -"},
	} {
		assert.Equal(t, c[2], aligned(c[0], c[1]), c[1])
	}
}

func TestASmallChangeIsNoLayout(t *testing.T) {
	for _, pair := range [][2]string{
		{"start(engine.ready)", "start(engine.ready())"}, {"area = (a + b) * c", "area = a + b * c"}, {"launch(rocket)", "// launch(rocket)"},
		{"if count > limit {", "if count >= limit {"}, {"size = w * h", "size = w / h"}, {"f(a), b", "f(a, b)"},
		{`join(", ")`, `join(",")`}, {"echo log in", "echo login"},
	} {
		assert.Equal(t, "-", aligned(pair[0], pair[1]), pair[1])
	}
}

func TestANewBlockBeginsWhereItsWriterBeganIt(t *testing.T) {
	assert.Equal(t, "- - - - 1 2 3", aligned("@Test|void old() {|}", "@Test|void added() {|}||@Test|void old() {|}"))
	assert.Equal(t, "1 2 3 - - - 4", aligned("def a():|  x()|  commit()|end(1)", "def a():|  x()|  commit()|def b():|  y()|  commit()|end(1)"))
}

func TestEverydayLines(t *testing.T) {
	table := NewTable(Style{})
	for _, text := range []string{
		"}", "return nil, err", `	yaml "gopkg.in/yaml.v3"`, "from os import path", "import { a } from './a'", "#include <vector>", "use std::fmt;",
		"using System.Linq;", "const fs = require('fs')", "package shop", `if __name__ == "__main__":`, "defer cancel()", "#!/usr/bin/env bash",
	} {
		assert.True(t, table.Line(text).Everyday(), text)
	}
	for _, text := range []string{"rate = 0.19", "use the flag to skip it", `"name": "shop"`, `return "shop"`, "from here on it fails", "pub"} {
		assert.False(t, table.Line(text).Everyday(), text)
	}
}

// Whatever the texts, an origin holds the line's own text, and no line is the origin of two.
func TestOriginsAreSound(t *testing.T) {
	pieces := []string{"", "}", ")", "call(", "first,", "second", "call(first, second)", "return nil", "  call(first,", "second)", "// note", "*", "\"\""}
	random := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		table := NewTable(Style{})
		text := func() (lines []*Line) {
			for range random.IntN(25) {
				n := random.IntN(len(pieces) + 6)
				lines = append(lines, table.Line(append(slices.Clip(pieces), slices.Repeat([]string{fmt.Sprint("a_long_name_of_a_thing_", n)}, 6)...)[n]))
			}
			return lines
		}
		a, b := text(), text()
		for _, origins := range [][]Origin{Align(a, b), Locate(a, b, 3), Moves(a, b, MovedWithin, nil)} {
			taken := map[int]bool{}
			for j, o := range origins {
				var held string
				for _, line := range a[o.From:o.To] {
					held += line.Stripped()
				}
				if o.To > 0 {
					require.Contains(t, held, b[j].Stripped())
				}
				if o.To > 0 && !o.Rewrap {
					require.Same(t, a[o.From].Key, b[j].Key)
					require.False(t, taken[o.From])
					taken[o.From] = true
				}
			}
		}
		for i, o := range Align(a, a) {
			require.Equal(t, Origin{From: i, To: i + 1}, o)
		}
	}
}
