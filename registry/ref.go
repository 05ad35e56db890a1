package registry

import (
	"sync/atomic"
	"unsafe"

	"oclproxy.example/oclproxy/internal/foreign"
)

// ref points to an Object in one of the allocator's chunks, or to none. The chunks are never freed, so the collector
// need not see it: it has less to scan, and the quick calls can write one.
type ref struct{ address uint64 }

func refTo(o *Object) ref { return ref{uint64(uintptr(unsafe.Pointer(o)))} }

func (r ref) object() *Object { return foreign.At[Object](uintptr(r.address)) }

func (r *ref) word() *atomic.Uint64 { return (*atomic.Uint64)(unsafe.Pointer(r)) }

// load and store are for a ref that other threads read.
func (r *ref) load() *Object { return ref{r.word().Load()}.object() }

func (r *ref) store(o *Object) { storeRelease(r.word(), refTo(o).address) }

// setParent is a ref's write to a field that is otherwise an ordinary pointer.
func (o *Object) setParent(parent *Object) {
	*(*uintptr)(unsafe.Pointer(&o.parent)) = uintptr(unsafe.Pointer(parent))
}
