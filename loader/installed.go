package loader

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
)

// The files that `oclproxy install` keeps in a vendors folder. A loader reads only those that end in .icd.
const (
	RecordFile = "oclproxy.json"
	// MovedSuffix is added to a vendor's file. It stays in its folder, so a relative link keeps its meaning.
	MovedSuffix = ".oclproxy"

	RecordFormat  = "oclproxy-install"
	RecordVersion = 1
)

// Record is what `oclproxy install` has done, or was about to do, to a vendors folder.
type Record struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
	// Moved has the names of the vendors' files, in the order in which the loader had them.
	Moved []string `json:"moved"`
	// Added has the files that install wrote, relative to the folder.
	Added []string `json:"added"`
}

// ReadRecord gives an error that is fs.ErrNotExist if the proxy is not installed in the folder.
func ReadRecord(folder string) (record Record, _ error) {
	path := filepath.Join(folder, RecordFile)
	text, err := os.ReadFile(path)
	if err != nil {
		return Record{}, err
	}
	switch err := json.Unmarshal(text, &record); {
	case err != nil:
		return Record{}, fmt.Errorf("%s is damaged: %w", path, err)
	case record.Format != RecordFormat:
		return Record{}, fmt.Errorf("%s is not oclproxy's install record", path)
	case record.Version > RecordVersion:
		return Record{}, fmt.Errorf("%s was written by a newer oclproxy", path)
	}
	return record, nil
}
