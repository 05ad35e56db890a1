package scripted_test

import (
	"slices"
	"strings"
	"testing"

	"oclproxy.example/oclproxy/tests/internal/rig"
)

func TestExtensionHandlesAreTranslated(t *testing.T) {
	copied := []string{"clCommandCopyBufferKHR command-buffer#1 buffer#1 buffer#2"}
	updated := []string{
		"clUpdateMutableCommandsKHR command-buffer#1 recorded-command#1 buffer#2 recorded-command#2 buffer#2",
		"clEnqueueCommandBufferKHR queue#1 command-buffer#1 buffer#2 buffer#2",
	}
	for _, test := range []struct {
		name          string
		script, calls []string
	}{
		{"semaphores", nil, []string{
			"clCreateSemaphoreWithPropertiesKHR context#1 device#1 device#2",
			"clGetSemaphoreHandleForTypeKHR semaphore#2 device#2",
			"clEnqueueWaitSemaphoresKHR queue#1 semaphore#1 semaphore#2 event#1",
		}},
		{"external_memory", nil, []string{
			"clCreateBufferWithProperties context#1 device#1 device#2",
			"clCreateImageWithProperties context#1 device#1 device#2",
			"clEnqueueReleaseExternalMemObjectsKHR queue#1 buffer#1 event#1",
		}},
		{"gl_sharing", nil, []string{"clGetGLContextInfoKHR platform#1", "clEnqueueReleaseGLObjects queue#1 buffer#1 event#1"}},
		{"command_buffer_without_properties", []string{"COMMAND_BUFFER=0.9.0"}, copied},
		{"command_buffer_without_properties", []string{"COMMAND_BUFFER=0.9.4"}, copied},
		{"command_buffer_with_properties", []string{"COMMAND_BUFFER=0.9.5"}, copied},
		{"command_buffer_with_properties", []string{"COMMAND_BUFFER=1.0.0"}, copied},
		{"mutable_dispatch_by_chain", []string{"COMMAND_BUFFER=0.9.0", "MUTABLE_DISPATCH=0.9.1"}, updated},
		{"mutable_dispatch_by_arrays", []string{"COMMAND_BUFFER=0.9.4", "MUTABLE_DISPATCH=0.9.2"}, updated},
		{"mutable_dispatch_by_arrays", []string{"COMMAND_BUFFER=0.9.5", "MUTABLE_DISPATCH=0.9.3"}, updated},
	} {
		t.Run(strings.Join(append([]string{test.name}, test.script...), ","), func(t *testing.T) {
			rig.WithAndWithoutProxy(t, rig.OnDriver(t, test.script...), func(t *testing.T, setup rig.Setup) {
				_, record := extensionCases.succeedQuietly(t, setup, test.name)
				record.RequireSequence(t, test.calls...)
				rig.ExpectEqual(t, "unreleased", record.Unreleased(), nil)
			})
		})
	}
}

func TestUnknownFunctionIsWithheld(t *testing.T) {
	result, _ := vendorCases.succeed(t, proxied(t), "look_up_unknown_function")
	rig.ExpectOneLine(t, result, "clUnheardOfTEST")
}

func TestOnlyUnsupportableExtensionsAreHidden(t *testing.T) {
	hidden := []string{"cl_intel_accelerator", "cl_khr_icd_unloadable"}
	bare := rig.OnDriver(t, "EXTENSIONS=cl_test_unknown cl_intel_accelerator cl_intel_accelerator_test cl_khr_icd_unloadable")
	lists := func(setup rig.Setup) (lists [][]string) {
		result, _ := vendorCases.succeed(t, setup, "print_extensions")
		for line := range strings.Lines(result.Stdout) {
			lists = append(lists, strings.Fields(line))
		}
		return lists
	}
	want := lists(bare)
	rig.ExpectEqual(t, "lists", len(want), 4)
	for i, list := range want {
		want[i] = slices.DeleteFunc(list, func(name string) bool { return slices.Contains(hidden, name) })
		rig.ExpectEqual(t, "names to hide", len(list)-len(want[i]), len(hidden))
	}
	rig.ExpectEqual(t, "extensions", lists(bare.Proxied()), want)
}
