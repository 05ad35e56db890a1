package admin_test

import (
	"debug/elf"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"oclproxy.example/oclproxy/install"
	"oclproxy.example/oclproxy/tests/internal/rig"
)

func TestInstallProtectsTheSamePlatformsAndUninstallLeavesNoDifference(t *testing.T) {
	for _, loader := range rig.Loaders() {
		t.Run(loader.Name, func(t *testing.T) {
			t.Parallel()
			m := newMachine(t, rig.PoCL, rig.Rusticl)
			m.Loader = loader
			files, list := m.files(t), m.Succeed(t, "clinfo", "-l")
			m.change(t, "install")
			rig.ExpectEqual(t, "clinfo -l", m.Succeed(t, "clinfo", "-l"), list)
			rig.ExpectEqual(t, "clinfo -l under run", m.Proxied().Succeed(t, "clinfo", "-l"), list)
			m.expectPlatforms(t, "Portable Computing Language protected", "rusticl protected")
			expectProtection(t, m.Setup)
			rig.ExpectEqual(t, "a second install", m.change(t, "install"), "nothing to do\n")
			m.change(t, "uninstall")
			rig.ExpectEqual(t, "the files", m.files(t), files)
			rig.ExpectEqual(t, "a second uninstall", m.change(t, "uninstall"), "nothing to do\n")
		})
	}
}

func TestPlatformsThatTieKeepTheirOrder(t *testing.T) {
	m := newMachine(t, driver(t, "alpha"), driver(t, "beta"), driver(t, "gamma"), driver(t, "delta"))
	list := m.Succeed(t, "clinfo", "-l")
	for range 2 {
		m.change(t, "install")
		rig.ExpectEqual(t, "clinfo -l", m.Succeed(t, "clinfo", "-l"), list)
	}
}

func TestDryRunSaysWhatTheCommandThenDoes(t *testing.T) {
	m := newMachine(t, driver(t, "alpha"))
	for _, verb := range []string{"install", "uninstall"} {
		files, planned := m.files(t), m.change(t, verb, "--dry-run")
		rig.ExpectEqual(t, "the files", m.files(t), files)
		expectMatch(t, planned, `would \w+ \S+/alpha.icd`)
		rig.ExpectEqual(t, verb, m.change(t, verb), strings.ReplaceAll(planned, "would ", ""))
	}
}

func TestInstallPicksUpNewDriversAndUninstallKeepsThem(t *testing.T) {
	upgrade := func(name string) rig.Runtime {
		runtime := driver(t, name)
		runtime.Name = "alpha"
		return runtime
	}
	m := newMachine(t, driver(t, "alpha"))
	m.change(t, "install")
	m.add(t, driver(t, "beta"))
	m.expectPlatforms(t, "alpha protected", "beta bare")
	m.add(t, upgrade("second"))
	m.expectPlatforms(t, "second bare", "beta bare")
	m.change(t, "install")
	m.expectPlatforms(t, "second protected", "beta protected")
	m.add(t, upgrade("third"))
	expectMatch(t, m.change(t, "uninstall"), "alpha.icd is newer")
	m.expectPlatforms(t, "third bare", "beta bare")
	expectFolder(t, m.vendors, "alpha.icd", "beta.icd")
}

func expectFolder(t *testing.T, folder string, want ...string) {
	t.Helper()
	rig.ExpectEqual(t, folder, strings.Fields(rig.Setup{}.Succeed(t, "ls", "-A", folder).Stdout), want)
}

func TestUninstallSparesAFileThatArrivesWhileItRuns(t *testing.T) {
	m := newMachine(t, driver(t, "alpha"))
	m.change(t, "install")
	plan, err := install.Uninstall(m.vendors)
	check(t, err)
	newer := driver(t, "newer")
	newer.Name = "alpha"
	m.add(t, newer)
	if plan.Run(func(install.Step) {}) == nil {
		t.Error("the plan did not notice the new file")
	}
	m.change(t, "uninstall")
	m.expectPlatforms(t, "newer bare")
}

// narrowLibrary writes as much of a 32-bit library as it takes to be recognized.
func narrowLibrary(t *testing.T, name string) string {
	header := make([]byte, 1024)
	copy(header, elf.ELFMAG)
	header[elf.EI_CLASS], header[elf.EI_DATA], header[elf.EI_VERSION] = byte(elf.ELFCLASS32), byte(elf.ELFDATA2LSB), 1
	copy(header[elf.EI_NIDENT:], []byte{byte(elf.ET_DYN), 0, byte(elf.EM_386), 0, byte(elf.EV_CURRENT)})
	path := filepath.Join(t.TempDir(), name)
	write(t, path, string(header))
	return path
}

func Test32BitProgramsKeepTheirDrivers(t *testing.T) {
	both, narrow, only := driver(t, "both"), narrowLibrary(t, "both.so"), narrowLibrary(t, "only.so")
	path := "LD_LIBRARY_PATH=" + filepath.Dir(narrow) + ":" + filepath.Dir(both.Library)
	both.Library, both.Env = "both.so", append(both.Env, path)
	m := newMachine(t, both, rig.Runtime{Name: "only", Library: only})
	files := m.files(t)
	m.change(t, "install")
	named := m.Succeed(t, "sh", "-c", `cat "$OCL_ICD_VENDORS"/*.icd`).Stdout
	rig.ExpectEqual(t, "what the loader reads", strings.Count(named, narrow+"\n")+strings.Count(named, only+"\n"), 2)
	m.expectPlatforms(t, "both protected")
	expectMatch(t, m.Run(t, command(t), "doctor").Stdout, `note .*only.icd.* 32-bit`)
	m.change(t, "uninstall")
	rig.ExpectEqual(t, "the files", m.files(t), files)
}

func TestWithoutPermissionNothingChanges(t *testing.T) {
	root := publicCopy(t)
	m, oclproxy := machineIn(t, filepath.Join(root, "machine"), rig.PoCL), filepath.Join(root, "bin/oclproxy")
	expectRefusal := func(args ...string) {
		var user []string
		if os.Geteuid() == 0 {
			user = asNobody
		}
		check(t, os.Chmod(m.vendors, 0o555))
		files, result := m.files(t), run(t, m.Setup, user, append(append([]string{oclproxy}, args...), "--vendors-dir", m.vendors)...)
		rig.ExpectEqual(t, "the files", m.files(t), files)
		rig.ExpectEqual(t, "the status", result.Status, 125)
		rig.ExpectOneLine(t, result, "permission denied", "sudo", "oclproxy run")
		check(t, os.Chmod(m.vendors, 0o755))
	}
	expectRefusal("install")
	expectRefusal("install", "--layer")
	m.Succeed(t, oclproxy, "install", "--vendors-dir", m.vendors)
	expectRefusal("uninstall")
}

func TestWhatInstallWritesIsPublicWhateverTheUmask(t *testing.T) {
	for _, flag := range []string{"--layer=false", "--layer"} {
		m := newMachine(t, rig.PoCL)
		hidden := m.Succeed(t, "sh", "-c", `umask 077; "$0" install $1 --vendors-dir "$2" >&2 && find "$2/.." '(' -name 'oclproxy*' -o -name layers ')' ! -perm -o=r`,
			command(t), flag, m.vendors)
		rig.ExpectEqual(t, "files that others cannot read", hidden.Stdout, "")
	}
}

func TestCondaLikeFolder(t *testing.T) {
	m, alpha := machineIn(t, filepath.Join(t.TempDir(), "my envs/science")), driver(t, "alpha")
	m.Setup = m.With(alpha.Env...)
	write(t, m.path(".conda_keep"), "")
	write(t, m.path("broken.icd"), "")
	write(t, filepath.Join(m.root, "share/alpha.icd"), alpha.Library)
	check(t, os.Symlink("../../../share/alpha.icd", m.path("alpha.icd")))
	check(t, os.Symlink(t.TempDir(), m.path("ocl-icd-system")))
	files := m.files(t)
	m.change(t, "install")
	m.expectPlatforms(t, "alpha protected")
	m.change(t, "uninstall")
	rig.ExpectEqual(t, "the files", m.files(t), files)
}

func TestFolderWithoutDriversGainsNone(t *testing.T) {
	m := newMachine(t)
	expectMatch(t, m.change(t, "install"), "no driver yet")
	m.expectPlatforms(t)
}

func TestUninstallWithoutAFolderSucceeds(t *testing.T) {
	m := newMachine(t)
	check(t, os.Remove(m.vendors))
	expectMatch(t, m.change(t, "uninstall"), "does not exist")
}

func TestVersion1RecordOpens(t *testing.T) {
	m := newMachine(t)
	check(t, os.CopyFS(m.vendors, os.DirFS("testdata/version1")))
	write(t, m.path("oclproxy.icd"), edge(t))
	m.expectPlatforms(t, "Portable Computing Language protected")
	m.change(t, "uninstall")
	expectFolder(t, m.vendors, "pocl.icd")
}

func TestBadRecordIsRefusedAndCanBeRemade(t *testing.T) {
	for text, message := range map[string]string{
		`{`: "damaged",
		`{"format": "oclproxy-install", "version": 2}`:                       "newer",
		`{"format": "oclproxy-install", "version": 1, "added": ["../keep"]}`: "never touches",
	} {
		m := newMachine(t, driver(t, "alpha"))
		write(t, m.path("../keep"), "")
		original := m.files(t)
		m.change(t, "install")
		write(t, m.path("oclproxy.json"), text)
		files := m.files(t)
		rig.ExpectOneLine(t, m.Run(t, command(t), "uninstall", "--vendors-dir", m.vendors), message, "remove it")
		rig.ExpectEqual(t, "the files", m.files(t), files)
		m.expectPlatforms(t, "alpha protected")
		check(t, os.Remove(m.path("oclproxy.json")))
		m.change(t, "install")
		m.change(t, "uninstall")
		rig.ExpectEqual(t, "the files", m.files(t), original)
	}
}

func TestOneCommandAtATime(t *testing.T) {
	m := newMachine(t, rig.PoCL)
	unlock, err := install.Lock(m.vendors)
	check(t, err)
	defer unlock()
	rig.ExpectOneLine(t, m.Run(t, command(t), "install", "--vendors-dir", m.vendors), "another command")
	expectFolder(t, m.vendors, "pocl.icd")
}

func TestProgramWithLittleAddressSpaceKeepsItsDrivers(t *testing.T) {
	for _, flag := range []string{"--layer=false", "--layer"} {
		m := newMachine(t, driver(t, "alpha"))
		if m.change(t, "install", flag); flag == "--layer" {
			m.Setup = m.With("OPENCL_LAYERS=" + edge(t))
		}
		result := m.Succeed(t, "sh", "-c", `ulimit -v 1000000 && exec "$0"`, rig.Program(t, "admin_platforms.c"))
		rig.ExpectEqual(t, "the platforms", result.Stdout, "alpha bare\n")
		rig.ExpectOneLine(t, result, "unprotected", "ulimit -v")
	}
}
