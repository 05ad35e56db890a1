package main

import (
	"os"
	"os/signal"
	"syscall"
)

// caughtSignals has none to pass on: a console sends Ctrl-C, and the news of its closing, to all its processes.
type caughtSignals struct{}

func catchSignals() (caughtSignals, error) {
	// With signal.Ignore, Windows's own handler would still end this process.
	signal.Notify(make(chan os.Signal, 1), os.Interrupt, syscall.SIGTERM)
	return caughtSignals{}, nil
}

func (caughtSignals) passOn(*os.Process) {}
