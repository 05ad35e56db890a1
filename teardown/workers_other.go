//go:build !windows

package teardown

// MostWorkers makes thousands of contexts take turns, as each worker can block a thread in the driver.
const MostWorkers = 64
