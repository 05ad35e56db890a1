package cl

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"oclproxy.example/oclproxy/teardown"
)

// Main runs a program and exits. The context is cancelled by SIGINT or SIGTERM; a second signal is fatal. When run
// returns, Main tears down what is left and writes strict mode's report. The status is 1 if run failed, 23 if strict
// mode has findings, and otherwise 0; returning the context's own error is no failure.
//
// After a panic or a fatal signal nothing is cleaned up.
func Main(run func(ctx context.Context) error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	status := 0
	if err := run(ctx); err != nil && (ctx.Err() == nil || !errors.Is(err, ctx.Err()) && !errors.Is(err, context.Cause(ctx))) {
		slog.Error(err.Error())
		status = 1
	}
	os.Exit(Shutdown(status))
}

// Shutdown is the end of [Main], for a program or a TestMain that exits in its own way. It takes the status that the
// process would exit with, and gives the one that it should. Everything is closed afterwards.
func Shutdown(status int) int {
	p := proxy()
	t := p.Teardown(teardown.Departure)
	t.Settle = settleCommands
	left := p.Survey(t)
	if !p.Settings.Observe && !p.Log.Broken() {
		p.LogFailures(t.Run())
	}
	return p.End(left, status)
}
