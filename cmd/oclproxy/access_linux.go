package main

import "golang.org/x/sys/unix"

func canRead(path string) error { return unix.Access(path, unix.R_OK) }

func canWrite(path string) error { return unix.Access(path, unix.W_OK) }

func canWriteIn(folder string) error { return canWrite(folder + "/") }
