package shell

import (
	"maps"
	"slices"

	"mvdan.cc/sh/v3/syntax"
)

const maxVariables = 100

// variable returns what "$name" or "${name}" stands for.
func (w *walker) variable(part *syntax.ParamExp) string {
	if part.Param == nil {
		return unknown
	}
	isPlain := part.Short && part.Index == nil || int(part.End().Offset()-part.Pos().Offset()) == len(part.Param.Value)+len("${}")
	value, found := w.variables[part.Param.Value]
	if !isPlain || !found || !w.follows(len(value)) {
		return unknown
	}
	return value
}

// assign sets variables for the program at hand, or if they last, in a scope.
func (w *walker) assign(assignments []*syntax.Assign, s *scope, m mode, last bool) {
	w.variables = s.variables
	for _, a := range assignments {
		if a.Name == nil || a.Naked {
			continue
		}
		value := unknown
		if a.Value != nil && !a.Append && a.Index == nil && !m.loop {
			value = w.assigned(a.Value)
		}
		w.variables = with(w.variables, a.Name.Value, value)
	}
	if last {
		s.variables = w.variables
	}
}

// assigned returns the value of a word that the shell does not split.
func (w *walker) assigned(word *syntax.Word) string {
	if len(word.Parts) == 1 {
		if _, isCommand := word.Parts[0].(*syntax.CmdSubst); isCommand {
			return w.quoted(word.Parts, "")
		}
	}
	return w.literal(word)
}

func with(variables map[string]string, name, value string) map[string]string {
	changed := map[string]string{}
	if len(variables) < maxVariables {
		maps.Copy(changed, variables)
	}
	changed[name] = value
	return changed
}

// keepUnchanged forgets the variables that steps have set which may not have run.
func (s *scope) keepUnchanged(before map[string]string) {
	s.variables = maps.Clone(s.variables)
	maps.DeleteFunc(s.variables, func(name, value string) bool { return before[name] != value })
}

// loop follows a "for". Where that lists its words, it tells the files that are edited in place.
func (w *walker) loop(loop *syntax.ForClause, s *scope, m mode) {
	words, isList := loop.Loop.(*syntax.WordIter)
	if !isList {
		w.perhaps(loop, s, mode{loop: true})
		return
	}
	items, start, before := w.arguments(words.Items), *s, len(w.script.Rewrites)
	size := int(loop.End().Offset() - loop.Pos().Offset())
	var each []Script
	if !m.loop && !slices.ContainsFunc(items, func(item string) bool { return !known(item) }) && w.follows(size*len(items)) {
		for _, item := range items {
			start.variables = with(s.variables, words.Name.Value, item)
			each = append(each, w.aside(func(inner *walker) { inner.list(loop.Do, new(start), mode{sure: m.sure, loop: true}) }))
		}
	}
	s.variables = with(s.variables, words.Name.Value, unknown)
	w.perhaps(loop, s, mode{loop: true})
	if len(each) > 0 {
		w.script.Rewrites = w.script.Rewrites[:before]
	}
	for _, script := range each {
		script.Writes = slices.DeleteFunc(script.Writes, func(write Write) bool { return write.Op != Edit })
		w.adopt(script)
	}
}

// aside follows steps with a walker of their own.
func (w *walker) aside(follow func(*walker)) Script {
	inner := &walker{home: w.home, files: w.files, left: w.left, shells: w.shells + 1, risked: w.risked}
	follow(inner)
	return inner.script
}

// adopt takes over what steps that were followed aside have written.
func (w *walker) adopt(script Script) {
	for _, rewrite := range script.Rewrites {
		w.rewrite(rewrite, rewrite.Path)
	}
	w.script.Writes = append(w.script.Writes, script.Writes...)
	clues := &w.script.Clues
	clues.Writes, clues.Texts = append(clues.Writes, script.Clues.Writes...), append(clues.Texts, script.Clues.Texts...)
	clues.Hints = append(clues.Hints, script.Clues.Hints...)
	clues.Generates, clues.Formats = clues.Generates || script.Clues.Generates, clues.Formats || script.Clues.Formats
}

// lookUp gives a program the variables of its environment.
func (w *walker) lookUp(name string) (string, bool) {
	value, found := w.variables[name]
	return value, found && known(value)
}
