// Command pauses prints how long inspect takes on a busy program with many objects, and how long that program pauses.
package main

import (
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"text/tabwriter"
	"time"
)

const rounds = 5

func main() {
	log.SetFlags(0)
	if len(os.Args) != 5 {
		log.Fatal("usage: pauses OCLPROXY DRIVER HOLDER OBJECTS")
	}
	if err := measure(os.Stdout, os.Args[1], os.Args[2], os.Args[3], os.Args[4]); err != nil {
		log.Fatal(err)
	}
}

func measure(out io.Writer, oclproxy, driver, holder, objects string) error {
	program := exec.Command(oclproxy, "run", "--inspect", "--vendors", driver, "--", holder, objects)
	questions, inErr := program.StdinPipe()
	answers, outErr := program.StdoutPipe()
	if err := errors.Join(inErr, outErr, program.Start()); err != nil {
		return err
	}
	defer questions.Close()
	var pid string
	_, err := fmt.Fscanln(answers, &pid)
	longestPause := func() (milliseconds float64) {
		_, asking := fmt.Fprintln(questions)
		_, reading := fmt.Fscanln(answers, &milliseconds)
		err = errors.Join(err, asking, reading)
		return milliseconds
	}
	table := tabwriter.NewWriter(out, 0, 0, 3, ' ', tabwriter.AlignRight)
	fmt.Fprintf(table, "ms to inspect %s objects\tlongest pause\tlongest pause when left alone\t\n", objects)
	for i := 0; i < rounds && err == nil; i++ {
		longestPause()
		began := time.Now()
		err = errors.Join(err, exec.Command(oclproxy, "inspect", pid).Run())
		took, inspected := time.Since(began), longestPause()
		time.Sleep(took)
		fmt.Fprintf(table, "%.1f\t%.2f\t%.2f\t\n", took.Seconds()*1000, inspected, longestPause())
	}
	return errors.Join(err, questions.Close(), program.Wait(), table.Flush())
}
