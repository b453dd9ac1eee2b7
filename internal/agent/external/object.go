package external

import (
	"fmt"
	"iter"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/git-diary/git-diary/internal/agent/jsonl"
	"github.com/git-diary/git-diary/internal/agent/transcript"
)

// object reads the members of a JSON object strictly. One that is missing or null gives the zero value.
type object struct {
	*checker
	value jsonl.Value
	place string // such as steps[2]
}

func isObject(value jsonl.Value) bool { return value.Exists() && value.Raw()[0] == '{' }

func (o object) placeOf(key string) string { return strings.Trim(o.place+"."+key, ".") }

func (o object) refuse(key, why string) {
	if o.fault == nil {
		o.fault = fmt.Errorf("%q %s", o.placeOf(key), why)
	}
}

func (o object) need(key string) {
	if !o.value.Get(key).Exists() {
		o.refuse(key, "is missing")
	}
}

func (o object) text(key string) string {
	value := o.value.Get(key)
	if value.Exists() && !value.IsText() {
		o.refuse(key, "must be a string")
	}
	return value.Text()
}

func (o object) filled(key string) string {
	text := o.text(key)
	if strings.TrimSpace(text) == "" {
		o.refuse(key, "is missing")
	}
	return text
}

// lines takes a string, or any other JSON.
func (o object) lines(key string) string {
	value := o.value.Get(key)
	if value.IsText() {
		return value.Text()
	}
	return transcript.Arguments(value)
}

// id takes a short line or a number.
func (o object) id(key string) string {
	raw := string(o.value.Get(key).Raw())
	if _, err := strconv.ParseUint(raw, 10, 64); err == nil {
		return raw
	}
	id := strings.TrimSpace(o.text(key))
	if len(id) > 200 || strings.ContainsFunc(id, unicode.IsControl) {
		o.refuse(key, "must be one line of at most 200 bytes")
	}
	return id
}

func (o object) flag(key string) bool {
	value := o.value.Get(key)
	if value.Exists() && !value.Bool() && string(value.Raw()) != "false" {
		o.refuse(key, "must be true or false")
	}
	return value.Bool()
}

func (o object) number(key string, least, most int64) int64 {
	value := o.value.Get(key)
	if !value.Exists() {
		return 0
	}
	number, err := strconv.ParseFloat(string(value.Raw()), 64)
	if err != nil || number != math.Trunc(number) || number < float64(least) || number > float64(most) {
		o.refuse(key, fmt.Sprintf("must be a whole number from %d to %d", least, most))
		return 0
	}
	return int64(number)
}

func (o object) time(key string) time.Time {
	value := o.value.Get(key)
	if !value.Exists() || value.Is("") {
		return time.Time{}
	}
	at, err := time.Parse(time.RFC3339, strings.Replace(value.Text(), " ", "T", 1))
	switch {
	case err != nil:
		o.refuse(key, "must be a time with its zone, such as 2026-03-01T09:30:00Z")
	case at.IsZero(): // Go writes that for none
	case at.Year() < 2000 || at.After(o.Now.Add(24*time.Hour)):
		o.refuse(key, "must be a time between the year 2000 and now")
	}
	return at.UTC()
}

func (o object) objects(key string) iter.Seq[object] {
	return func(yield func(object) bool) {
		list := o.value.Get(key)
		if list.Exists() && !list.IsList() {
			o.refuse(key, "must be a list")
		}
		for i, value := range list.Items() {
			item := object{o.checker, value, fmt.Sprintf("%s[%d]", o.placeOf(key), i)}
			if !isObject(value) {
				item.refuse("", "must be an object")
			}
			if !yield(item) {
				return
			}
		}
	}
}
