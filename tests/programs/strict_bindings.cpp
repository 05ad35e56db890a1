// A leak and an extra release through opencl.hpp.
#define CL_HPP_TARGET_OPENCL_VERSION 300
#include <CL/opencl.hpp>

namespace gpu {

template <typename T> struct Cache {
    cl::Buffer *entry;
    void fill(const cl::Context &context) {
        entry = new cl::Buffer(context, CL_MEM_READ_WRITE, 16 * sizeof(T)); // @fill
    }
};

inline void borrow(const cl::Context &context) {
    cl::Buffer owner(context, CL_MEM_READ_WRITE, 4); // @owner
    {
        cl::Buffer borrowed(owner(), false);
    } // @borrowed
} // @end

} // namespace gpu

gpu::Cache<float> cache;

int main() {
    cl::Context context(CL_DEVICE_TYPE_ALL);
    cache.fill(context);  // @main
    gpu::borrow(context); // @borrow
}
