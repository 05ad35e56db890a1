package gomodule_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"oclproxy.example/oclproxy/internal/must"
	"oclproxy.example/oclproxy/tests/internal/rig"
)

var requests = 3000

const clients = 4

type service struct {
	*http.Client
	url string
}

// withService runs the example, and expects SIGTERM to end it cleanly.
func withService(t *testing.T, program string, use func(service), env ...string) {
	cmd := exec.CommandContext(t.Context(), program, "-listen=127.0.0.1:0")
	var log strings.Builder
	cmd.Env, cmd.Stderr = append(append(os.Environ(), rig.Patient), env...), &log
	stdout := must.Get(cmd.StdoutPipe())
	must.Do(cmd.Start())
	s := service{Client: &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: clients}}}
	if _, err := fmt.Fscan(stdout, &s.url); err == nil {
		use(s)
		s.CloseIdleConnections()
		must.Do(cmd.Process.Signal(syscall.SIGTERM))
	}
	if err := cmd.Wait(); err != nil || strings.Contains(log.String(), "teardown") {
		t.Fatalf("%v\n%s", err, &log)
	}
}

func (s service) get(ctx context.Context, path string) (string, error) {
	response, err := s.Do(must.Get(http.NewRequestWithContext(ctx, http.MethodGet, s.url+path, nil)))
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	return string(body), err
}

// load cancels one request in fifty, and has one in ten leak.
func (s service) load(t *testing.T, count int) {
	var all sync.WaitGroup
	for range clients {
		all.Go(func() {
			for i := range count / clients {
				path := "/squares?n=4"
				if i%10 == 0 {
					path += "&leak"
				}
				if i%50 == 1 {
					ctx, cancel := context.WithCancel(t.Context())
					hangUp := func(httptrace.WroteRequestInfo) { time.AfterFunc(100*time.Microsecond, cancel) }
					_, _ = s.get(httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{WroteRequest: hangUp}), path) // either may win
					cancel()
				} else if body, err := s.get(t.Context(), path); err != nil || body != "[0,1,4,9]\n" {
					t.Errorf("got %q, %v", body, err)
					return
				}
			}
		})
	}
	all.Wait()
}

// settle collects garbage until only the service's own objects are left, and then gives its metrics.
func (s service) settle(t *testing.T) (metric func(name string) float64) {
	s.CloseIdleConnections()
	for patience := time.Now().Add(time.Minute); ; {
		must.Get(s.get(t.Context(), "/debug/pprof/heap?gc=1"))
		text := must.Get(s.get(t.Context(), "/metrics"))
		metric = func(name string) (sum float64) {
			for _, match := range regexp.MustCompile(`(?m)^`+name+`\S* (.*)$`).FindAllStringSubmatch(text, -1) {
				sum += must.Get(strconv.ParseFloat(match[1], 64))
			}
			return sum
		}
		if metric(`opencl_objects\{kind="(?:buffer|event)`) == 0 && metric("go_goroutines") < 30 {
			return metric
		}
		if time.Now().After(patience) {
			t.Fatalf("objects or goroutines are left:\n%s", text)
		}
	}
}

func TestTheExampleService(t *testing.T) {
	if count := os.Getenv("OCLPROXY_TEST_REQUESTS"); count != "" {
		requests = must.Get(strconv.Atoi(count))
	}
	program := filepath.Join(t.TempDir(), "service")
	tool(t, rig.Path(), noCgo, "go", "build", "-o", program, "./examples/service")

	withService(t, program, func(s service) {
		s.load(t, requests/5)
		warm := s.settle(t)
		s.load(t, requests-requests/5)
		end := s.settle(t)
		for name, slack := range map[string]float64{
			"opencl_objects": 0, "go_memstats_heap_alloc_bytes": 4 << 20, "process_resident_memory_bytes": 32 << 20,
		} {
			if t.Logf("%s: %.0f, then %.0f", name, warm(name), end(name)); warm(name) == 0 || end(name) > warm(name)+slack {
				t.Errorf("%s is not flat", name)
			}
		}
		rig.ExpectEqual(t, "leaks were collected", end("opencl_collected_total") >= float64(requests/10), true)
	}, "OCL_PROXY_VENDORS="+rig.PoCL.Library)

	// Only the test driver can show the order.
	setup, record := rig.Setup{}.Recording(t)
	withService(t, program, func(s service) { must.Get(s.get(t.Context(), "/squares?n=1&leak")) },
		append(setup.Env, "OCL_PROXY_VENDORS="+rig.Driver(t, "driver"))...)
	record().RequireOrderlyRelease(t)
}
