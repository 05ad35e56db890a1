package opencl

// Function is one signature of one OpenCL function. The first DispatchSlots values are also slots of the ICD table.
type Function uint16

// String gives the function's name in C.
func (f Function) String() string { return functionNames[f] }
