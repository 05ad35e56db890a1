package runtimes_test

import (
	"slices"
	"testing"
	"time"

	"oclproxy.example/oclproxy/tests/internal/rig"
)

func looseEnd(t *testing.T, bare rig.Setup, name string) rig.Result {
	t.Helper()
	bare.Timeout = 30 * time.Second
	return bare.Proxied().With(rig.Patient).Succeed(t, rig.Program(t, "loose_ends.c"), name)
}

// onEachRuntimeBut is for what some runtimes lack.
func onEachRuntimeBut(t *testing.T, test func(*testing.T, rig.Setup), lacking ...string) {
	for _, runtime := range rig.Runtimes() {
		if !slices.Contains(lacking, runtime.Name) {
			t.Run(runtime.Name, func(t *testing.T) { test(t, rig.On(runtime)) })
		}
	}
}

func wantQuietLooseEnds(t *testing.T, bare rig.Setup, names ...string) {
	for _, name := range names {
		t.Run(name, func(t *testing.T) { wantQuietProxy(t, looseEnd(t, bare, name)) })
	}
}

func TestMemoryOutlivesTheWorkThatUsesIt(t *testing.T) {
	onEachRuntimeBut(t, func(t *testing.T, bare rig.Setup) {
		wantQuietLooseEnds(t, bare, "exit_with_svm_in_use", "detach_with_svm_in_use", "detach_with_read_pending", "free_svm_under_buffer")
	}, rig.Rusticl.Name, rig.Oclgrind.Name)
}

func TestALaunchWithFreedSVMIsRefused(t *testing.T) {
	onEachRuntimeBut(t, func(t *testing.T, bare rig.Setup) {
		rig.ExpectOneLine(t, looseEnd(t, bare, "launch_with_freed_svm"), "clEnqueueNDRangeKernel", "SVM allocation", "CL_INVALID_KERNEL_ARGS")
	}, rig.Rusticl.Name, rig.Oclgrind.Name)
}

func TestANativeKernelCanCallDuringADetach(t *testing.T) {
	onEachRuntimeBut(t, func(t *testing.T, bare rig.Setup) {
		wantQuietLooseEnds(t, bare, "detach_under_native_kernel")
	}, rig.Rusticl.Name)
}

func TestACallbackThatNeverFiresLetsItsContextGo(t *testing.T) {
	rig.OnEachRuntime(t, func(t *testing.T, bare rig.Setup) {
		wantQuietLooseEnds(t, bare, "callback_for_skipped_status", "callback_of_failed_event", "callback_of_unset_event")
	})
}

// Oclgrind's clFlush would wait for the user event.
func TestReleasingARetainedQueueDoesNotWait(t *testing.T) {
	rig.OnEachRuntime(t, func(t *testing.T, bare rig.Setup) { wantQuietLooseEnds(t, bare, "release_retained_blocked_queue") })
}

func TestCommandsBehindAnUnsetUserEventAreTornDown(t *testing.T) {
	onEachRuntimeBut(t, func(t *testing.T, bare rig.Setup) {
		wantQuietLooseEnds(t, bare, "exit_behind_user_event")
		rig.ExpectEqual(t, "outcome", looseEnd(t, bare, "detach_behind_user_event").Stdout, "detach 0, gate dead\n")
	}, rig.PoCL.Name)
}

// Debian's PoCL is older than 7, and aborts if such an event fails.
func TestOldPoCLKeepsCommandsBehindAnUnsetUserEvent(t *testing.T) {
	for name, output := range map[string]string{"exit_behind_user_event": "", "detach_behind_user_event": "detach -5, gate alive\n"} {
		result := looseEnd(t, rig.On(rig.PoCL), name)
		rig.ExpectOneLine(t, result, "abandoned context", "user event that was never set")
		rig.ExpectEqual(t, name, result.Stdout, output)
	}
}
