package install

import (
	"debug/pe"
	"fmt"
	"path/filepath"
	"slices"
	"unsafe"

	"golang.org/x/sys/windows"
)

// Locate gives a library's path as the 64-bit or the 32-bit one, or as neither if there is no DLL at that path.
func Locate(library string) (native, narrow string) {
	file, err := pe.Open(library)
	if err != nil {
		return "", ""
	}
	defer file.Close()
	if file.Machine == pe.IMAGE_FILE_MACHINE_I386 {
		return "", library
	}
	return library, ""
}

const (
	deleteChild = 0x40
	// displace is enough to put another file or folder in the place of this one, or of one inside it.
	displace = windows.GENERIC_ALL | windows.DELETE | deleteChild | windows.WRITE_DAC | windows.WRITE_OWNER
	// alter covers adding a file to a folder, where a DLL's imports are looked for first.
	alter = displace | windows.GENERIC_WRITE | windows.FILE_WRITE_DATA | windows.FILE_APPEND_DATA
	load  = windows.FILE_READ_DATA | windows.FILE_EXECUTE

	trustedInstaller = "S-1-5-80-956008885-3418522649-1831038044-1853292631-2271478464"
	ownerRights      = "S-1-3-4"
)

type grant struct {
	to     *windows.SID
	rights windows.ACCESS_MASK
}

// grants lists what a file allows to whom. It leaves out denials, so it may overstate.
func grants(path string) ([]grant, error) {
	descriptor, err := windows.GetNamedSecurityInfo(path, windows.SE_FILE_OBJECT,
		windows.OWNER_SECURITY_INFORMATION|windows.DACL_SECURITY_INFORMATION)
	if err != nil {
		return nil, err
	}
	list, _, _ := descriptor.DACL()
	owner, _, _ := descriptor.Owner()
	if list == nil || owner == nil { // as on FAT
		everyone, err := windows.CreateWellKnownSid(windows.WinWorldSid)
		return []grant{{everyone, alter | load}}, err
	}
	all := []grant{{owner, windows.WRITE_DAC}}
	for i := range uint32(list.AceCount) {
		var entry *windows.ACCESS_ALLOWED_ACE
		if err := windows.GetAce(list, i, &entry); err != nil {
			return nil, err
		}
		if entry.Header.AceType == windows.ACCESS_ALLOWED_ACE_TYPE && entry.Header.AceFlags&windows.INHERIT_ONLY_ACE == 0 {
			all = append(all, grant{(*windows.SID)(unsafe.Pointer(&entry.SidStart)), entry.Mask})
		}
	}
	return all, nil
}

// checkGuarded fails if anyone but the system, the administrators and this user could replace a library.
func checkGuarded(libraries ...string) error {
	for _, path := range libraries {
		for depth := 0; ; depth, path = depth+1, filepath.Dir(path) {
			rights, isRoot := windows.ACCESS_MASK(alter), path == filepath.Dir(path)
			if depth > 1 {
				rights = displace
			}
			if isRoot {
				rights &^= windows.DELETE // a drive cannot be renamed
			}
			if err := checkWithheld(path, rights); err != nil {
				return err
			}
			if isRoot {
				break
			}
		}
	}
	return nil
}

func checkWithheld(path string, rights windows.ACCESS_MASK) error {
	all, err := grants(path)
	if err != nil {
		return fmt.Errorf("the permissions of %s are not known (%w)", path, err)
	}
	for _, g := range all {
		if g.rights&rights != 0 && !isTrusted(g.to) {
			name, _, _, err := g.to.LookupAccount("")
			if err != nil {
				name = g.to.String()
			}
			return fmt.Errorf("%q can change %s", name, path)
		}
	}
	return nil
}

func isTrusted(who *windows.SID) bool {
	self, err := windows.GetCurrentProcessToken().GetTokenUser()
	return err == nil && who.Equals(self.User.Sid) || who.String() == trustedInstaller || who.String() == ownerRights ||
		who.IsWellKnown(windows.WinLocalSystemSid) || who.IsWellKnown(windows.WinBuiltinAdministratorsSid)
}

// isPublic reports whether every user can load a library. Windows asks for no right to the folders above it.
func isPublic(library string) bool {
	all, _ := grants(library)
	everyone := []windows.WELL_KNOWN_SID_TYPE{windows.WinWorldSid, windows.WinBuiltinUsersSid, windows.WinAuthenticatedUserSid}
	return slices.ContainsFunc(all, func(g grant) bool { return g.rights&load == load && slices.ContainsFunc(everyone, g.to.IsWellKnown) })
}
