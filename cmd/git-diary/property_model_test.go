package main

import (
	"fmt"
	"maps"
	"slices"
)

// The model of the property test: what was ordered, who can know of it, and what may therefore be on a remote.

type modelLevel int

const (
	unshared modelLevel = iota
	summaryOnly
	inFull
	withSteps
)

// modelOrder is a purge, delete or skip of a turn's word, a scrub of a secret, or a route.
type modelOrder struct {
	kind, member string
	word         string // or the project of a route
	machine      int
	level        modelLevel
}

// knowledge is a set of orders, by their number, which is also the model's clock.
type knowledge map[int]bool

func union(sets ...knowledge) knowledge {
	all := knowledge{}
	for _, set := range sets {
		maps.Copy(all, set)
	}
	return all
}

type modelTurn struct {
	word, secret    string
	member, project string
	began           int // how many orders there were then
	replies         int
	entitled        modelLevel // the highest of the routes under which it began, or was copied
}

type model struct {
	orders []modelOrder
	turns  []*modelTurn
}

func (m *model) give(to knowledge, order modelOrder) {
	to[len(m.orders)], m.orders = true, append(m.orders, order)
}

func (m *model) of(member string, known knowledge) knowledge {
	own := union(known)
	maps.DeleteFunc(own, func(n int, _ bool) bool { return m.orders[n].member != member })
	return own
}

func (m *model) has(known knowledge, member, word string, kinds ...string) bool {
	for n := range known {
		if order := m.orders[n]; order.member == member && order.word == word && slices.Contains(kinds, order.kind) {
			return true
		}
	}
	return false
}

// level is what a machine may give the team of a project, by the orders before a time. Another machine's later word can only lower it.
func (m *model) level(known knowledge, machine int, member, project string, before int) modelLevel {
	own, limit := unshared, withSteps
	for n, order := range m.orders[:before] {
		switch {
		case !known[n] || order.kind != "route" || order.member != member || order.word != project:
		case order.machine == machine:
			own, limit = order.level, withSteps
		default:
			limit = order.level
		}
	}
	return min(own, limit)
}

// sighting is a turn's word, its secret or its output in something that was pushed.
type sighting struct {
	turn           *modelTurn
	secret         bool
	needs          modelLevel
	onTeam, before bool // it is the team's remote; that has had the word before
	sharedNow      bool // the pushing machine may give the team that much of that project
}

// fault says which of the known orders a sighting breaks, or "".
func (m *model) fault(s sighting, known knowledge) string {
	turn := s.turn
	switch {
	case m.has(known, turn.member, turn.word, "purge", "skip"):
		return fmt.Sprintf("%s, which was purged or skipped", turn.word)
	case s.secret && m.has(known, turn.member, turn.secret, "scrub"):
		return fmt.Sprintf("%s in %s, which was scrubbed", turn.secret, turn.word)
	case s.before:
		return ""
	case m.has(known, turn.member, turn.word, "delete"):
		return fmt.Sprintf("%s, which was deleted before it left", turn.word)
	case s.onTeam && (turn.entitled < s.needs || !s.sharedNow):
		return fmt.Sprintf("%s, which the team may not have at level %d", turn.word, s.needs)
	}
	return ""
}
