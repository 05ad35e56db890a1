/* The test driver: an OpenCL ICD that misbehaves on request and aborts when it is mistreated.
 *
 * It aborts, with a line that starts "test driver: ", when it is given a dead, foreign or wrong-kind handle, when an
 * object is released once too often or under a call that is using it, and when it is called after one of its exit
 * handlers has run or, on Windows, once the process is terminating. Its exit handlers run there when its DLL detaches.
 * A freed address goes to the very next object. Queues are in order. Kernels compute nothing, and one
 * named never_ends does not finish. Functions that it does not need are NULL in its table.
 *
 * THE SCRIPT is read from the environment at first use. Each name below follows TEST_DRIVER_. A copy of the library
 * named alpha.so prefers TEST_DRIVER_<name>_alpha, so that several vendors can have different scripts.
 *
 *   RECORD             A file to append the record to.
 *   FAIL               Rules, separated by commas, whose value is the status to return. The call has no effect.
 *   STALL              Rules whose value is milliseconds, "forever", or the path of a file to wait for.
 *   COMPLETE           When commands run: "enqueue" (default), "flush", "finish" (or another blocking call), or a
 *                      number: that many milliseconds late, on a worker thread.
 *   PROFILING_BUFFERS  How many events of profiling queues can exist at once. Default: no limit.
 *   TABLE              "3.0" (default) or "1.1", each ending at an unreadable page; or "icd2", whose slots abort.
 *   NULL_SLOTS         Functions to leave out, separated by commas.
 *   PLATFORMS          How many platforms, of two devices each. Default: 1.
 *   NAME               The platform's name. Default: "Test driver". The second platform adds " 2", and so on.
 *   EXTENSIONS         More extension names, separated by spaces. clUnheardOfTEST can always be looked up.
 *   COMMAND_BUFFER     The version of cl_khr_command_buffer, which chooses the signatures. Default: 0.9.5.
 *   MUTABLE_DISPATCH   The same for cl_khr_command_buffer_mutable_dispatch. Default: 0.9.3.
 *
 * A rule is clFinish=VALUE (every call), clFinish@3=VALUE (the third) or clFinish@queue#2=VALUE (those that use that
 * object). FAIL=clIcdGetPlatformIDsKHR=-6 makes a broken vendor, and STALL=exit-handler=forever one that hangs at exit.
 *
 * THE RECORD is unbuffered. Objects are numbered from 1 within their kind.
 *
 *   clCreateKernel program#1   A call began, with the objects that it uses.
 *   new kernel#1               An object was made, and its caller owns a reference.
 *   holds kernel#1 program#1   The first is a child of the second.
 *   released kernel#1          Its callers' last reference is gone.
 *   destroyed kernel#1         Nothing holds it either, and its address is free.
 *   queued event#1 queue#1     A command was accepted; command#1 if no event was asked for.
 *   done event#1 0             It ended with this status.
 *   failed clFinish -5         The script failed the call.
 *   stalled clFinish           The script stalled the call; "resumed clFinish" follows.
 *   late clFinish              The call came while the process was terminating.
 *   build-exit-handler         The handler registered at the first build ran.
 *   exit-handler               The handler registered at first use ran.
 *   destructor                 The library's destructor ran.
 *
 * For runs too long to record, the exported test_driver_unreleased counts the objects that callers still own, and names one.
 *
 * One lock guards all state. It is dropped only to stall, to wait and to run callbacks. */
#ifndef DRIVER_H
#define DRIVER_H

#include "revisions.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define UNUSED __attribute__((unused))
#define COUNT(array) (sizeof(array) / sizeof *(array))

typedef struct object object;
typedef void (*function)(void);

/* os.c, or os_windows.c */

/* Build with -fvisibility=hidden, or the OpenCL loader's functions would replace those of the same name here. */
#ifdef _WIN32
#define EXPORT __declspec(dllexport)
#else
#define EXPORT __attribute__((visibility("default")))
#endif

void lock(void);
void unlock(void);
void await_change(void);
void announce_change(void);
void start_thread(void *(*run)(void *));
void sleep_ms(unsigned long ms);
/* Whether Windows has killed the other threads and begun to detach DLLs. */
bool terminating(void);
bool file_exists(const char *path);
int open_for_append(const char *path);
void append(int file, const char *text, size_t size);
void *allocate_before_unreadable_page(size_t size);
void library_name(char *name, size_t size);

/* record.c */

void open_record(const char *path);
bool recording(void);
void note(const char *format, ...) __attribute__((format(printf, 1, 2)));
void note_objects(const char *what, object *const *objects, size_t count);
_Noreturn void die(const char *format, ...) __attribute__((format(printf, 1, 2)));
void *allocate(size_t size);
void *duplicate(const void *bytes, size_t size);

/* script.c */

enum completion { ON_ENQUEUE, ON_FLUSH, ON_FINISH, ON_WORKER };
enum table { TABLE_3_0, TABLE_1_1, TABLE_ICD2 };

struct rules {
    struct rule *items;
    size_t count;
};

extern struct script {
    struct rules failures, stalls;
    enum completion completion;
    unsigned long lateness_ms, profiling_buffers, platforms;
    enum table table;
    const char *null_slots, *name, *extensions;
    cl_version command_buffer, mutable_dispatch;
} script;

void read_script(void);
/* The value of the first rule that matches this call, or NULL. */
const char *match(struct rules *rules, const char *name, object *const *used, size_t count);
void stall(const char *name, const char *until);

/* object.c */

enum kind {
    DEAD = 0,
    PLATFORM = 1 << 0,
    DEVICE = 1 << 1,
    SUB_DEVICE = 1 << 2,
    CONTEXT = 1 << 3,
    QUEUE = 1 << 4,
    BUFFER = 1 << 5,
    SUB_BUFFER = 1 << 6,
    IMAGE = 1 << 7,
    PIPE = 1 << 8,
    MAPPING = 1 << 9,
    SVM = 1 << 10,
    USM = 1 << 11,
    SAMPLER = 1 << 12,
    PROGRAM = 1 << 13,
    KERNEL = 1 << 14,
    EVENT = 1 << 15,
    COMMAND = 1 << 16,
    COMMAND_BUFFER = 1 << 17,
    RECORDED_COMMAND = 1 << 18,
    SEMAPHORE = 1 << 19,
    ANY_DEVICE = DEVICE | SUB_DEVICE,
    ANY_BUFFER = BUFFER | SUB_BUFFER,
    ANY_MEMORY = ANY_BUFFER | IMAGE | PIPE,
};

struct list {
    object **items;
    size_t count, capacity;
};

struct transfer {
    void *to;
    const void *from;
    size_t size;
};

struct signature {
    char name[32];
    struct argument *arguments;
    cl_uint count;
};

struct object {
    const void *dispatch;
    void *dispatch_data; /* The loader's, under ICD 2.0. */
    enum kind kind;
    unsigned long number;
    cl_uint references; /* Owned by callers. */
    size_t holders;     /* Children, commands and callbacks. */
    size_t calls;       /* Calls in flight. */
    struct list held;
    object *context, *parent;
    object *next; /* In the one list that its kind belongs to: of commands, busy queues, pointers or free objects. */
    struct callback *callbacks;
    void *storage; /* Freed with the object. */
    cl_properties *properties;
    size_t properties_size;
    void (*finalize)(object *);
    union {
        struct {
            object *platform;
        } device;
        struct {
            cl_command_queue_properties flags;
            object *device, *first, *last;
            unsigned long enqueued, submitted;
        } queue;
        struct {
            char *bytes;
            size_t size, offset;
            cl_mem_flags flags;
            cl_mem_object_type type;
            cl_GLuint gl_name;
            object *device;
        } memory;
        struct {
            bool built;
        } program;
        struct signature kernel;
        struct {
            cl_command_type type;
            cl_int status;
            bool profiled, endless;
            unsigned long position;
            cl_ulong queued_at;
            cl_event *result;  /* Where the enqueuing call is to put it. */
            struct list needs; /* Held until the command ends. */
            struct transfer transfer;
        } event;
        struct {
            struct list commands;
            bool finalized;
        } command_buffer;
        struct {
            object *kernel;
            struct signature launch; /* The arguments as they were recorded, or last updated. */
            struct transfer transfer;
        } recorded;
    };
};

struct id {
    char text[40];
};

struct id id_of(const object *);
void push(struct list *, object *);
bool contains(const struct list *, const object *);
/* Aborts unless the handle is a live object of one of these kinds. */
object *check(const char *call, const void *handle, enum kind kinds);
/* An object that only the driver refers to. It lasts while it is held. */
object *create_internal(enum kind);
/* An object with one reference for the caller. The parent, if any, is held and passes on its context. */
object *create(enum kind, object *parent);
void hold(object *child, object *parent);
void keep(struct list *, object *);
void let_go(object *);
void let_go_of_all(struct list *);
void destroy_if_unused(object *);
/* The call must be using the object, which is destroyed no sooner than its return. */
void drop_reference(const char *call, object *);

/* call.c */

struct call {
    const char *name;
    struct list used;
    cl_int status, *status_ret;
};

/* Opens an entry point: declares `call` and holds the lock until the function returns, when *status_ret is set. */
#define NAMED_CALL(name, status_ret) struct call call __attribute__((cleanup(leave))) = enter(name, status_ret)
#define CREATING_CALL(status_ret) NAMED_CALL(__func__, status_ret)
#define CALL NAMED_CALL(__func__, NULL)

struct call enter(const char *name, cl_int *status_ret);
void leave(struct call *);
/* Checks a handle, and marks its object as in use until the call returns. */
object *use(struct call *, const void *handle, enum kind kinds);
object *use_optional(struct call *, const void *handle, enum kind kinds);
void use_all(struct call *, cl_uint count, const void *handles, enum kind kinds);
/* All that the call has used so far must belong to one context. */
void require_one_context(struct call *);
void require(struct call *, bool condition, cl_int otherwise);
/* Records the call and plays its script. Every entry point asks once, after checking and before acting. */
bool refused(struct call *);
cl_int retain(const char *name, const void *handle, enum kind kinds);
cl_int release(const char *name, const void *handle, enum kind kinds);

/* lifecycle.c */

void start_or_die(const char *call);
bool unloaded(void);
void start_compiler(void);

/* callback.c */

struct callback {
    function notify;
    void *user_data;
    object *subject;
    bool holds_subject, takes_status;
    cl_int status;
    struct callback *next;
};

/* Newest first, which is the order that destructors run in. */
void add_callback(struct callback);
/* Makes due every callback of the subject whose status has been reached. */
void make_callbacks_due(object *subject, cl_int status);
void call_back_soon(struct callback);
cl_int set_destructor(const char *name, const void *handle, enum kind kinds, function notify, void *user_data);
/* Drops the lock while they run. Reports whether there were any. */
bool run_due_callbacks(void);

/* query.c */

#define QUERY_PARAMETERS size_t size, void *value, size_t *size_ret
#define REPLY_BYTES(bytes, length) reply(bytes, length, size, value, size_ret)
#define REPLY(type, answer) REPLY_BYTES(&(type){answer}, sizeof(type))
#define REPLY_TEXT(text) REPLY_BYTES(text, strlen(text) + 1)
#define REPLY_HANDLE(handle) REPLY(const void *, handle)
#define REPLY_HANDLES(list) REPLY_BYTES((list).items, (list).count * sizeof(void *))
#define REPLY_PROPERTIES(owner) REPLY_BYTES((owner)->properties, (owner)->properties_size)

cl_int reply(const void *bytes, size_t length, QUERY_PARAMETERS);
cl_int reply_list(const struct list *, cl_uint capacity, void *out, cl_uint *count_ret);

/* properties.c */

/* Uses each platform and device in a property list, and gives the list's size in bytes. */
size_t use_properties(struct call *, const void *properties);
void keep_properties(object *, const void *properties, size_t size);
/* Where the value of a property is, or NULL. */
const cl_properties *find_property(const void *properties, cl_properties name);

/* table.c */

struct entry {
    const char *name;
    function address;
};

#define ENTRY(name) {#name, (function)name}

extern const void *dispatch_table;
void build_table(void);
function find_entry(const struct entry *entries, size_t count, const char *name);

/* platform.c and device.c */

enum { DEVICES_PER_PLATFORM = 2, DEVICE_TYPES = CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_DEFAULT };

void create_platforms(void);
object *platform_or_first(object *platform);
/* A platform holds its devices, and a context those that it was made with, and neither holds anything else. */
void create_devices(object *platform);
cl_int reply_extensions(QUERY_PARAMETERS);
cl_int reply_versioned_extensions(QUERY_PARAMETERS);
const char *version_text(void);
cl_int CL_API_CALL clIcdSetPlatformDispatchDataKHR(cl_platform_id, void *dispatch_data);

/* context.c */

/* The platform that a context's property list names. */
object *platform_in(const cl_context_properties *properties);

/* command.c */

#define EVENT_PARAMETERS cl_uint num_waits, const cl_event *waits, cl_event *event

/* Makes a command, on the first object that the call used, which needs all the others. NULL if the call is refused. */
object *prepare(struct call *, cl_command_type, EVENT_PARAMETERS);
cl_int submit(object *command, cl_bool blocking);
/* Both steps, for a command with nothing to do. */
cl_int enqueue(struct call *, cl_command_type, EVENT_PARAMETERS);
cl_int enqueue_transfer(struct call *, cl_command_type, struct transfer, cl_bool blocking, EVENT_PARAMETERS);
/* A whole entry point, for a command that only needs some objects. */
cl_int enqueue_on_all(const char *name, cl_command_type, cl_command_queue, cl_uint count, const void *handles,
                      enum kind kinds, EVENT_PARAMETERS);
void perform(struct transfer);
void flush(object *queue);
/* Gives the status that the event ended with. */
cl_int await_event(object *event);
void make_progress(void);

/* event.c */

void end_event(object *event, cl_int status);

/* memory.c */

object *create_memory(enum kind, object *parent, cl_mem_object_type, cl_mem_flags, size_t size, void *bytes);
/* Part of a buffer. The call fails if it does not fit. */
char *region(struct call *, const object *buffer, size_t offset, size_t size);

/* transfer.c */

struct transfer use_copy(struct call *, cl_mem from, cl_mem to, size_t from_offset, size_t to_offset, size_t size);

/* pointer.c */

object *find_pointer(enum kind kinds, const void *pointer, const object *parent);

/* kernel.c */

/* The object that a value for this argument names, if it names one. */
object *use_argument(struct call *, const struct signature *, cl_uint index, size_t size, const void *value);
void set_argument(struct signature *, cl_uint index, object *value);
/* Aborts if an argument has been destroyed since it was set. */
void use_arguments(struct call *, const struct signature *);
/* The copy lives in the owner's storage. */
struct signature copy_signature(object *owner, struct signature);

/* command_buffer.c */

function find_command_buffer_function(const char *name);
void run_recorded_commands(const object *command_buffer);

#endif
