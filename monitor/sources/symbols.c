#include "monitor/sources/symbols.h"

#include "config.h"
#include "ipc/hash.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef HAVE_LIBIBERTY
#include <libiberty/demangle.h>
#endif

struct place {
    const char *function;
    const char *file;
    int line;
};

#ifdef HAVE_LIBDW

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

/* Those opened longest ago make room. */
#define MODULES_MAX 64

static struct module {
    char *description;
    Dwfl *session;
    Dwfl_Module *module; /* or NULL if the file is of no use */
} modules[MODULES_MAX];

static size_t modules_opened;

/* The program may run on another machine or in a container, or have been rebuilt since. */
static bool is_same_build(Dwfl_Module *module, const char *description)
{
    const unsigned char *bits = NULL;
    GElf_Addr address;
    const int length = dwfl_module_build_id(module, &bits, &address);
    char digits[3];

    for (int i = 0; i < length; i++, description += 2) {
        snprintf(digits, sizeof digits, "%02x", bits[i]);
        if (strncmp(description, digits, 2) != 0)
            return false;
    }
    return description[0] == ' ';
}

static Dwfl_Module *read_module(Dwfl *session, const char *description, const char *path)
{
    struct stat status;
    const int fd = stat(path, &status) == 0 && S_ISREG(status.st_mode)
                       ? open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC)
                       : -1;
    Dwfl_Module *const module = fd >= 0 ? dwfl_report_elf(session, path, path, fd, 0, true) : NULL;

    if (module == NULL && fd >= 0)
        close(fd);
    dwfl_report_end(session, NULL, NULL);
    return module != NULL && is_same_build(module, description) ? module : NULL;
}

static Dwfl_Module *find_module(const char *description, const char *path)
{
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = dwfl_standard_find_debuginfo};

    for (size_t i = 0; i < MODULES_MAX; i++)
        if (modules[i].description != NULL && strcmp(modules[i].description, description) == 0)
            return modules[i].module;

    struct module *const slot = &modules[modules_opened++ % MODULES_MAX];

    /* A download would hold up the monitor. The program has had its copy of the variable. */
    unsetenv("DEBUGINFOD_URLS");
    free(slot->description);
    dwfl_end(slot->session);
    *slot = (struct module){strdup(description), dwfl_begin(&callbacks), NULL};
    if (slot->session != NULL)
        slot->module = read_module(slot->session, description, path);
    return slot->module;
}

/* Clang writes no .debug_aranges, which is all that libdw goes by to find an address's unit. */
static Dwarf_Die *find_unit(Dwfl_Module *module, Dwarf_Addr address, Dwarf_Addr *bias)
{
    Dwarf_Die *unit = dwfl_module_addrdie(module, address, bias);

    if (unit != NULL && dwarf_haspc(unit, address - *bias) > 0)
        return unit;
    for (unit = NULL; (unit = dwfl_module_nextcu(module, unit, bias)) != NULL;)
        if (dwarf_haspc(unit, address - *bias) > 0)
            break;
    return unit;
}

/* The line is that of the innermost function, which may have been inlined into the symbol. */
static void read_debug_information(Dwarf_Die *unit, Dwarf_Addr address, struct place *place)
{
    Dwarf_Line *const line = dwarf_getsrc_die(unit, address);
    Dwarf_Die *scopes = NULL;
    const int depth = dwarf_getscopes(unit, address, &scopes);

    if (line != NULL && dwarf_lineno(line, &place->line) == 0)
        place->file = dwarf_linesrc(line, NULL, NULL);
    for (int i = 0; i < depth; i++) {
        if (dwarf_diename(&scopes[i]) != NULL && dwarf_haspc(&scopes[i], address) > 0 &&
            !dwarf_hasattr(&scopes[i], DW_AT_language)) {
            Dwarf_Attribute attribute;
            const char *const qualified =
                dwarf_formstring(dwarf_attr_integrate(&scopes[i], DW_AT_linkage_name, &attribute));

            place->function = qualified != NULL ? qualified : dwarf_diename(&scopes[i]);
            break;
        }
    }
    free(scopes);
}

static struct place look_up(const char *description, const char *path, uint64_t offset)
{
    Dwfl_Module *const module = find_module(description, path);
    const Dwarf_Addr in_call = offset - 1;
    struct place place = {0};
    Dwarf_Addr bias = 0;
    GElf_Off into = 0;
    GElf_Sym symbol;

    if (module == NULL)
        return place;

    /* In a stripped file the nearest symbol can be any other function's. */
    const char *const name =
        dwfl_module_addrinfo(module, in_call, &into, &symbol, NULL, NULL, NULL);
    if (name != NULL && into < symbol.st_size)
        place.function = name;

    Dwarf_Die *const unit = find_unit(module, in_call, &bias);
    if (unit != NULL)
        read_debug_information(unit, in_call - bias, &place);
    return place;
}

#else

static struct place look_up(const char *description, const char *path, uint64_t offset)
{
    (void)description, (void)path, (void)offset;
    return (struct place){0};
}

#endif

/* Water::draw, without its parameters. NULL if the name is not one of C++. */
static char *demangled(const char *name)
{
#ifdef HAVE_LIBIBERTY
    return name != NULL ? cplus_demangle_v3(name, DMGL_NO_OPTS) : NULL;
#else
    (void)name;
    return NULL;
#endif
}

static void describe(const char *module, uint64_t offset, char site[SITE_SIZE])
{
    const char *const space = strchr(module, ' ');
    const char *const path = space != NULL ? space + 1 : module;
    const struct place place = look_up(module, path, offset);
    char *const function = demangled(place.function);
    char where[SITE_SIZE / 2];

    if (place.file != NULL)
        snprintf(where, sizeof where, "%.70s:%d", basename(place.file), place.line);
    else
        snprintf(where, sizeof where, "%.70s+0x%" PRIx64, basename(path), offset);
    if (place.function != NULL)
        snprintf(site, SITE_SIZE, "%.90s (%s)", function != NULL ? function : place.function,
                 where);
    else
        snprintf(site, SITE_SIZE, "%s", where);
    free(function);
}

/* A look-up walks a whole unit's debug information, and the same few places keep coming. */
void symbols_describe(const char *module, uint64_t offset, char site[SITE_SIZE])
{
    static struct {
        uint64_t hash;
        char site[SITE_SIZE];
    } known[509];
    const uint64_t hash = hash_mix(hash_text(module), offset);
    const size_t slot = hash % (sizeof known / sizeof known[0]);

    if (known[slot].hash != hash)
        describe(module, offset, known[slot].site);
    known[slot].hash = hash;
    memcpy(site, known[slot].site, SITE_SIZE);
}
