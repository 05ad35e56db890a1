package page

import (
	"strings"
	"testing"

	"oclproxy.example/oclproxy/report"
)

func TestThePageSaysWhatTeardownsItLeftOut(t *testing.T) {
	var r report.Report
	for i := range mostOrders + 3 {
		r.Processes = append(r.Processes, report.Process{Teardown: make([]report.Step, mostSteps+i)})
	}
	var html strings.Builder
	if err := Write(&html, &r); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"has 2 more steps", "the orders of 3 more processes"} {
		if !strings.Contains(html.String(), want) {
			t.Errorf("the page does not say %q", want)
		}
	}
}
