/* Go takes its random numbers from this library, which Wine 8 lacks. */
unsigned char SystemFunction036(void *bytes, unsigned long size);

__declspec(dllexport) int ProcessPrng(void *bytes, unsigned long long size) { return SystemFunction036(bytes, size); }
