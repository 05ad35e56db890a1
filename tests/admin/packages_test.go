package admin_test

import (
	"archive/zip"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"oclproxy.example/oclproxy/tests/internal/rig"
)

// buildPackages commits the working tree elsewhere, so that the clone has what is being tested.
const buildPackages = `set -e
cd "$1"
mkdir origin
git -C "$0" ls-files -z --cached --others --exclude-standard | tar -C "$0" --null --ignore-failed-read -T - -c | tar -C origin -x
git -C origin init -q
git -C origin add -A
git -C origin -c user.name=test -c user.email=test@example.com -c commit.gpgsign=false commit -qm Test
git -C origin tag v1.2.3
git clone -q "file://$PWD/origin" checkout
make -C checkout dist install DESTDIR="$PWD/staged here" PREFIX=/opt/proxy
mkdir "with spaces"
tar -C "with spaces" -xf checkout/build/dist/oclproxy-1.2.3-linux-*.tar.gz --strip-components=1
mv checkout/build/dist/oclproxy_1.2.3_*.deb oclproxy.deb
mv checkout/build/dist/oclproxy-1.2.3-windows-amd64.zip windows.zip
dpkg-deb --raw-extract oclproxy.deb deb
rm -rf checkout origin`

func TestPackages(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	// The rig's own cache folder would make Go start from nothing.
	builder := rig.Setup{Timeout: 9 * time.Minute}.With("XDG_CACHE_HOME=" + os.Getenv("XDG_CACHE_HOME"))
	builder.Succeed(t, "sh", "-c", buildPackages, rig.Path(), folder)

	for _, prefix := range []string{"deb/usr", "with spaces", "staged here/opt/proxy"} {
		t.Run(prefix, func(t *testing.T) {
			prefix := filepath.Join(folder, prefix)
			oclproxy := filepath.Join(prefix, "bin/oclproxy")
			expectProtection(t, rig.On(rig.PoCL), oclproxy, "run", "--")
			expectMatch(t, rig.Setup{}.Succeed(t, oclproxy, "version").Stdout, `^oclproxy 1\.2\.3 `)
			expectMatch(t, rig.Setup{}.Succeed(t, "find", prefix, "-type", "f", "-size", "+0", "-perm", "-o=r").Stdout,
				`include/oclproxy.h`, `valgrind.supp`, `LICENSE|copyright`, `completions/oclproxy\n`, `zsh/.*/_oclproxy`, `oclproxy.fish`)
			expectMatch(t, rig.Setup{}.Succeed(t, "man", "-M", filepath.Join(prefix, "share/man"), "oclproxy").Stdout,
				"--vendors-dir", "OCL_PROXY_INSPECT")
		})
	}
	t.Run("the Windows zip", func(t *testing.T) {
		archive, err := zip.OpenReader(filepath.Join(folder, "windows.zip"))
		check(t, err)
		defer archive.Close()
		for _, name := range []string{"oclproxy.exe", "oclproxy.dll", "oclproxy-core.dll", "windows.md"} {
			_, err := fs.Stat(archive, "oclproxy-1.2.3-windows-amd64/"+name)
			check(t, err)
		}
	})
	t.Run("installing activates nothing", func(t *testing.T) {
		expectFolder(t, filepath.Join(folder, "deb"), "DEBIAN", "usr")
		scripts := rig.Setup{}.Succeed(t, "find", filepath.Join(folder, "deb/DEBIAN"), "-type", "f", "-executable", "-printf", "%f ").Stdout
		rig.ExpectEqual(t, "the package's scripts", strings.Fields(scripts), []string{"prerm"})
	})
	t.Run("removing uninstalls", func(t *testing.T) {
		path := t.TempDir()
		check(t, os.Symlink("/bin/echo", filepath.Join(path, "oclproxy")))
		for action, want := range map[string]string{"remove": "uninstall\n", "upgrade": ""} {
			rig.ExpectEqual(t, action, rig.Setup{}.With("PATH="+path).Succeed(t, filepath.Join(folder, "deb/DEBIAN/prerm"), action).Stdout, want)
		}
	})
}

func TestCommandWithoutLibrariesSaysHowToGetThem(t *testing.T) {
	folder := publicCopy(t)
	check(t, os.RemoveAll(filepath.Join(folder, "lib")))
	for _, args := range [][]string{{"run", "true"}, {"install", "--vendors-dir", t.TempDir()}} {
		rig.ExpectOneLine(t, rig.Setup{}.Run(t, filepath.Join(folder, "bin/oclproxy"), args...), "go install", ".deb", "make install")
	}
}
