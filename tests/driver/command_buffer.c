/* Command buffers and mutable dispatch. A function whose signature depends on the version does not take the name that
 * the headers declare. */
#include "driver.h"

#define RECORDING_PARAMETERS                                                                                           \
    cl_uint num_points, const cl_sync_point_khr *points, cl_sync_point_khr *point, cl_mutable_command_khr *mutable
#define RECORDING_ARGUMENTS num_points, points, point, mutable

static void forget_commands(object *buffer) { let_go_of_all(&buffer->command_buffer.commands); }

cl_command_buffer_khr CL_API_CALL clCreateCommandBufferKHR(cl_uint count, const cl_command_queue *queues,
                                                           const cl_command_buffer_properties_khr *properties,
                                                           cl_int *status_ret) {
    CREATING_CALL(status_ret);
    use_all(&call, count, queues, QUEUE);
    size_t properties_size = use_properties(&call, properties);
    require(&call, count == 1, CL_INVALID_VALUE);
    if (refused(&call)) return NULL;
    object *buffer = create(COMMAND_BUFFER, call.used.items[0]);
    buffer->finalize = forget_commands;
    keep_properties(buffer, properties, properties_size);
    return (cl_command_buffer_khr)buffer;
}

cl_int CL_API_CALL clRetainCommandBufferKHR(cl_command_buffer_khr buffer) {
    return retain(__func__, buffer, COMMAND_BUFFER);
}

cl_int CL_API_CALL clReleaseCommandBufferKHR(cl_command_buffer_khr buffer) {
    return release(__func__, buffer, COMMAND_BUFFER);
}

cl_int CL_API_CALL clFinalizeCommandBufferKHR(cl_command_buffer_khr handle) {
    CALL;
    object *buffer = use(&call, handle, COMMAND_BUFFER);
    require(&call, !buffer->command_buffer.finalized, CL_INVALID_OPERATION);
    if (!refused(&call)) buffer->command_buffer.finalized = true;
    return call.status;
}

cl_int CL_API_CALL clGetCommandBufferInfoKHR(cl_command_buffer_khr handle, cl_command_buffer_info_khr name,
                                             QUERY_PARAMETERS) {
    CALL;
    object *buffer = use(&call, handle, COMMAND_BUFFER);
    if (refused(&call)) return call.status;
    switch (name) {
    case CL_COMMAND_BUFFER_QUEUES_KHR: return REPLY_HANDLE(buffer->parent);
    case CL_COMMAND_BUFFER_NUM_QUEUES_KHR: return REPLY(cl_uint, 1);
    case CL_COMMAND_BUFFER_REFERENCE_COUNT_KHR: return REPLY(cl_uint, buffer->references);
    case CL_COMMAND_BUFFER_PROPERTIES_ARRAY_KHR: return REPLY_PROPERTIES(buffer);
    case COMMAND_BUFFER_CONTEXT: return REPLY_HANDLE(buffer->context);
    default: return CL_INVALID_VALUE;
    }
}

cl_int CL_API_CALL clEnqueueCommandBufferKHR(cl_uint count, cl_command_queue *queues, cl_command_buffer_khr handle,
                                             EVENT_PARAMETERS) {
    CALL;
    require(&call, count == (queues ? 1 : 0), CL_INVALID_VALUE);
    object *buffer = check(__func__, handle, COMMAND_BUFFER);
    use(&call, count && queues ? (object *)queues[0] : buffer->parent, QUEUE);
    use(&call, buffer, COMMAND_BUFFER);
    require(&call, buffer->command_buffer.finalized, CL_INVALID_OPERATION);
    const struct list *commands = &buffer->command_buffer.commands;
    for (size_t i = 0; i < commands->count; i++) use_arguments(&call, &commands->items[i]->recorded.launch);
    return enqueue(&call, CL_COMMAND_COMMAND_BUFFER_KHR, num_waits, waits, event);
}

void run_recorded_commands(const object *buffer) {
    const struct list *commands = &buffer->command_buffer.commands;
    for (size_t i = 0; i < commands->count; i++) perform(commands->items[i]->recorded.transfer);
}

static object *use_for_recording(struct call *call, cl_command_buffer_khr handle, cl_command_queue queue,
                                 const cl_properties *properties) {
    object *buffer = use(call, handle, COMMAND_BUFFER);
    use_optional(call, queue, QUEUE);
    use_properties(call, properties);
    require(call, !buffer->command_buffer.finalized, CL_INVALID_OPERATION);
    return buffer;
}

/* NULL if the call is refused. */
static object *record(struct call *call, object *buffer, RECORDING_PARAMETERS) {
    struct list *commands = &buffer->command_buffer.commands;
    require(call, !num_points == !points, CL_INVALID_SYNC_POINT_WAIT_LIST_KHR);
    for (cl_uint i = 0; !call->status && i < num_points; i++)
        require(call, points[i] >= 1 && points[i] <= commands->count, CL_INVALID_SYNC_POINT_WAIT_LIST_KHR);
    require_one_context(call);
    if (refused(call)) return NULL;
    object *command = create_internal(RECORDED_COMMAND);
    command->parent = buffer;
    keep(commands, command);
    if (point) *point = commands->count;
    if (mutable) *mutable = (cl_mutable_command_khr)command;
    return command;
}

static cl_int CL_API_CALL record_barrier(cl_command_buffer_khr handle, cl_command_queue queue,
                                         const cl_properties *properties, RECORDING_PARAMETERS) {
    NAMED_CALL("clCommandBarrierWithWaitListKHR", NULL);
    record(&call, use_for_recording(&call, handle, queue, properties), RECORDING_ARGUMENTS);
    return call.status;
}

static cl_int CL_API_CALL record_copy(cl_command_buffer_khr handle, cl_command_queue queue,
                                      const cl_properties *properties, cl_mem from, cl_mem to, size_t from_offset,
                                      size_t to_offset, size_t size, RECORDING_PARAMETERS) {
    NAMED_CALL("clCommandCopyBufferKHR", NULL);
    object *buffer = use_for_recording(&call, handle, queue, properties);
    struct transfer copy = use_copy(&call, from, to, from_offset, to_offset, size);
    object *command = record(&call, buffer, RECORDING_ARGUMENTS);
    if (!command) return call.status;
    command->recorded.transfer = copy;
    hold(buffer, (object *)from);
    hold(buffer, (object *)to);
    return CL_SUCCESS;
}

static cl_int CL_API_CALL record_launch(cl_command_buffer_khr handle, cl_command_queue queue,
                                        const cl_properties *properties, cl_kernel kernel_handle, cl_uint dimensions,
                                        UNUSED const size_t *offset, UNUSED const size_t *global,
                                        UNUSED const size_t *local, RECORDING_PARAMETERS) {
    NAMED_CALL("clCommandNDRangeKernelKHR", NULL);
    object *buffer = use_for_recording(&call, handle, queue, properties), *kernel = use(&call, kernel_handle, KERNEL);
    use_arguments(&call, &kernel->kernel);
    require(&call, dimensions >= 1 && dimensions <= 3, CL_INVALID_WORK_DIMENSION);
    object *command = record(&call, buffer, RECORDING_ARGUMENTS);
    if (!command) return call.status;
    command->recorded.kernel = kernel;
    command->recorded.launch = copy_signature(command, kernel->kernel);
    hold(buffer, kernel);
    return CL_SUCCESS;
}

static cl_int CL_API_CALL record_barrier_without_properties(cl_command_buffer_khr buffer, cl_command_queue queue,
                                                            RECORDING_PARAMETERS) {
    return record_barrier(buffer, queue, NULL, RECORDING_ARGUMENTS);
}

static cl_int CL_API_CALL record_copy_without_properties(cl_command_buffer_khr buffer, cl_command_queue queue,
                                                         cl_mem from, cl_mem to, size_t from_offset, size_t to_offset,
                                                         size_t size, RECORDING_PARAMETERS) {
    return record_copy(buffer, queue, NULL, from, to, from_offset, to_offset, size, RECORDING_ARGUMENTS);
}

/* Walks one configuration, first to check it and then again to apply it. */
static void update(struct call *call, const struct dispatch_config *config, bool apply) {
    object *command = apply ? (object *)config->command : use(call, config->command, RECORDED_COMMAND);
    require(call, command->parent == call->used.items[0], CL_INVALID_MUTABLE_COMMAND_KHR);
    for (cl_uint i = 0; i < config->num_args; i++) {
        const cl_mutable_dispatch_arg_khr *change = &config->args[i];
        struct signature *launch = &command->recorded.launch;
        object *value = use_argument(call, launch, change->arg_index, change->arg_size, change->arg_value);
        if (apply) set_argument(launch, change->arg_index, value);
    }
}

static void update_chain(struct call *call, const struct linked_base_config *base, bool apply) {
    for (; base; base = base->next) {
        require(call, base->type == LINKED_BASE_CONFIG, CL_INVALID_VALUE);
        for (cl_uint i = 0; i < base->count; i++) {
            require(call, base->dispatches[i].type == LINKED_DISPATCH_CONFIG, CL_INVALID_VALUE);
            update(call, &base->dispatches[i].config, apply);
        }
    }
}

static void use_for_update(struct call *call, cl_command_buffer_khr buffer) {
    require(call, use(call, buffer, COMMAND_BUFFER)->command_buffer.finalized, CL_INVALID_OPERATION);
}

static cl_int CL_API_CALL update_from_chain(cl_command_buffer_khr buffer, const struct linked_base_config *base) {
    NAMED_CALL("clUpdateMutableCommandsKHR", NULL);
    use_for_update(&call, buffer);
    update_chain(&call, base, false);
    if (!refused(&call)) update_chain(&call, base, true);
    return call.status;
}

static cl_int CL_API_CALL update_from_arrays(cl_command_buffer_khr buffer, cl_uint count, const cl_uint *types,
                                             const void **configs) {
    NAMED_CALL("clUpdateMutableCommandsKHR", NULL);
    use_for_update(&call, buffer);
    for (cl_uint i = 0; i < count; i++) {
        require(&call, types[i] == ARRAY_DISPATCH_CONFIG, CL_INVALID_VALUE);
        update(&call, configs[i], false);
    }
    if (refused(&call)) return call.status;
    for (cl_uint i = 0; i < count; i++) update(&call, configs[i], true);
    return CL_SUCCESS;
}

cl_int CL_API_CALL clGetMutableCommandInfoKHR(cl_mutable_command_khr handle, cl_mutable_command_info_khr name,
                                              QUERY_PARAMETERS) {
    CALL;
    object *command = use(&call, handle, RECORDED_COMMAND);
    if (refused(&call)) return call.status;
    switch (name) {
    case CL_MUTABLE_COMMAND_COMMAND_BUFFER_KHR: return REPLY_HANDLE(command->parent);
    case CL_MUTABLE_COMMAND_COMMAND_QUEUE_KHR: return REPLY_HANDLE(command->parent->parent);
    case CL_MUTABLE_DISPATCH_KERNEL_KHR: return REPLY_HANDLE(command->recorded.kernel);
    default: return CL_INVALID_VALUE;
    }
}

function find_command_buffer_function(const char *name) {
    bool properties = script.command_buffer >= CL_MAKE_VERSION(0, 9, 5);
    bool arrays = script.mutable_dispatch >= CL_MAKE_VERSION(0, 9, 2);
    const struct entry entries[] = {
        ENTRY(clCreateCommandBufferKHR),
        ENTRY(clRetainCommandBufferKHR),
        ENTRY(clReleaseCommandBufferKHR),
        ENTRY(clFinalizeCommandBufferKHR),
        ENTRY(clGetCommandBufferInfoKHR),
        ENTRY(clEnqueueCommandBufferKHR),
        ENTRY(clGetMutableCommandInfoKHR),
        {"clCommandNDRangeKernelKHR", (function)record_launch},
        {"clCommandBarrierWithWaitListKHR",
         properties ? (function)record_barrier : (function)record_barrier_without_properties},
        {"clCommandCopyBufferKHR", properties ? (function)record_copy : (function)record_copy_without_properties},
        {"clUpdateMutableCommandsKHR", arrays ? (function)update_from_arrays : (function)update_from_chain},
    };
    return find_entry(entries, COUNT(entries), name);
}
