package teardown

// MostWorkers is small on Windows, where a thread for each is started in advance.
const MostWorkers = 8
