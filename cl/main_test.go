package cl_test

import (
	"context"
	"errors"
	"os"
	"reflect"
	"runtime"
	"strings"
	"testing"
	"time"

	"oclproxy.example/oclproxy/cl"
)

// tests/gomodule runs these tests on every runtime.
func TestMain(m *testing.M) {
	if os.Getenv("OCL_PROXY_VENDORS") == "" {
		check(os.Setenv("OCL_PROXY_VENDORS", "libpocl.so.2"))
	}
	check(os.Setenv("OCL_PROXY_DEADLINE", "1m"))
	os.Exit(cl.Shutdown(m.Run()))
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

var background = context.Background()

const addSource = `kernel void add(global int *v, int n) { v[get_global_id(0)] += n; }`

func firstDevice() *cl.Device { return must(cl.Devices(cl.AnyDevice))[0] }

func open(t *testing.T, options ...cl.QueueOption) (*cl.Context, *cl.Queue) {
	gpu := must(cl.NewContext(firstDevice()))
	q := must(gpu.NewQueue(nil, options...))
	t.Cleanup(func() {
		expectError(t, gpu.Close(), nil)
		runtime.KeepAlive(q) // or the garbage collector could change a test's counts
	})
	return gpu, q
}

func addKernel(gpu *cl.Context) *cl.Kernel { return must(must(gpu.Build(addSource)).Kernel("add")) }

func ints(gpu *cl.Context, values ...int32) *cl.Buffer[int32] {
	return must(cl.NewBufferFrom(gpu, cl.ReadWrite, values))
}

func contents[T any](q cl.Target, b *cl.Buffer[T]) []T {
	values := make([]T, b.Len())
	check(b.Read(background, q, 0, values))
	return values
}

func errorOf[T any](_ T, err error) error { return err }

func expect[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func expectError(t *testing.T, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Errorf("got the error %v, want %v", got, want)
	}
}

func expectText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q does not mention %q", text, part)
		}
	}
}

// eventually collects garbage until a condition holds. The test's timeout catches one that never does.
func eventually(condition func() bool) {
	for !condition() {
		runtime.GC()
		time.Sleep(time.Millisecond)
	}
}
