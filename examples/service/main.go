// Command service squares numbers on an OpenCL device: GET /squares?n=4 gives [0,1,4,9].
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"net"
	"net/http"
	_ "net/http/pprof"
	"strconv"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"oclproxy.example/oclproxy/cl"
	"oclproxy.example/oclproxy/cl/clprom"
)

const (
	source  = `kernel void square(global uint *v) { uint i = get_global_id(0); v[i] = i * i; }`
	largest = 1 << 16
)

type service struct {
	gpu    *cl.Context
	queue  *cl.Queue
	square *cl.Kernel
}

func main() {
	address := flag.String("listen", "127.0.0.1:8080", "the address to listen on")
	flag.Parse()
	cl.Main(func(ctx context.Context) error {
		devices, err := cl.Devices(cl.AnyDevice)
		if err != nil {
			return err
		}
		var s service
		if s.gpu, err = cl.NewContext(devices[0]); err != nil {
			return err
		}
		defer s.gpu.Close()
		if s.queue, err = s.gpu.NewQueue(nil); err != nil {
			return err
		}
		program, err := s.gpu.Build(source)
		if err != nil {
			return err
		}
		if s.square, err = program.Kernel("square"); err != nil {
			return err
		}
		prometheus.MustRegister(clprom.Collector{})
		http.Handle("GET /metrics", promhttp.Handler())
		http.Handle("GET /squares", s)
		return serve(ctx, *address)
	})
}

// serve returns once the context has ended and the requests in flight have been answered.
func serve(ctx context.Context, address string) error {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return err
	}
	fmt.Printf("http://%s\n", listener.Addr())
	var server http.Server
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err = <-failed:
	case <-ctx.Done():
	}
	return errors.Join(err, server.Shutdown(context.Background()))
}

func (s service) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	n, err := strconv.Atoi(r.FormValue("n"))
	if err != nil || n < 1 || n > largest {
		http.Error(w, fmt.Sprint("n must be from 1 to ", largest), http.StatusBadRequest)
		return
	}
	scope := s.gpu.Scope()
	if !r.Form.Has("leak") { // which shows the garbage collector's safety net in the log and in /metrics
		defer scope.Close()
	}
	squares, err := s.compute(r.Context(), scope, n)
	if err != nil {
		http.Error(w, err.Error(), http.StatusServiceUnavailable)
		return
	}
	_ = json.NewEncoder(w).Encode(squares) // it fails only if the client has gone
}

func (s service) compute(ctx context.Context, scope *cl.Context, n int) ([]uint32, error) {
	buffer, err := cl.NewBuffer[uint32](scope, cl.WriteOnly, n)
	if err != nil {
		return nil, err
	}
	if err := s.square.Launch(s.queue, cl.Items(n), buffer.Arg()); err != nil {
		return nil, err
	}
	squares := make([]uint32, n)
	return squares, buffer.Read(ctx, s.queue, 0, squares)
}
