#include "probe/lock.h"

#include "ipc/clock.h"

#include <pthread.h>

#define BRIEF_WAIT_NS (100 * NS_PER_MS)

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_once_t fork_handler_once = PTHREAD_ONCE_INIT;

static _Thread_local bool held_for_fork __attribute__((tls_model("initial-exec")));

/* The child is to get the shared state between two changes, and not in the middle of one. */
static void before_fork(void)
{
    held_for_fork = probe_lock_briefly();
}

static void after_fork_in_parent(void)
{
    if (held_for_fork)
        probe_unlock();
}

static void after_fork_in_child(void)
{
    pthread_mutex_init(&mutex, NULL);
}

static void install_fork_handler(void)
{
    pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}

void probe_lock(void)
{
    pthread_once(&fork_handler_once, install_fork_handler);
    pthread_mutex_lock(&mutex);
}

void probe_unlock(void)
{
    pthread_mutex_unlock(&mutex);
}

bool probe_lock_briefly(void)
{
    struct timespec now;

    clock_gettime(CLOCK_REALTIME, &now);

    const struct timespec deadline = ns_to_timespec(timespec_to_ns(now) + BRIEF_WAIT_NS);
    return pthread_mutex_timedlock(&mutex, &deadline) == 0;
}
