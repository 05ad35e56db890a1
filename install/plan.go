// Package install puts the proxy in front of a machine's drivers, and takes it out again: in a vendors folder on Linux,
// and in the registry on Windows.
//
// Both are plans of small steps. After any step the loader finds each driver, directly or through the proxy, and a new
// plan picks up where that one stopped.
package install

import "fmt"

// Step is one change.
type Step struct {
	Text string
	Do   func() error
}

// Plan is what to do, and what the user should know.
type Plan struct {
	// Folder is the vendors folder, on Linux.
	Folder string
	Steps  []Step
	Notes  []string
}

func (p *Plan) add(do func() error, format string, args ...any) {
	p.Steps = append(p.Steps, Step{fmt.Sprintf(format, args...), do})
}

func (p *Plan) note(format string, args ...any) {
	p.Notes = append(p.Notes, fmt.Sprintf(format, args...))
}

// Run takes the steps, and tells of each before it does. It changes nothing without permission for all of them.
func (p *Plan) Run(tell func(Step)) error {
	if len(p.Steps) == 0 {
		return nil
	}
	done, err := p.prepare()
	if err != nil {
		return err
	}
	defer done()
	for _, step := range p.Steps {
		tell(step)
		if err := step.Do(); err != nil {
			return fmt.Errorf("%w; OpenCL still works, and the command can be run again", err)
		}
	}
	return nil
}
