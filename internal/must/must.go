// Package must is for the steps of a test that only set the scene.
package must

// Do panics on an error.
func Do(err error) {
	if err != nil {
		panic(err)
	}
}

// Get panics on an error, and otherwise gives the value.
func Get[T any](value T, err error) T {
	Do(err)
	return value
}
