// Package foreign views memory that C owns, given its address.
package foreign

import (
	"bytes"
	"unsafe"
)

// At views an address as a pointer. Zero gives nil.
func At[T any](address uintptr) *T { return *(**T)(unsafe.Pointer(&address)) }

// Slice views an array. A zero address gives nil.
func Slice[T any](address uintptr, length int) []T {
	if address == 0 {
		return nil
	}
	return unsafe.Slice(At[T](address), length)
}

// Store writes a value to an optional output parameter.
func Store[T any](address uintptr, value T) {
	if address != 0 {
		*At[T](address) = value
	}
}

// String copies a string that ends with a zero byte. A zero address gives "".
func String(address uintptr) string {
	length := 0
	for address != 0 && *At[byte](address + uintptr(length)) != 0 {
		length++
	}
	return string(Slice[byte](address, length))
}

// Text copies a string from an array in which it ends at a zero byte, if there is one.
func Text(array []byte) string {
	text, _, _ := bytes.Cut(array, []byte{0})
	return string(text)
}

// Address gives the address of a slice's array. The slice must be on the heap, and kept alive while C uses it.
func Address[T any](values []T) uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(values))) }

// Bytes views a slice's memory.
func Bytes[T any](values []T) []byte {
	var one T
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(one)))
}

// Values copies bytes into as many values as they fill. The type must hold no pointers.
func Values[T any](bytes []byte) []T {
	var one T
	values := make([]T, len(bytes)/int(unsafe.Sizeof(one)))
	copy(Bytes(values), bytes)
	return values
}
