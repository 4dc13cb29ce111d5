#include "probe/modules.h"

#include <string.h>

#define PROBE_ADDRESS ((uintptr_t)&modules_probe_rank)

struct symbol_table {
    const ElfW(Sym) * symbols;
    const char *strings;
    const uint32_t *gnu_hash;
    const uint32_t *sysv_hash;
};

struct search {
    uintptr_t anchor;    /* the search begins at the module that holds this */
    bool skip_anchor;    /* or just after it */
    const char *name;    /* a function to find, or NULL to stop at the anchor */
    int rank;            /* modules passed before the anchor's */
    bool anchored;       /* the anchor's module was reached */
    bool probe_precedes; /* a module before it has the probe's name */
    uintptr_t found;
    struct dl_phdr_info holder; /* of the anchor */
};

static bool module_holds(const struct dl_phdr_info *module, uintptr_t address)
{
    for (size_t i = 0; i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *const segment = &module->dlpi_phdr[i];

        if (segment->p_type == PT_LOAD &&
            address - (module->dlpi_addr + segment->p_vaddr) < segment->p_memsz)
            return true;
    }
    return false;
}

/* The loader relocates the dynamic section in place, except where that is read-only. */
static const void *dynamic_pointer(const struct dl_phdr_info *module, uintptr_t value)
{
    return (const void *)(value < module->dlpi_addr ? value + module->dlpi_addr : value);
}

static struct symbol_table read_symbol_table(const struct dl_phdr_info *module)
{
    struct symbol_table table = {0};
    const ElfW(Dyn) *entry = NULL;

    for (size_t i = 0; i < module->dlpi_phnum; i++)
        if (module->dlpi_phdr[i].p_type == PT_DYNAMIC)
            entry = (const void *)(module->dlpi_addr + module->dlpi_phdr[i].p_vaddr);
    for (; entry != NULL && entry->d_tag != DT_NULL; entry++) {
        if (entry->d_tag == DT_SYMTAB)
            table.symbols = dynamic_pointer(module, entry->d_un.d_ptr);
        else if (entry->d_tag == DT_STRTAB)
            table.strings = dynamic_pointer(module, entry->d_un.d_ptr);
        else if (entry->d_tag == DT_GNU_HASH)
            table.gnu_hash = dynamic_pointer(module, entry->d_un.d_ptr);
        else if (entry->d_tag == DT_HASH)
            table.sysv_hash = dynamic_pointer(module, entry->d_un.d_ptr);
    }
    return table;
}

static bool defines(const struct symbol_table *table, uint32_t index, const char *name)
{
    const ElfW(Sym) *const symbol = &table->symbols[index];

    return symbol->st_shndx != SHN_UNDEF && strcmp(table->strings + symbol->st_name, name) == 0;
}

/* DT_GNU_HASH: bucket count, first hashed symbol, filter size, shift; filter; buckets; chains. */
static uint32_t find_hashed(const struct symbol_table *table, const char *name)
{
    const uint32_t *const header = table->gnu_hash;
    const uint32_t *const buckets = header + 4 + header[2] * (sizeof(ElfW(Addr)) / 4);
    const uint32_t *const chains = buckets + header[0];
    uint32_t hash = 5381;

    for (const char *c = name; *c != '\0'; c++)
        hash = hash * 33 + (uint8_t)*c;
    for (uint32_t index = buckets[hash % header[0]]; index != 0; index++) {
        if (defines(table, index, name))
            return index;
        if ((chains[index - header[1]] & 1) != 0)
            break;
    }
    return 0;
}

static uintptr_t find_in_module(const struct dl_phdr_info *module, const char *name)
{
    const struct symbol_table table = read_symbol_table(module);
    uint32_t index = 0;

    if (table.symbols == NULL || table.strings == NULL)
        return 0;
    if (table.gnu_hash != NULL) {
        index = find_hashed(&table, name);
    } else if (table.sysv_hash != NULL) {
        /* The second word of DT_HASH is the number of symbols. */
        for (uint32_t i = 1; i < table.sysv_hash[1] && index == 0; i++)
            index = defines(&table, i, name) ? i : 0;
    }
    return index == 0 ? 0 : module->dlpi_addr + table.symbols[index].st_value;
}

static int visit(struct dl_phdr_info *module, size_t size, void *data)
{
    struct search *const search = data;

    (void)size;
    if (!search->anchored) {
        search->anchored = module_holds(module, search->anchor);
        if (!search->anchored) {
            search->rank++;
            search->probe_precedes |= strcmp(basename(module->dlpi_name), PROBE_FILE) == 0;
            return 0;
        }
        search->holder = (struct dl_phdr_info){.dlpi_addr = module->dlpi_addr,
                                               .dlpi_name = module->dlpi_name,
                                               .dlpi_phdr = module->dlpi_phdr,
                                               .dlpi_phnum = module->dlpi_phnum};
        if (search->name == NULL)
            return 1;
        if (search->skip_anchor)
            return 0;
    }
    search->found = find_in_module(module, search->name);
    return search->found != 0;
}

static struct search run(struct search search)
{
    dl_iterate_phdr(visit, &search);
    return search;
}

uintptr_t modules_find_below(const char *name)
{
    return run((struct search){.anchor = PROBE_ADDRESS, .skip_anchor = true, .name = name}).found;
}

uintptr_t modules_find_from(uintptr_t address, const char *name)
{
    return run((struct search){.anchor = address, .name = name}).found;
}

int modules_rank(uintptr_t address)
{
    const struct search search = run((struct search){.anchor = address});

    return search.anchored ? search.rank : -1;
}

bool modules_holding(uintptr_t address, struct dl_phdr_info *module)
{
    const struct search search = run((struct search){.anchor = address});

    *module = search.holder;
    return search.anchored;
}

int modules_probe_rank(void)
{
    return modules_rank(PROBE_ADDRESS);
}

bool modules_have_earlier_probe(void)
{
    return run((struct search){.anchor = PROBE_ADDRESS}).probe_precedes;
}
