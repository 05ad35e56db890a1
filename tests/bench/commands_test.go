package bench_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"oclproxy.example/oclproxy/tests/internal/rig"
)

// commands times each command, with ten times as many drivers, reports and objects in the second pass.
func commands(b bench) {
	oclproxy, leaker := rig.Product(b, rig.CommandFile), rig.Program(b, "strict_many.c")
	for _, scale := range []int{1, b.size(10, 2)} {
		var drivers, reports []string
		for i := range 2 * scale {
			drivers = append(drivers, rig.Driver(b, fmt.Sprint("driver", i)))
		}
		machine, folder := rig.On(rig.Vendors(drivers...)...), rig.VendorsFolder(b, rig.Vendors(drivers...)...)
		for range b.size(5, 1) * scale {
			reports = append(reports, filepath.Join(b.TempDir(), "report.json"))
			b.onIdleDriver().Proxied().With("OCL_PROXY_STRICT=1", "OCL_PROXY_REPORT="+reports[len(reports)-1]).Run(b, leaker, "sites", "100")
		}
		command := func(name string, status int, args ...string) figure {
			return timed(name, 1, func() {
				if result := machine.Run(b, oclproxy, args...); result.Status != status {
					b.Fatalf("%q: %s", args, result)
				}
			})
		}
		b.compare("commands", scale, contender{"oclproxy", func() []figure {
			return []figure{
				command("run", 0, "run", "--", "true"),
				command("install", 0, "install", "--vendors-dir", folder),
				command("uninstall", 0, "uninstall", "--vendors-dir", folder),
				command("doctor", 1, "doctor"), // the test driver computes nothing
				command("report-text", 0, slices.Concat([]string{"report"}, reports)...),
				command("report-html", 0, slices.Concat([]string{"report", "--format=html"}, reports)...),
			}
		}})
		inspection(b, oclproxy, b.size(100_000, 100)*scale)
	}
}

// inspection also gives the longest pause of a program that makes and releases buffers meanwhile.
func inspection(b bench, oclproxy string, objects int) {
	holder, _ := b.onIdleDriver().Proxied().Command(b, rig.Program(b, "admin_holds.c", "-O2"), fmt.Sprint(objects))
	ask, end := b.talkTo(holder)
	defer end()
	// It first prints its process id, so each answer comes one question late.
	pid := fmt.Sprintf("%.0f", ask())
	longestPause := func() float64 { ask(); return ask() * float64(time.Millisecond) }
	b.compare("inspection", objects, contender{"oclproxy", func() []figure {
		longestPause()
		inspect := timed("inspect", 1, func() { rig.Setup{}.Succeed(b, oclproxy, "inspect", pid) })
		pause := longestPause()
		return []figure{inspect, {"pause", pause, "ns"}, timed("ps", 1, func() { rig.Setup{}.Succeed(b, oclproxy, "ps", pid) })}
	}})
}
