package files

import "syscall"

type descriptor = syscall.Handle
