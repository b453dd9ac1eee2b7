package background

import (
	"syscall"

	"golang.org/x/sys/windows"
)

// A hidden console, unlike none, keeps the worker's git from opening a window.
func detached() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP | windows.CREATE_NO_WINDOW}
}
