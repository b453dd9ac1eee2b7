package notiontest

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/git-diary/git-diary/internal/text/lists"
)

// query returns rows newest first unless it is asked for an order, so that no client can lean on one.
func (s *Server) query(c admitted) Object {
	t, body := s.source(c.PathValue("id")), fields(c.body, "body", "filter", "sorts", "start_cursor", "page_size")
	rows := t.rows(s)
	if body["filter"] != nil {
		passes := t.filter(body["filter"], 0)
		rows = slices.DeleteFunc(rows, func(p *page) bool { return !passes(p) })
	}
	direction := "descending"
	if body["sorts"] != nil {
		for _, item := range array(body["sorts"], "body.sorts") {
			order := fields(item, "body.sorts", "timestamp", "direction")
			oneOf(order["timestamp"], "body.sorts.timestamp", "created_time")
			direction = oneOf(order["direction"], "body.sorts.direction", "ascending", "descending")
		}
	}
	if direction == "descending" {
		slices.Reverse(rows)
	}
	cursor, _ := body["start_cursor"].(string)
	size := as[float64](cmp.Or(body["page_size"], any(float64(maxArray))), "body.page_size")
	list := paginate("page_or_data_source", rows[:min(len(rows), s.QueryLimit)], (*page).render, cursor, int(size))
	if len(rows) > s.QueryLimit && list["has_more"] == false {
		list["request_status"] = Object{"type": "incomplete", "incomplete_reason": "query_result_limit_reached"}
	}
	return list
}

// filter checks a filter, and returns its test.
func (t *table) filter(value any, depth int) func(*page) bool {
	filter := as[Object](value, "body.filter")
	kind, operand := variant(filter, "body.filter", "property", "timestamp", "type")
	if kind == "and" || kind == "or" {
		if depth == 2 {
			invalid("Compound filters nest at most two levels.")
		}
		tests := lists.Map(array(operand, "body.filter."+kind), func(part any) func(*page) bool { return t.filter(part, depth+1) })
		return func(p *page) bool {
			settles := kind == "or"
			return slices.ContainsFunc(tests, func(test func(*page) bool) bool { return test(p) == settles }) == settles
		}
	}
	operator, operand := variant(operand, "body.filter."+kind)
	if filter["timestamp"] == "created_time" && kind == "created_time" && operator == "on_or_after" {
		return func(p *page) bool { return p.created >= as[string](operand, "body.filter.created_time") }
	}
	c := t.referred(filter["property"])
	if c.kind != kind {
		invalid("database property %s does not match filter %s", c.kind, kind)
	}
	return c.condition(operator, operand)
}

func (c *column) condition(operator string, operand any) func(*page) bool {
	where := "body.filter." + c.kind + "." + operator
	switch c.kind + " " + operator {
	case "rich_text equals", "title equals", "number equals":
		return func(p *page) bool { return p.cells[c] == operand }
	case "checkbox equals":
		checked := as[bool](operand, where)
		return func(p *page) bool { return (p.cells[c] == true) == checked }
	case "rich_text starts_with":
		prefix := short(operand, where, maxText)
		return func(p *page) bool {
			text, _ := p.cells[c].(string)
			return strings.HasPrefix(text, prefix)
		}
	case "relation is_not_empty":
		return func(p *page) bool { return len(p.list(c)) > 0 }
	case "select equals", "select does_not_equal":
		name := as[string](operand, where)
		if !slices.Contains(c.options, name) {
			invalid("select option %q not found for property %q.", name, c.name)
		}
		return func(p *page) bool { return slices.Contains(p.list(c), name) == (operator == "equals") }
	case "date equals", "date before":
		if operand == "today" {
			operand = time.Now().Format(time.DateOnly)
		}
		limit := day(operand, where)
		return func(p *page) bool {
			date, set := p.cells[c].(period)
			return set && (operator == "equals" && date.start == limit || operator == "before" && date.start < limit)
		}
	}
	panic(refusal{400, "validation_error", where + " should be not present."})
}
