package main

import (
	"oclproxy.example/oclproxy/icd/api"
	"oclproxy.example/oclproxy/internal/estate"
	"oclproxy.example/oclproxy/internal/settings"
)

// exitEvent comes from the C runtime's exit, before termination. It lets a teardown end, and keeps another from starting.
// The core never hears of termination itself: the edge answers for it.
func (t *thread) exitEvent(*api.Call) {
	gate.turn.Lock()
	defer gate.turn.Unlock()
	orphans.abandoned = true
}

func serve(c *api.Call) { threadOf(c.Caller).step(c) }

func prepareEnding() {
	folder := settings.Getenv(settings.RunEstate)
	if folder == "" || !proxy.Settings.WantsFindings() {
		return
	}
	var err error
	if bequest, err = estate.NewWriter(folder, proxy.Settings, proxy.Registry.Base(), proxy.Recorder); err != nil {
		proxy.Log.Printf("this process's leaks will not be reported: %v", err)
		return
	}
	edge.Account, edge.Estate = &bequest.Account, bequest.File.Fd()
}
