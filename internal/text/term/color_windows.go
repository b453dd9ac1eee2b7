package term

import "golang.org/x/sys/windows"

// enableColor asks the console to obey colour codes, which it otherwise prints.
func enableColor(f file) bool {
	console := windows.Handle(f.Fd())
	var mode uint32
	return windows.GetConsoleMode(console, &mode) == nil &&
		windows.SetConsoleMode(console, mode|windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING) == nil
}
