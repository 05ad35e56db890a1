// Package python reads the calling thread's frames from a CPython host, version 3.9 or later.
package python

import (
	"sync"

	"oclproxy.example/oclproxy/icd/linker"
	"oclproxy.example/oclproxy/internal/foreign"
	"oclproxy.example/oclproxy/loader"
	"oclproxy.example/oclproxy/report"
)

// function is one of CPython's. One that is missing gives zero.
type function uintptr

func (f function) call(args ...uintptr) uintptr {
	if f == 0 {
		return 0
	}
	return loader.Invoke(uintptr(f), args...)
}

func (f function) isTrue(args ...uintptr) bool { return int32(f.call(args...)) != 0 }

// Interpreter is the CPython in this process.
type Interpreter struct {
	isInitialized, ownState, runningState, ensure, release function
	gcDisable, gcEnable, errFetch, errRestore              function
	topFrame, frameBack, frameCode, frameLine              function
	attribute, utf8, decRef                                function

	// An interpreter without the GIL runs threads side by side.
	mu    sync.Mutex
	codes map[uintptr]report.Frame
}

// Find gives nil if the host is not CPython.
func Find() *Interpreter {
	find := func(names ...string) function {
		for _, name := range names {
			if address := linker.Symbol(name); address != 0 {
				return function(address)
			}
		}
		return 0
	}
	if find("PyFrame_GetBack") == 0 {
		return nil
	}
	return &Interpreter{
		isInitialized: find("Py_IsInitialized"), ownState: find("PyGILState_GetThisThreadState"),
		runningState: find("PyThreadState_GetUnchecked", "_PyThreadState_UncheckedGet"),
		ensure:       find("PyGILState_Ensure"), release: find("PyGILState_Release"),
		gcDisable: find("PyGC_Disable"), gcEnable: find("PyGC_Enable"),
		errFetch: find("PyErr_Fetch"), errRestore: find("PyErr_Restore"),
		topFrame: find("PyThreadState_GetFrame"), frameBack: find("PyFrame_GetBack"),
		frameCode: find("PyFrame_GetCode"), frameLine: find("PyFrame_GetLineNumber"),
		attribute: find("PyObject_GetAttrString"), utf8: find("PyUnicode_AsUTF8"), decRef: find("Py_DecRef"),
		codes: map[uintptr]report.Frame{},
	}
}

// Address gives an address in the interpreter's own module.
func (py *Interpreter) Address() uintptr { return uintptr(py.frameBack) }

const (
	mostFrames = 16
	// Each cached code object is kept alive, so that its address keeps its meaning.
	mostCodes = 1 << 14
)

// Frames gives the thread's Python frames, innermost first. If the thread has let go of the GIL, it takes it back only
// if it may wait.
func (py *Interpreter) Frames(mayWait bool) (frames report.Stack) {
	if !py.isInitialized.isTrue() {
		return nil
	}
	state := py.ownState.call()
	if state == 0 {
		return nil
	}
	if py.runningState.call() != state {
		if !mayWait {
			return nil
		}
		defer py.release.call(py.ensure.call())
	}
	// A collection would run finalizers, which call OpenCL; and the call may come from one while an exception is set.
	if py.gcDisable.isTrue() {
		defer py.gcEnable.call()
	}
	exception := loader.WithArray[uintptr](3, func(at uintptr) { py.errFetch.call(at, at+8, at+16) })
	defer py.errRestore.call(exception...)

	for frame := py.topFrame.call(state); frame != 0; {
		place := py.code(py.frameCode.call(frame))
		place.Line = int(int32(py.frameLine.call(frame)))
		var back uintptr
		if frames = append(frames, place); len(frames) < mostFrames {
			back = py.frameBack.call(frame)
		}
		py.decRef.call(frame)
		frame = back
	}
	return frames
}

var fileAttribute, nameAttribute = []byte("co_filename\x00"), []byte("co_name\x00")

// code names a code object, and takes over the reference to it.
func (py *Interpreter) code(code uintptr) report.Frame {
	py.mu.Lock()
	place, known := py.codes[code]
	py.mu.Unlock()
	if !known {
		place = report.Frame{File: py.text(code, fileAttribute), Function: py.text(code, nameAttribute)}
		py.mu.Lock()
		defer py.mu.Unlock()
		if len(py.codes) < mostCodes {
			py.codes[code] = place
			return place
		}
	}
	py.decRef.call(code)
	return place
}

func (py *Interpreter) text(object uintptr, attribute []byte) string {
	value := py.attribute.call(object, foreign.Address(attribute))
	if value == 0 {
		return ""
	}
	defer py.decRef.call(value)
	return foreign.String(py.utf8.call(value))
}
