// Package linker reads and changes what the system's dynamic linker knows of the loaded modules.
package linker

import "path/filepath"

// ID tells loaded modules apart.
type ID struct {
	// Path is empty for the program itself on Linux.
	Path string
	Base uintptr
}

// Name is the module's file name.
func (m Module) Name() string { return filepath.Base(m.Path) }

// IsOpenCLLoader goes by the file's name.
func (m Module) IsOpenCLLoader() bool { return IsOpenCLLoader(m.Name()) }
