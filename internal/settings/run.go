package settings

// Variables through which `oclproxy run` speaks to the proxy inside the program. Users do not set them.
const (
	// RunMarker names a file to which the proxy appends a byte when it loads.
	RunMarker = "OCL_PROXY_RUN_MARKER"
	// RunLibraries is a path list of the vendors' libraries, for when the proxy's core cannot start.
	RunLibraries = "OCL_PROXY_RUN_LIBRARIES"
	// RunEstate names a folder in which a Windows process leaves what it could not report at termination.
	RunEstate = "OCL_PROXY_RUN_ESTATE"
	// RunVendors and RunFilenames keep what OCL_ICD_VENDORS and OCL_ICD_FILENAMES held before they named the proxy.
	RunVendors   = "OCL_PROXY_RUN_VENDORS"
	RunFilenames = "OCL_PROXY_RUN_FILENAMES"
)
