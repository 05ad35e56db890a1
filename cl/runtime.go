package cl

import (
	"log/slog"
	"os"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"

	"oclproxy.example/oclproxy/internal/foreign"
	"oclproxy.example/oclproxy/internal/settings"
	"oclproxy.example/oclproxy/internal/wiring"
	"oclproxy.example/oclproxy/loader"
	"oclproxy.example/oclproxy/registry"
	"oclproxy.example/oclproxy/report"
)

var logger atomic.Pointer[slog.Logger]

// SetLogger chooses where warnings go. The default is the file that OCL_PROXY_LOG names, or else [slog.Default].
func SetLogger(l *slog.Logger) { logger.Store(l) }

// proxy is the process's one graph. It loads no runtime.
var proxy = sync.OnceValue(func() *wiring.Proxy {
	chosen, complaints := settings.Read()
	plain := report.Destination(chosen.Log)
	log := report.NewLog(func(message string) {
		switch l := logger.Load(); {
		case l != nil:
			l.Warn(message, "source", "oclproxy")
		// Findings have stacks, which a log line would bury.
		case chosen.Log != "" || chosen.Strict:
			plain(message)
		default:
			slog.Warn(message, "source", "oclproxy")
		}
	})
	for _, complaint := range complaints {
		log.Printf("%v", complaint)
	}
	return wiring.New(chosen, log, registry.Options{}, registry.New)
})

// loadVendors opens the vendors themselves, never the proxy's ICD, so nothing is wrapped twice.
var loadVendors = sync.OnceValue(func() []error {
	defer guardSignals()()
	p := proxy()
	_ = os.Truncate(settings.Getenv(settings.RunMarker), 1) // tells `oclproxy run`, if there is one
	var broken []error
	p.Platforms, broken = loader.OpenAll(loader.Host("").Vendors(p.Settings))
	for _, err := range broken {
		p.Log.Printf("%v", err)
	}
	return broken
})

const (
	ownPackage = "oclproxy.example/oclproxy/cl."
	mostFrames = 32
)

// currentStack gives the program's frames above this package's.
func currentStack() registry.Stack {
	var room [mostFrames]uintptr
	addresses := room[:runtime.Callers(2, room[:])]
	return proxy().Recorder.Stacks.Intern(foreign.Bytes(addresses), func() (stack report.Stack) {
		for frames, more := runtime.CallersFrames(append([]uintptr(nil), addresses...)), true; more; {
			var frame runtime.Frame
			frame, more = frames.Next()
			if !strings.HasPrefix(frame.Function, ownPackage) && !strings.HasPrefix(frame.Function, "runtime.") {
				stack = append(stack, report.Frame{Function: frame.Function, File: frame.File, Line: frame.Line})
			}
		}
		return stack
	})
}
