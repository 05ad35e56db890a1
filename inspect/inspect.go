// Package inspect lets a user look into a running process.
//
// The process listens on a Unix socket in the abstract namespace, which has no file and so ends with the process. It
// reads nothing: whoever connects as the same user, or as root, is sent a report.
package inspect
