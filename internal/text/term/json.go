package term

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"unicode/utf8"
)

// WriteJSON writes a value as one line of JSON. It also escapes the controls
// that the encoder lets through, which would steer a terminal.
func WriteJSON(w io.Writer, value any) error {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	var safe []byte
	for rest := encoded.Bytes(); ; {
		i := bytes.IndexFunc(rest, needsCleaning)
		if i < 0 {
			_, err := w.Write(append(safe, rest...))
			return err
		}
		r, size := utf8.DecodeRune(rest[i:])
		safe, rest = fmt.Appendf(append(safe, rest[:i]...), `\u%04x`, r), rest[i+size:]
	}
}
