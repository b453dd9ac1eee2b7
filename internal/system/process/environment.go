package process

import "strings"

// Environment returns a lookup in the variables that another of the user's processes
// was started with. It is nil if the process is gone, or the system does not tell.
func Environment(pid int) func(name string) string {
	if pid <= 0 {
		return nil
	}
	block := environmentBlock(pid)
	if len(block) == 0 {
		return nil
	}
	return func(name string) string {
		_, rest, _ := strings.Cut("\x00"+string(block), "\x00"+name+"=")
		value, _, _ := strings.Cut(rest, "\x00")
		return value
	}
}
