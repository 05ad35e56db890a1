package report_test

import (
	"testing"

	"oclproxy.example/oclproxy/internal/settings"
	"oclproxy.example/oclproxy/registry"
	"oclproxy.example/oclproxy/report"
)

func TestWatchingForEverKeepsTheTimelineShort(t *testing.T) {
	r := registry.New(registry.Options{})
	recorder, c := report.NewRecorder(report.NewLog(func(string) {}), settings.Settings{}, r), r.Join()
	const looks = 1000
	var timeline []report.Census
	for range looks {
		if _, err := c.Create(&registry.Spec{Kind: registry.Buffer}); err != nil {
			t.Fatal(err)
		}
		timeline = recorder.Live().Processes[0].Timeline
	}
	if first, last := timeline[0], timeline[len(timeline)-1]; len(timeline) > 256 || first.Live["buffer"] != 1 || last.Live["buffer"] != looks {
		t.Errorf("%d censuses, from %v to %v", len(timeline), first, last)
	}
}
