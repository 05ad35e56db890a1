package symbols

import "testing"

func TestSourcePathsFromEitherSystem(t *testing.T) {
	for _, c := range []struct{ folder, name, want string }{
		{"/src", "../lib/a.c", "/lib/a.c"},
		{"/src", "/usr/include/a.h", "/usr/include/a.h"},
		{"", "./a.c", "a.c"},
		{`C:\src`, `..\lib\a.c`, "C:/lib/a.c"},
		{`C:\src`, `D:\sdk\CL/opencl.hpp`, "D:/sdk/CL/opencl.hpp"},
		{`\\host\share`, "a.c", "//host/share/a.c"},
	} {
		if got := sourcePath(c.folder, c.name); got != c.want {
			t.Errorf("%s in %s is %s, not %s", c.name, c.folder, got, c.want)
		}
	}
}
