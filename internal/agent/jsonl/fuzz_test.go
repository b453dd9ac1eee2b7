package jsonl

import (
	"bytes"
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
)

var seeds = []string{
	`{}`, " {\t\"a\" : [ ] ,\r\n\"b\" : { } } ", `{"a":1,"a":2}`, `{"\u0061":1,"a":2,"":3}`, `{"a":"b","b":"a"}`,
	`{"type":"user","timestamp":"2026-07-01T09:00:00.5+09:00","message":{"content":[{"text":"café"},null,true,false,"x"]}}`,
	`{"n":[0,-0,-7,1.9,1E3,1e-3,1e+300,1e999,9007199254740992,-9007199254740995]}`,
	`{"s":["\\","\"","\\\"","\\\\","}]","\n\/\u00e9\ud83d\ude00","\ud83d"]}`, "{\"s\":\"\xff\xc3\"}",

	// Damage that costs only a value.
	`{"s":"\x \u12"}`, "{\"s\":\"\x00\t\xff\\n\"}", `{"n":[01,-,nan,tru,-inf,0x1p4]}`,
	// Damage that costs the record.
	``, `[1]`, `"a"`, `null`, `{`, `{"a"`, `{"a":`, `{"a":"b`, `{"a":"b\"}`, `{"a":1`, `{"a":}`, `{"a" 1}`, `{"a",1}`, `{a:1}`, `{1:1}`,
	`{"a":1,}`, `{"a":[1,]}`, `{"a":[1 2]}`, `{"a":[1}}`, `{"a":1]`, `{"a":1}}`, `{}{}`, "{}\x00", `{"a":NaN}`,
	`{"a":"half{"type":"user","timestamp":"2026-07-01T00:00:00Z"}`,

	nested(maxDepth), nested(maxDepth + 1),
}

// nested returns a record whose innermost value is at a depth, counting from 1.
func nested(depth int) string {
	return strings.Repeat(`{"a":`, depth-1) + "0" + strings.Repeat("}", depth-1)
}

// FuzzParse holds Parse to encoding/json. The two may differ only as Parse says.
func FuzzParse(f *testing.F) {
	for _, seed := range seeds {
		f.Add([]byte(seed))
	}
	scalar := regexp.MustCompile(`(?s)"(?:[^"\\]|\\.)*"|[0-9a-zE+.-]+`)
	f.Fuzz(func(t *testing.T, text []byte) {
		structure := scalar.ReplaceAllFunc(text, func(found []byte) []byte {
			if found[0] == '"' {
				return []byte(`""`)
			}
			return []byte("0")
		})
		sound := json.Valid(structure) && bytes.TrimSpace(structure)[0] == '{' && depthOf(structure) <= maxDepth
		line := bytes.Clone(text)
		record := Parse(line)
		require.Equal(t, sound, record.Exists())
		if !sound {
			return
		}
		askEverything(t, record)
		if json.Valid(text) {
			requireSame(t, decoderOf(text), record)
			copied := record.Clone()
			clear(line)
			requireSame(t, decoderOf(text), copied)
		}
	})
}

func decoderOf(text []byte) *json.Decoder {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	return decoder
}

// depthOf takes valid JSON whose strings are empty.
func depthOf(structure []byte) (deepest int) {
	depth := 0
	for _, c := range structure {
		switch c {
		case '{', '[':
			depth++
			deepest = max(deepest, depth)
		case '}', ']':
			depth--
		case '"', '0':
			deepest = max(deepest, depth+1)
		}
	}
	return deepest
}

// askEverything asks each value every question, whatever its type and however damaged.
func askEverything(t *testing.T, v Value) {
	require.True(t, utf8.ValidString(v.Text()))
	require.LessOrEqual(t, math.Abs(float64(v.Int())), float64(1<<53))
	_, _, _, _ = v.Time(), v.Texts(), v.Is("a"), v.Get("a")
	for key, member := range v.Members() {
		askEverything(t, key)
		askEverything(t, member)
	}
	for _, item := range v.Items() {
		askEverything(t, item)
	}
}

// requireSame compares a value with the next that a decoder gives.
func requireSame(t *testing.T, decoder *json.Decoder, v Value) {
	token, err := decoder.Token()
	require.NoError(t, err)
	text, isText := token.(string)
	require.Equal(t, []bool{token != nil, token == true, isText, token == json.Delim('[')}, []bool{v.Exists(), v.Bool(), v.IsText(), v.IsList()})
	require.Equal(t, text, v.Text())

	var number float64
	if json.Unmarshal(v.Raw(), &number) != nil || math.Abs(number) > 1<<53 {
		number = 0
	}
	require.Equal(t, int64(number), v.Int())
	var moment time.Time
	if json.Unmarshal(v.Raw(), &moment) != nil {
		moment = time.Time{}
	}
	require.True(t, moment.Equal(v.Time()))

	first := map[string]Value{}
	for key, member := range v.Members() {
		requireSame(t, decoder, key)
		requireSame(t, decoder, member)
		spelling := string(key.Raw()[1 : len(key.Raw())-1])
		if _, repeated := first[spelling]; !repeated {
			first[spelling] = member
		}
		require.True(t, key.Is(spelling))
		require.Equal(t, first[spelling].index, v.Get(spelling).index, spelling)
	}
	for _, item := range v.Items() {
		requireSame(t, decoder, item)
	}
	if _, opens := token.(json.Delim); opens {
		require.False(t, decoder.More())
		_, err = decoder.Token()
		require.NoError(t, err)
	}
}

// FuzzScan requires that no damage before a record, on its line or earlier, loses that record.
func FuzzScan(f *testing.F) {
	for _, seed := range seeds {
		f.Add([]byte(seed))
	}
	const record = `{"type":"user","timestamp":"2026-07-01T00:00:00Z","text":"{\"\\"}`
	path := filepath.Join(f.TempDir(), "session.jsonl")
	f.Fuzz(func(t *testing.T, damage []byte) {
		content := string(damage) + record + "\n"
		require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
		var last string
		require.NoError(t, Scan(path, 0, func(line *Line) bool {
			require.Equal(t, content[line.At:line.End], string(line.Bytes))
			last = string(line.Raw())
			return true
		}))
		require.JSONEq(t, record, last)
	})
}
