/* Kernels: their signatures, read from the source, and their arguments, which they do not hold. */
#include "driver.h"

struct argument {
    char type[32];
    cl_kernel_arg_address_qualifier address_space;
    enum kind accepts; /* Nothing, if it is not a handle. */
    bool set;
    /* The address alone could have passed to another object. */
    object *value;
    enum kind kind;
    unsigned long number;
};

/* The last word before the parameter's name, with a star if it is a pointer. */
static void read_type(char *declaration, char *type, size_t size) {
    const char *star = strchr(declaration, '*') ? "*" : "", *previous = "", *last = "";
    for (char *word = declaration; *(word += strspn(word, " *\n")); word += strlen(word) + 1) {
        word[strcspn(word, " *\n")] = '\0';
        previous = last;
        last = word;
    }
    snprintf(type, size, "%s%s", previous, star);
}

static struct argument read_parameter(const char *text, size_t length) {
    char declaration[128] = "";
    snprintf(declaration, sizeof declaration - 1, " %.*s", (int)length, text);
    struct argument argument = {.address_space = CL_KERNEL_ARG_ADDRESS_PRIVATE};
    if (strstr(declaration, "local ")) {
        argument.address_space = CL_KERNEL_ARG_ADDRESS_LOCAL;
    } else if (strchr(declaration, '*') || strstr(declaration, " image") || strstr(declaration, "pipe ")) {
        argument.address_space = CL_KERNEL_ARG_ADDRESS_GLOBAL;
        argument.accepts = ANY_MEMORY;
    } else if (strstr(declaration, "sampler_t ")) {
        argument.accepts = SAMPLER;
    }
    read_type(declaration, argument.type, sizeof argument.type);
    return argument;
}

/* What follows "void NAME(" in the source. */
static const char *find_parameters(const char *source, const char *name) {
    char opening[64];
    snprintf(opening, sizeof opening, "void %s(", name);
    const char *found = strstr(source, opening);
    return found ? found + strlen(opening) : NULL;
}

static void read_parameters(object *kernel, const char *text) {
    const char *end = text + strcspn(text, ")");
    if (!strncmp(text, "void)", strlen("void)"))) text = end;
    size_t at_most = 1;
    for (const char *c = text; c < end; c++) at_most += *c == ',';
    kernel->storage = kernel->kernel.arguments = allocate(at_most * sizeof(struct argument));
    for (size_t length; text < end; text += length + 1) {
        length = strcspn(text, ",)");
        kernel->kernel.arguments[kernel->kernel.count++] = read_parameter(text, length);
    }
}

cl_kernel CL_API_CALL clCreateKernel(cl_program handle, const char *name, cl_int *status_ret) {
    CREATING_CALL(status_ret);
    object *program = use(&call, handle, PROGRAM);
    const char *parameters = name ? find_parameters(program->storage, name) : NULL;
    require(&call, program->program.built, CL_INVALID_PROGRAM_EXECUTABLE);
    require(&call, parameters, CL_INVALID_KERNEL_NAME);
    if (refused(&call)) return NULL;
    object *kernel = create(KERNEL, program);
    snprintf(kernel->kernel.name, sizeof kernel->kernel.name, "%s", name);
    read_parameters(kernel, parameters);
    return (cl_kernel)kernel;
}

struct signature copy_signature(object *owner, struct signature signature) {
    owner->storage = signature.arguments = duplicate(signature.arguments, signature.count * sizeof(struct argument));
    return signature;
}

cl_kernel CL_API_CALL clCloneKernel(cl_kernel handle, cl_int *status_ret) {
    CREATING_CALL(status_ret);
    object *original = use(&call, handle, KERNEL);
    if (refused(&call)) return NULL;
    object *clone = create(KERNEL, original->parent);
    clone->kernel = copy_signature(clone, original->kernel);
    return (cl_kernel)clone;
}

cl_int CL_API_CALL clRetainKernel(cl_kernel kernel) { return retain(__func__, kernel, KERNEL); }
cl_int CL_API_CALL clReleaseKernel(cl_kernel kernel) { return release(__func__, kernel, KERNEL); }

object *use_argument(struct call *call, const struct signature *kernel, cl_uint index, size_t size, const void *value) {
    require(call, index < kernel->count, CL_INVALID_ARG_INDEX);
    if (call->status || !kernel->arguments[index].accepts || !value) return NULL;
    require(call, size == sizeof(void *), CL_INVALID_ARG_SIZE);
    return call->status ? NULL : use_optional(call, *(void *const *)value, kernel->arguments[index].accepts);
}

void set_argument(struct signature *kernel, cl_uint index, object *value) {
    struct argument *argument = &kernel->arguments[index];
    argument->set = true;
    argument->value = value;
    argument->kind = value ? value->kind : DEAD;
    argument->number = value ? value->number : 0;
}

static cl_int set(const char *name, cl_kernel handle, cl_uint index, size_t size, const void *value) {
    NAMED_CALL(name, NULL);
    struct signature *kernel = &use(&call, handle, KERNEL)->kernel;
    object *argument = use_argument(&call, kernel, index, size, value);
    if (!refused(&call)) set_argument(kernel, index, argument);
    return call.status;
}

cl_int CL_API_CALL clSetKernelArg(cl_kernel kernel, cl_uint index, size_t size, const void *value) {
    return set(__func__, kernel, index, size, value);
}

cl_int CL_API_CALL clSetKernelArgSVMPointer(cl_kernel kernel, cl_uint index, UNUSED const void *pointer) {
    return set(__func__, kernel, index, 0, NULL);
}

cl_int CL_API_CALL clSetKernelArgMemPointerINTEL(cl_kernel kernel, cl_uint index, UNUSED const void *pointer) {
    return set(__func__, kernel, index, 0, NULL);
}

void use_arguments(struct call *call, const struct signature *kernel) {
    for (cl_uint i = 0; i < kernel->count; i++) {
        const struct argument *argument = &kernel->arguments[i];
        require(call, argument->set, CL_INVALID_KERNEL_ARGS);
        if (!argument->value) continue;
        if (argument->value->kind != argument->kind || argument->value->number != argument->number)
            die("%s launched %s, whose argument %u is dead", call->name, kernel->name, i);
        use(call, argument->value, argument->accepts);
    }
}

static cl_int launch(struct call *call, cl_command_type type, cl_command_queue queue, cl_kernel handle,
                     EVENT_PARAMETERS) {
    use(call, queue, QUEUE);
    object *kernel = use(call, handle, KERNEL);
    use_arguments(call, &kernel->kernel);
    object *command = prepare(call, type, num_waits, waits, event);
    if (!command) return call->status;
    command->event.endless = !strcmp(kernel->kernel.name, "never_ends");
    return submit(command, CL_FALSE);
}

cl_int CL_API_CALL clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                                          UNUSED const size_t *offset, UNUSED const size_t *global,
                                          UNUSED const size_t *local, EVENT_PARAMETERS) {
    CALL;
    require(&call, dimensions >= 1 && dimensions <= 3, CL_INVALID_WORK_DIMENSION);
    return launch(&call, CL_COMMAND_NDRANGE_KERNEL, queue, kernel, num_waits, waits, event);
}

cl_int CL_API_CALL clEnqueueTask(cl_command_queue queue, cl_kernel kernel, EVENT_PARAMETERS) {
    CALL;
    return launch(&call, CL_COMMAND_TASK, queue, kernel, num_waits, waits, event);
}

cl_int CL_API_CALL clGetKernelInfo(cl_kernel handle, cl_kernel_info name, QUERY_PARAMETERS) {
    CALL;
    object *kernel = use(&call, handle, KERNEL);
    if (refused(&call)) return call.status;
    switch (name) {
    case CL_KERNEL_FUNCTION_NAME: return REPLY_TEXT(kernel->kernel.name);
    case CL_KERNEL_NUM_ARGS: return REPLY(cl_uint, kernel->kernel.count);
    case CL_KERNEL_REFERENCE_COUNT: return REPLY(cl_uint, kernel->references);
    case CL_KERNEL_CONTEXT: return REPLY_HANDLE(kernel->context);
    case CL_KERNEL_PROGRAM: return REPLY_HANDLE(kernel->parent);
    default: return CL_INVALID_VALUE;
    }
}

cl_int CL_API_CALL clGetKernelArgInfo(cl_kernel handle, cl_uint index, cl_kernel_arg_info name, QUERY_PARAMETERS) {
    CALL;
    object *kernel = use(&call, handle, KERNEL);
    require(&call, index < kernel->kernel.count, CL_INVALID_ARG_INDEX);
    if (refused(&call)) return call.status;
    const struct argument *argument = &kernel->kernel.arguments[index];
    switch (name) {
    case CL_KERNEL_ARG_ADDRESS_QUALIFIER: return REPLY(cl_kernel_arg_address_qualifier, argument->address_space);
    case CL_KERNEL_ARG_TYPE_NAME: return REPLY_TEXT(argument->type);
    default: return CL_KERNEL_ARG_INFO_NOT_AVAILABLE;
    }
}
