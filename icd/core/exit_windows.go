package main

import (
	"oclproxy.example/oclproxy/icd/api"
	"oclproxy.example/oclproxy/internal/estate"
	"oclproxy.example/oclproxy/internal/settings"
)

// On Windows the core never hears of exit: the edge sees termination, and answers by itself.
func (t *thread) exitEvent(*api.Call) {}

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
