package api

// Hidden has the extensions that the proxy takes out of a runtime's lists. Their functions would be given the proxy's
// handles, so looking one up gives NULL.
var Hidden = map[string]bool{
	// The loader would close the proxy, which must stay.
	"cl_khr_icd_unloadable": true,

	"cl_khr_unified_svm":                  true,
	"cl_APPLE_SetMemObjectDestructor":     true,
	"cl_APPLE_ContextLoggingFunctions":    true,
	"cl_arm_import_memory":                true,
	"cl_arm_shared_virtual_memory":        true,
	"cl_img_cancel_command":               true,
	"cl_img_generate_mipmap":              true,
	"cl_img_use_gralloc_ptr":              true,
	"cl_intel_accelerator":                true,
	"cl_intel_motion_estimation":          true,
	"cl_intel_advanced_motion_estimation": true,
	"cl_intel_dx9_media_sharing":          true,
	"cl_qcom_ext_host_ptr":                true,
	"cl_qcom_perf_hint":                   true,
}
