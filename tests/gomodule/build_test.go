package gomodule_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"oclproxy.example/oclproxy/internal/must"
	"oclproxy.example/oclproxy/tests/internal/rig"
)

func TestTheSuiteOnEachRuntime(t *testing.T) {
	for _, cgo := range []string{"CGO_ENABLED=0", "CGO_ENABLED=1"} {
		t.Run(cgo, func(t *testing.T) {
			suite := filepath.Join(t.TempDir(), "suite")
			tool(t, rig.Path(), []string{cgo}, "go", "test", "-c", "-vet=off", "-o", suite, "./cl")
			rig.OnEachRuntime(t, func(t *testing.T, bare rig.Setup) {
				bare.With("OCL_PROXY_VENDORS="+bare.Runtimes[0].Library).Succeed(t, suite, "-test.timeout=110s")
			})
		})
	}
}

func TestBuildsForOtherSystems(t *testing.T) {
	for _, target := range []string{"linux/amd64", "linux/arm64", "windows/amd64", "darwin/arm64"} {
		system, processor, _ := strings.Cut(target, "/")
		tool(t, rig.Path(), append(noCgo, "GOOS="+system, "GOARCH="+processor), "go", "build", "./cl")
	}
}

func TestImportFromAGitURL(t *testing.T) {
	const module, remote = "oclproxy.example/oclproxy", "git.example/oclproxy.git"
	repository, user, home := t.TempDir(), t.TempDir(), t.TempDir()
	write := func(folder, name, text string) {
		must.Do(os.WriteFile(filepath.Join(folder, name), []byte(text), 0o644))
	}
	write(home, "config", "[user]\nname = test\nemail = test@git.example\n[url \"file://"+repository+"\"]\n"+
		"insteadOf = https://git.example/oclproxy\ninsteadOf = https://"+remote+"\n")
	cache := strings.TrimSpace(string(must.Get(exec.Command("go", "env", "GOMODCACHE").Output())))
	// The real module cache serves the dependencies, and is not written to.
	env := append(noCgo, "GIT_CONFIG_GLOBAL="+filepath.Join(home, "config"), "GIT_ALLOW_PROTOCOL=https:file", "GOPRIVATE=git.example",
		"GONOPROXY=git.example", "GOPROXY=file://"+cache+"/cache/download", "GOSUMDB=off", "GOMODCACHE="+filepath.Join(home, "modules"),
		"GOFLAGS=-mod=mod -modcacherw -trimpath")
	tool(t, rig.Path(), nil, "sh", "-c", `git ls-files -z --cached --others --exclude-standard | xargs -0 cp --parents -t "$0"`, repository)
	tool(t, repository, env, "sh", "-c", "git init && git add . && git commit -m all && git tag v0.1.0")

	write(user, "go.mod", "module user\ngo 1.26.0\nrequire "+module+" v0.1.0\nreplace "+module+" => "+remote+" v0.1.0\n")
	// The package's examples run kernels and check their output.
	tool(t, rig.Path("cl"), nil, "cp", "example_test.go", "main_test.go", user)
	tool(t, user, env, "go", "test", "-c", "-vet=off", "-o", "examples")
	if result := rig.On(rig.PoCL).Succeed(t, filepath.Join(user, "examples"), "-test.v"); !strings.Contains(result.Stdout, "PASS: Example ") {
		t.Error(result)
	}
}

func TestTheICDProtectsABindingWithFinalizers(t *testing.T) {
	program := filepath.Join(t.TempDir(), "program")
	tool(t, rig.Path(), nil, "go", "build", "-o", program, "tests/programs/finalizers_go/main.go")
	if bare := rig.OnDriver(t).Run(t, program); !strings.Contains(bare.Stderr, "test driver: ") {
		t.Errorf("the driver did not notice the second release: %s", bare)
	}
	result := rig.PatientOnDriver(t).Succeed(t, program)
	rig.ExpectEqual(t, "the statuses", result.Stdout, "0 -38\n")
	rig.ExpectOneLine(t, result, "clReleaseMemObject", "already released")
}
