package doctor

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"oclproxy.example/oclproxy/cl"
	"oclproxy.example/oclproxy/internal/opencl"
)

// The questions that a child answers.
const (
	askLoader    = "loader"
	askPlatforms = "platforms"
	askDevices   = "devices"
	askKernel    = "kernel"
)

type answer struct {
	Failure         string
	Loader          string
	Proxied, Direct []string // platforms
	Devices         []string
}

// Probe is the child's side: it answers one question that may crash or hang the process.
func Probe(question, subject string) error {
	var a answer
	var err error
	switch question {
	case askLoader:
		err = a.findLoader()
	case askPlatforms:
		err = a.listPlatforms()
	case askDevices:
		err = a.listDevices()
	case askKernel:
		err = runKernel(subject)
	default:
		probe, known := systemProbes[question]
		if !known {
			return fmt.Errorf("unknown question %q", question)
		}
		err = probe()
	}
	if err != nil {
		a.Failure = err.Error()
	}
	file, err := answerFile()
	if err != nil {
		return err
	}
	return json.NewEncoder(file).Encode(a)
}

func (a *answer) listPlatforms() error {
	platforms, err := systemLoader.Open()
	for _, p := range platforms {
		name, _ := p.Text(opencl.GetPlatformInfo, opencl.PlatformName, p.ID)
		if p.Extension("clDetachOCLPROXY") != 0 {
			a.Proxied = append(a.Proxied, name)
		} else {
			a.Direct = append(a.Direct, name)
		}
	}
	return err
}

func (a *answer) listDevices() error {
	devices, err := cl.Devices(cl.AnyDevice)
	for _, d := range devices {
		a.Devices = append(a.Devices, fmt.Sprintf("%s (%s)", d.Name, d.Platform.Name))
	}
	// A broken vendor's reason is joined to ErrNoDriver. A driver that lacks its hardware gives no reason.
	if joined, ok := err.(interface{ Unwrap() []error }); ok && errors.Is(err, cl.ErrNoDriver) {
		for _, broken := range joined.Unwrap()[1:] {
			return errors.Unwrap(broken)
		}
	}
	return nil
}

func runKernel(deviceIndex string) error {
	devices, err := cl.Devices(cl.AnyDevice)
	if err != nil {
		return err
	}
	i, err := strconv.Atoi(deviceIndex)
	if err != nil || i < 0 || i >= len(devices) {
		return errors.New("the device has gone")
	}
	got, err := square(devices[i], []int32{2, 3, 4})
	if want := []int32{4, 9, 16}; err == nil && !slices.Equal(got, want) {
		return fmt.Errorf("it computed %v instead of %v", got, want)
	}
	return err
}

func square(device *cl.Device, values []int32) ([]int32, error) {
	c, err := cl.NewContext(device)
	if err != nil {
		return nil, err
	}
	defer c.Close()
	queue, err := c.NewQueue(device)
	if err != nil {
		return nil, err
	}
	program, err := c.Build("kernel void square(global int *v) { v[get_global_id(0)] *= v[get_global_id(0)]; }")
	if err != nil {
		return nil, err
	}
	kernel, err := program.Kernel("square")
	if err != nil {
		return nil, err
	}
	buffer, err := cl.NewBufferFrom(c, cl.ReadWrite, values)
	if err != nil {
		return nil, err
	}
	if err := kernel.Launch(queue, cl.Items(len(values)), buffer.Arg()); err != nil {
		return nil, err
	}
	return values, buffer.Read(context.Background(), queue, 0, values)
}
