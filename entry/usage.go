package entry

import (
	"bytes"
	"encoding/json"
	"strconv"
	"time"
)

// Usage is those of an entry's tokens that have one price. Its rows add up to [Entry.Tokens], but for those of overhead.
type Usage struct {
	Time time.Time `json:"time,omitzero"` // the start of the quarter of an hour
	Tokens
	// CacheWriteHour is the part of CacheWrite that was cached for an hour.
	CacheWriteHour int64 `json:"cache_write_1h,omitempty"`
	// Speed is the vendor's name for a dearer or cheaper service, such as "fast" or "priority".
	Speed string `json:"speed,omitempty"`
	// ContextOver is the highest of the vendors' thresholds that the whole input of each request passed.
	ContextOver int64 `json:"context_over,omitempty"`
	WebSearches int   `json:"web_searches,omitempty"`
	// AtLeast is set if the transcript undercounts.
	AtLeast bool `json:"at_least,omitempty"`
	// Overhead is set for requests that the agent made beside the conversation, as to compact it.
	Overhead bool `json:"overhead,omitempty"`
}

// usagePrefix starts the key of a row of usage, which its number ends.
const usagePrefix = "usage."

func (p *properties) addUsage(rows []Usage) (err error) {
	for i, row := range rows {
		if p.value, err = marshal(row); err != nil {
			return err
		}
		p.add(usagePrefix+strconv.Itoa(i+1), false)
	}
	return nil
}

// takeUsage moves the rows of usage out of Fields, where a version that does not know them keeps them.
func takeUsage(e *Entry) {
	for {
		key := usagePrefix + strconv.Itoa(len(e.Usage)+1)
		object, ok := e.Fields[key].(map[string]any)
		if !ok {
			return
		}
		text, _ := json.Marshal(object) // it came from JSON
		decoder := json.NewDecoder(bytes.NewReader(text))
		decoder.DisallowUnknownFields()
		var row Usage
		if decoder.Decode(&row) != nil {
			return
		}
		e.Usage = append(e.Usage, row)
		takeField(e, key)
	}
}

func takeField(e *Entry, key string) {
	delete(e.Fields, key)
	if len(e.Fields) == 0 {
		e.Fields = nil
	}
}
