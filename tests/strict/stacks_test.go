package strict_test

import (
	"fmt"
	"path/filepath"
	"testing"

	"oclproxy.example/oclproxy/tests/internal/rig"
)

func TestStacksHaveOnlyTheProgramsFrames(t *testing.T) {
	for _, loader := range rig.Loaders() {
		setup := onDriver(t)
		setup.Loader = loader
		_, path := reported(t, setup, findings(t), "everything")
		all := open(t, path).Findings
		rig.ExpectEqual(t, "findings", len(all), 10+otherFindings())
		for _, finding := range all {
			for _, section := range finding.Sections() {
				for _, frame := range section.Stack {
					if frame.Module != rig.Native(findings(t)) {
						t.Errorf("%s: %v is not the program's", loader.Name, frame)
					}
				}
				rig.ExpectEqual(t, "the outermost function", section.Stack[len(section.Stack)-1].Function, "main")
			}
		}
	}
}

func TestCxxBindings(t *testing.T) {
	for _, level := range []string{"-O0", "-O2"} {
		t.Run(level, func(t *testing.T) {
			t.Parallel()
			result := onDriver(t).Run(t, rig.Program(t, "strict_bindings.cpp", level))
			expectFindings(t, result,
				"fault: clReleaseMemObject: buffer (made by clCreateBuffer) was already released; refused with CL_INVALID_MEM_OBJECT",
				"  called at: @end @borrow",
				"  released at: @borrowed @borrow",
				"  made by clCreateBuffer at: @owner @borrow",
				"leak: 1 buffer, 64 bytes, never released",
				"  made by clCreateBuffer at: @fill @main",
				"  keeps alive 1 context, made by clCreateContextFromType at:",
				"SUMMARY: 1 fault, 1 leaked object (64 bytes), 0 other findings")
			expectMatches(t, result.Stderr, `#0 cl::Buffer::Buffer\(cl::Context const&.* /.*/CL/opencl\.hpp:\d+$`,
				`#1 gpu::Cache<float>::fill\(cl::Context const&\) /`, `#1 gpu::borrow\(cl::Context const&\) /`)
		})
	}
}

// The second plugin is likely to get the addresses of the first.
func TestUnloadedPlugins(t *testing.T) {
	first, second := rig.Library(t, "strict_plugin.c", "-lOpenCL"), rig.Library(t, "strict_plugin.c", "-lOpenCL", "-DOTHER")
	for _, host := range []string{"-DKEEPS_LOADER", "-UKEEPS_LOADER"} {
		t.Run(host, func(t *testing.T) {
			expectFindings(t, onDriver(t).Run(t, rig.Program(t, "strict_host.c", host), rig.Native(first), rig.Native(second)),
				"leak: 1 buffer, 20 bytes, never released",
				"  made by clCreateBuffer at: @plugin @host",
				keptContext+" @host",
				"leak: 1 buffer, 10 bytes, never released",
				"  made by clCreateBuffer at: @other @host",
				keptContext+" @host",
				"SUMMARY: 0 faults, 2 leaked objects (30 bytes), 0 other findings")
		})
	}
}

func TestASeparateDebugFile(t *testing.T) {
	program := filepath.Join(t.TempDir(), "program"+rig.ProgramSuffix)
	tool(t, rig.ToolPrefix+"objcopy", "--only-keep-debug", "--compress-debug-sections", findings(t), program+".debug")
	tool(t, rig.ToolPrefix+"objcopy", "--strip-all", "--add-gnu-debuglink="+program+".debug", findings(t), program)
	expectFindings(t, onDriver(t).Run(t, program, "stale_use"), outlines["stale_use"]...)
}

func TestAStrippedProgramGetsModuleAndOffset(t *testing.T) {
	program := filepath.Join(t.TempDir(), "program"+rig.ProgramSuffix)
	tool(t, rig.ToolPrefix+"objcopy", "--strip-all", findings(t), program)
	result, path := reported(t, onDriver(t), program, "stale_use")
	offset := open(t, path).Findings[0].Called[0].Offset
	expectMatches(t, result.Stderr, `called at:\n    #0 \Q`+fmt.Sprintf("%s+%#x", rig.Native(program), offset)+`\E$`)
	place := rig.SourceLine(t, findings(t), offset)
	rig.ExpectEqual(t, "the offset's line", outline(t, "at\n    #0 function "+place), []string{"at @read"})
}

func TestRustNamesAreDemangled(t *testing.T) {
	result := onDriver(t).Run(t, findings(t), "in_older_rust")
	expectMatches(t, result.Stderr, `#0 mycrate::gpu::upload /`, `#1 mycrate::gpu::download /`)
}
