// Package health holds the results of the checks that doctor runs.
package health

// Level says how serious a finding is.
type Level string

// The levels, from best to worst.
const (
	OK   Level = "ok"
	Warn Level = "warn"
	Fail Level = "fail"
)

// Finding is the result of one check.
type Finding struct {
	Level  Level  `json:"level"`
	What   string `json:"what"`
	Remedy string `json:"remedy,omitempty"`
}
