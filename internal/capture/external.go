package capture

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/external"
	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/system/safefile"
)

// A sender's input has no transcript to fall back on, so it gets longer than an agent's.
const senderDeadline = 10 * time.Second

// SpoolExternal leaves a job for each turn on an input, up to the first that has a fault.
func SpoolExternal(agents agent.List, paths config.Paths, stdin io.Reader) (spooled int, err error) {
	dir, _ := os.Getwd() // without one, a turn has no project unless it names its folder
	sender := external.Sender{Dir: dir, Home: paths.Home, Read: agents.Names()}
	err = eachPayload(stdin, senderDeadline, func(payload []byte) error {
		sender.Now = time.Now()
		sent, err := sender.Check(payload)
		if err != nil || diary.SwitchedOff() {
			return err
		}
		j := sentJob(paths, wordsName(agent.External, sender.Now))
		if err := safefile.WriteJSON(safefile.Write, j.Path, sent); err != nil {
			return err
		}
		spooled++
		_ = j.save(paths) // a worker finds the words without it
		return nil
	})
	if err != nil {
		err = fmt.Errorf("a turn was not recorded: %w", err)
	}
	return spooled, err
}

// sentJob takes the words of a turn that was sent whole for its transcript.
func sentJob(paths config.Paths, words string) *job {
	return &job{Agent: agent.External, Path: wordsFile(paths, words), Time: toldAt(words)}
}

var errSilent = errors.New("standard input fell silent")

// eachPayload reads JSON values to the input's end. After a whole one, it does not wait long for more.
func eachPayload(stdin io.Reader, patience time.Duration, use func([]byte) error) error {
	input := &impatientReader{Reader: stdin, patience: patience}
	limited := &io.LimitedReader{R: input, N: maxPayload}
	decoder := payloadDecoder(limited)
	for count := 0; ; count++ {
		var payload json.RawMessage
		err := decoder.Decode(&payload)
		syntax, isSyntax := errors.AsType[*json.SyntaxError](err)
		switch {
		case err == nil:
			err = use(payload)
		case limited.N == 0:
			err = fmt.Errorf("the input is larger than %d MB", maxPayload>>20)
		case count > 0 && isBlank(decoder.Buffered()):
			return nil
		case errors.Is(err, errSilent):
			return fmt.Errorf("%w for %v before the JSON was whole", err, input.patience)
		case errors.Is(err, io.EOF):
			err = errors.New("standard input is empty: send the turn as JSON")
		case errors.Is(err, io.ErrUnexpectedEOF):
			err = errors.New("the JSON ends before it is whole")
		case isSyntax: // its own message quotes the input
			err = fmt.Errorf("the input is not JSON, or is nested too deep, at byte %d", syntax.Offset)
		}
		input.patience = min(patience, payloadDeadline)
		if err != nil {
			_, _ = io.CopyN(io.Discard, input, 16*maxPayload) // a broken pipe could end the sender
			return err
		}
	}
}

func isBlank(rest io.Reader) bool {
	return errors.Is(json.NewDecoder(rest).Decode(new(json.RawMessage)), io.EOF)
}

// impatientReader fails once a read has brought nothing for too long.
type impatientReader struct {
	io.Reader
	patience time.Duration
	err      error
}

func (r *impatientReader) Read(into []byte) (int, error) {
	if r.err != nil {
		return 0, r.err
	}
	type result struct {
		size int
		err  error
	}
	// A read that is given up must not write to the caller's buffer.
	buffer, done := make([]byte, len(into)), make(chan result, 1)
	go func() {
		size, err := r.Reader.Read(buffer)
		done <- result{size, err}
	}()
	select {
	case read := <-done:
		r.err = read.err
		return copy(into, buffer[:read.size]), r.err
	case <-time.After(r.patience):
		r.err = errSilent
		return 0, r.err
	}
}
