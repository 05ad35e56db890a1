package report

import (
	"encoding/json"
	"fmt"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// JSON gives the stored form.
func (r *Report) JSON() ([]byte, error) {
	text, err := json.MarshalIndent(r, "", " ")
	var safe []byte
	// encoding/json leaves some characters that can drive a terminal as they are.
	for _, c := range string(text) {
		if c == '\n' || unicode.IsGraphic(c) {
			safe = utf8.AppendRune(safe, c)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, c) {
			safe = fmt.Appendf(safe, `\u%04x`, unit)
		}
	}
	return append(safe, '\n'), err
}
