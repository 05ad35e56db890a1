/* Events, as the program sees them. */
#include "driver.h"

enum { NS_BETWEEN_TIMESTAMPS = 100 };

void end_event(object *event, cl_int status) {
    if (recording()) note("done %s %d", id_of(event).text, status);
    event->event.status = status;
    make_callbacks_due(event, status);
    announce_change();
}

cl_event CL_API_CALL clCreateUserEvent(cl_context handle, cl_int *status_ret) {
    CREATING_CALL(status_ret);
    object *context = use(&call, handle, CONTEXT);
    if (refused(&call)) return NULL;
    object *event = create(EVENT, context);
    event->event.type = CL_COMMAND_USER;
    event->event.status = CL_SUBMITTED;
    return (cl_event)event;
}

cl_int CL_API_CALL clSetUserEventStatus(cl_event handle, cl_int status) {
    CALL;
    object *event = use(&call, handle, EVENT);
    require(&call, event->event.type == CL_COMMAND_USER, CL_INVALID_EVENT);
    require(&call, status <= CL_COMPLETE, CL_INVALID_VALUE);
    if (refused(&call)) return call.status;
    if (event->event.status <= CL_COMPLETE) return CL_INVALID_OPERATION;
    end_event(event, status);
    make_progress();
    return CL_SUCCESS;
}

cl_int CL_API_CALL clRetainEvent(cl_event event) { return retain(__func__, event, EVENT); }
cl_int CL_API_CALL clReleaseEvent(cl_event event) { return release(__func__, event, EVENT); }

cl_int CL_API_CALL clWaitForEvents(cl_uint count, const cl_event *events) {
    CALL;
    require(&call, count, CL_INVALID_VALUE);
    use_all(&call, count, events, EVENT);
    require_one_context(&call);
    if (refused(&call)) return call.status;
    for (cl_uint i = 0; i < count; i++)
        require(&call, await_event(call.used.items[i]) == CL_COMPLETE, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    return call.status;
}

cl_int CL_API_CALL clSetEventCallback(cl_event handle, cl_int status,
                                      void(CL_CALLBACK *notify)(cl_event, cl_int, void *), void *user_data) {
    CALL;
    object *event = use(&call, handle, EVENT);
    require(&call, notify && status >= CL_COMPLETE && status <= CL_SUBMITTED, CL_INVALID_VALUE);
    if (refused(&call)) return call.status;
    add_callback((struct callback){.notify = (function)notify,
                                   .user_data = user_data,
                                   .subject = event,
                                   .holds_subject = true,
                                   .takes_status = true,
                                   .status = status});
    make_callbacks_due(event, event->event.status);
    return CL_SUCCESS;
}

cl_int CL_API_CALL clGetEventInfo(cl_event handle, cl_event_info name, QUERY_PARAMETERS) {
    CALL;
    object *event = use(&call, handle, EVENT);
    if (refused(&call)) return call.status;
    switch (name) {
    case CL_EVENT_COMMAND_QUEUE: return REPLY_HANDLE(event->parent->kind == QUEUE ? event->parent : NULL);
    case CL_EVENT_CONTEXT: return REPLY_HANDLE(event->context);
    case CL_EVENT_COMMAND_TYPE: return REPLY(cl_command_type, event->event.type);
    case CL_EVENT_COMMAND_EXECUTION_STATUS: return REPLY(cl_int, event->event.status);
    case CL_EVENT_REFERENCE_COUNT: return REPLY(cl_uint, event->references);
    default: return CL_INVALID_VALUE;
    }
}

cl_int CL_API_CALL clGetEventProfilingInfo(cl_event handle, cl_profiling_info name, QUERY_PARAMETERS) {
    CALL;
    object *event = use(&call, handle, EVENT);
    cl_profiling_info last = script.table == TABLE_1_1 ? CL_PROFILING_COMMAND_END : CL_PROFILING_COMMAND_COMPLETE;
    require(&call, event->event.profiled && event->event.status == CL_COMPLETE, CL_PROFILING_INFO_NOT_AVAILABLE);
    require(&call, name >= CL_PROFILING_COMMAND_QUEUED && name <= last, CL_INVALID_VALUE);
    if (refused(&call)) return call.status;
    return REPLY(cl_ulong, event->event.queued_at + (name - CL_PROFILING_COMMAND_QUEUED) * NS_BETWEEN_TIMESTAMPS);
}
