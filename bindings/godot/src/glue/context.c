// Joins Sunder's log and tasks to Godot's.
#include "glue/context.h"

static sunder_context *context_of_main_thread;

static void log_warning(void *user, const char *message)
{
    (void)user;
    gd_scope scope = gd_begin();
    gd_warn(NULL, message);
    gd_end(scope);
}

static void run_tasks(void *user, sunder_task *task, void *data, uint32_t count)
{
    (void)user;
    if (count == 1)
        task(data, 0);
    if (count <= 1)
        return;
    gd_scope scope = gd_begin();
    WorkerThreadPool_wait_for_group_task_completion(gd.worker_thread_pool_add_native_group_task(
        WorkerThreadPool_singleton(), task, data, (int32_t)count, -1, true, gd_payload(gd_string("Sunder"))));
    gd_end(scope);
}

static sunder_context *create_context(bool uses_pool)
{
    sunder_context_desc desc = sunder_context_desc_default();
    sunder_context *context = NULL;
    desc.log = log_warning;
    desc.run_tasks = uses_pool ? run_tasks : NULL;
    sunder_context_create(&desc, &context);
    return check_allocation(context);
}

sunder_context *main_context(void)
{
    if (!context_of_main_thread)
        context_of_main_thread = create_context(true);
    return context_of_main_thread;
}

void free_main_context(void)
{
    sunder_context_destroy(context_of_main_thread);
    context_of_main_thread = NULL;
}

sunder_context *create_worker_context(void)
{
    return create_context(false);
}

bool succeeded(gd_object *node, sunder_result result)
{
    if (result != SUNDER_OK)
        gd_error(node, sunder_error_message(main_context()));
    return result == SUNDER_OK;
}
