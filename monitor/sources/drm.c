#include "monitor/sources/drm.h"

#include "ipc/clock.h"

#include <bsd/string.h>
#include <dirent.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* A search looks at every descriptor of the process, so it is not done at each reading. */
#define SEARCH_PERIOD_NS (10 * NS_PER_S)

/* Ways to count memory, best first: a driver may give several for the same buffers. */
static const char *const memory_keys[] = {"drm-resident-", "drm-memory-", "drm-total-"};
#define MEMORY_KEYS (sizeof memory_keys / sizeof memory_keys[0])

/* NaN where the driver said nothing. */
struct memory {
    double on_card[MEMORY_KEYS];
    double anywhere[MEMORY_KEYS];
};

static const char *after(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

static void add(double *sum, double value)
{
    if (!isnan(value))
        *sum = isnan(*sum) ? value : *sum + value;
}

static uint64_t quantity(const char *text)
{
    static const struct {
        const char *name;
        uint64_t factor;
    } units[] = {{"KiB", 1 << 10}, {"MiB", 1 << 20}, {"KHz", 1000}, {"MHz", 1000000}};
    char *unit;
    const uint64_t number = strtoull(text, &unit, 10);

    for (size_t i = 0; i < sizeof units / sizeof units[0]; i++)
        if (strcasestr(unit, units[i].name) != NULL)
            return number * units[i].factor;
    return number;
}

/* Engines beyond those that there is room for get one that is never read. */
static struct drm_engine *engine_named(struct drm_client *client, const char *name)
{
    static struct drm_engine ignored;
    size_t i = 0;

    while (i < client->engine_count &&
           strncmp(client->engines[i].name, name, DRM_NAME_SIZE - 1) != 0)
        i++;
    if (i == DRM_ENGINES_MAX)
        return &ignored;
    if (i == client->engine_count)
        strlcpy(client->engines[client->engine_count++].name, name, DRM_NAME_SIZE);
    return &client->engines[i];
}

static void take_memory(struct memory *memory, const char *key, uint64_t bytes)
{
    for (size_t i = 0; i < MEMORY_KEYS; i++) {
        const char *const region = after(key, memory_keys[i]);

        if (region == NULL)
            continue;
        add(&memory->anywhere[i], (double)bytes);
        if (after(region, "vram") != NULL || after(region, "local") != NULL)
            add(&memory->on_card[i], (double)bytes);
    }
}

/* Where one key begins with another, the longer is tried first. */
static void take_pair(struct drm_client *client, struct memory *memory, const char *key,
                      const char *value)
{
    const uint64_t number = quantity(value);
    const char *name;

    if (strcmp(key, "drm-driver") == 0) {
        strlcpy(client->driver, value, sizeof client->driver);
    } else if (strcmp(key, "drm-pdev") == 0) {
        strlcpy(client->device, value, sizeof client->device);
    } else if (strcmp(key, "drm-client-id") == 0) {
        client->id = number;
    } else if ((name = after(key, "drm-engine-capacity-")) != NULL) {
        engine_named(client, name)->capacity = number;
    } else if ((name = after(key, "drm-engine-")) != NULL) {
        engine_named(client, name)->busy_ns = number;
        engine_named(client, name)->timed = true;
    } else if ((name = after(key, "drm-cycles-")) != NULL) {
        engine_named(client, name)->cycles = number;
    } else if ((name = after(key, "drm-total-cycles-")) != NULL) {
        engine_named(client, name)->total_cycles = number;
    } else if ((name = after(key, "drm-maxfreq-")) != NULL) {
        engine_named(client, name)->maxfreq_hz = number;
    } else {
        take_memory(memory, key, number);
    }
}

/* Returns the client's memory. It has no `driver` if the descriptor tells nothing. */
static double read_client(struct drm_client *client, const char *folder, int fd)
{
    struct memory memory = {{NAN, NAN, NAN}, {NAN, NAN, NAN}};
    char text[PATH_MAX];

    *client = (struct drm_client){.fd = fd, .id = UINT64_MAX - (uint64_t)fd};
    snprintf(text, sizeof text, "%s/fdinfo/%d", folder, fd);

    FILE *const file = fopen(text, "re");
    if (file == NULL)
        return NAN;
    while (fgets(text, sizeof text, file) != NULL) {
        char *value = text;
        const char *const key = strsep(&value, ":");

        if (value != NULL) {
            value[strcspn(value, "\n")] = '\0';
            take_pair(client, &memory, key, value + strspn(value, " \t"));
        }
    }
    fclose(file);
    for (size_t i = 0; i < MEMORY_KEYS; i++)
        if (!isnan(memory.anywhere[i]))
            return memory.on_card[i] > 0 ? memory.on_card[i] : memory.anywhere[i];
    return NAN;
}

static struct drm_client *find_client(struct drm_reader *reader, const struct drm_client *like)
{
    for (size_t i = 0; i < reader->client_count; i++)
        if (reader->clients[i].id == like->id &&
            strcmp(reader->clients[i].device, like->device) == 0)
            return &reader->clients[i];
    return NULL;
}

/* A counter may step back for a while. The larger value holds until it has caught up. */
static double rise(uint64_t *counter, uint64_t before)
{
    if (*counter < before)
        *counter = before;
    return (double)(*counter - before);
}

static double engine_load(struct drm_engine *engine, const struct drm_engine *before,
                          double elapsed_ns)
{
    const double busy_ns = rise(&engine->busy_ns, before->busy_ns);
    const double cycles = rise(&engine->cycles, before->cycles);
    const double total_cycles = rise(&engine->total_cycles, before->total_cycles);
    const double capacity = fmax(1, (double)engine->capacity);

    if (engine->timed)
        return busy_ns / elapsed_ns / capacity;
    if (total_cycles > 0)
        return cycles / total_cycles / capacity;
    if (engine->maxfreq_hz > 0)
        return cycles / ((double)engine->maxfreq_hz * elapsed_ns / (double)NS_PER_S) / capacity;
    return NAN;
}

static void add_load(struct drm_usage *usage, const char *name, double load)
{
    size_t i = 0;

    while (i < usage->engine_count && strcmp(usage->engines[i].name, name) != 0)
        i++;
    if (i == DRM_ENGINES_MAX || isnan(load))
        return;
    if (i == usage->engine_count)
        strlcpy(usage->engines[usage->engine_count++].name, name, DRM_NAME_SIZE);
    usage->engines[i].percent = fmin(usage->engines[i].percent + 100 * load, 100);
    usage->load_percent = fmax(usage->load_percent, usage->engines[i].percent);
}

static void take_descriptor(struct drm_reader *reader, struct drm_reader *before,
                            struct drm_usage *usage, const char *folder, int fd)
{
    if (reader->client_count == DRM_CLIENTS_MAX)
        return;

    struct drm_client *const client = &reader->clients[reader->client_count];
    const double memory_bytes = read_client(client, folder, fd);
    if (client->driver[0] == '\0' || find_client(reader, client) != NULL)
        return;
    reader->client_count++;
    memcpy(usage->driver, client->driver, sizeof usage->driver);
    add(&usage->memory_bytes, memory_bytes);

    struct drm_client *const earlier = find_client(before, client);
    for (size_t i = 0; earlier != NULL && i < client->engine_count; i++) {
        struct drm_engine *const engine = &client->engines[i];

        add_load(usage, engine->name,
                 engine_load(engine, engine_named(earlier, engine->name),
                             (double)(reader->read_ns - before->read_ns)));
    }
}

static void search(struct drm_reader *reader, struct drm_reader *before, struct drm_usage *usage,
                   const char *folder)
{
    static const char devices[] = "/dev/dri/";
    char path[PATH_MAX];

    snprintf(path, sizeof path, "%s/fd", folder);

    DIR *const descriptors = opendir(path);
    if (descriptors == NULL)
        return;
    for (const struct dirent *entry; (entry = readdir(descriptors)) != NULL;) {
        char target[sizeof devices] = "";

        if (readlinkat(dirfd(descriptors), entry->d_name, target, sizeof target - 1) > 0 &&
            strcmp(target, devices) == 0)
            take_descriptor(reader, before, usage, folder, (int)strtol(entry->d_name, NULL, 10));
    }
    closedir(descriptors);
}

struct drm_usage drm_read(struct drm_reader *reader, const char *folder, uint64_t now_ns)
{
    struct drm_usage usage = {.load_percent = NAN, .memory_bytes = NAN};
    struct drm_reader before = *reader;

    reader->read_ns = now_ns;
    reader->client_count = 0;
    if (now_ns >= reader->next_search_ns) {
        reader->next_search_ns = now_ns + SEARCH_PERIOD_NS;
        search(reader, &before, &usage, folder);
    } else {
        for (size_t i = 0; i < before.client_count; i++)
            take_descriptor(reader, &before, &usage, folder, before.clients[i].fd);
    }
    return usage;
}
