#include "probe/sites.h"

#include "ipc/hash.h"
#include "probe/lock.h"
#include "probe/modules.h"
#include "probe/texts.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define BUILD_ID_MAX 64

static size_t padded(size_t size)
{
    return (size + 3) & ~(size_t)3;
}

static const ElfW(Nhdr) * find_build_id(const struct dl_phdr_info *module)
{
    for (size_t i = 0; i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *const segment = &module->dlpi_phdr[i];
        const uintptr_t end = module->dlpi_addr + segment->p_vaddr + segment->p_memsz;
        uintptr_t at = end - segment->p_memsz;

        while (segment->p_type == PT_NOTE && at + sizeof(ElfW(Nhdr)) <= end) {
            const ElfW(Nhdr) *const note = (const void *)at;

            at += sizeof *note + padded(note->n_namesz) + padded(note->n_descsz);
            if (at <= end && note->n_type == NT_GNU_BUILD_ID && note->n_descsz <= BUILD_ID_MAX &&
                note->n_namesz == sizeof "GNU" && memcmp(note + 1, "GNU", sizeof "GNU") == 0)
                return note;
        }
    }
    return NULL;
}

static void keep_description(uint64_t id, const char *name, const uint8_t *build_id, size_t length)
{
    char *const path = realpath(name[0] != '\0' ? name : "/proc/self/exe", NULL);
    char digits[2 * BUILD_ID_MAX + 1] = "";
    char *text;

    for (size_t i = 0; i < length; i++)
        snprintf(digits + 2 * i, 3, "%02x", build_id[i]);
    if (asprintf(&text, "%s %s", digits, path != NULL ? path : name) >= 0) {
        texts_keep(id, text, strlen(text));
        free(text);
    }
    free(path);
}

void sites_locate(const void *address, uint64_t *module, uint64_t *offset)
{
    struct dl_phdr_info holder;

    *module = *offset = 0;
    if (!modules_holding((uintptr_t)address, &holder))
        return;

    const ElfW(Nhdr) *const note = find_build_id(&holder);
    const uint8_t *const build_id =
        note != NULL ? (const uint8_t *)(note + 1) + sizeof "GNU" : NULL;
    const size_t length = note != NULL ? note->n_descsz : 0;

    /* The main program has no name here, and the monitor keeps the texts of all probes together. */
    *module = hash_mix(texts_hash(build_id, length, hash_text(holder.dlpi_name)),
                       hash_text(program_invocation_name));
    *offset = (uintptr_t)address - holder.dlpi_addr;
    probe_lock();
    if (!texts_has(*module))
        keep_description(*module, holder.dlpi_name, build_id, length);
    probe_unlock();
}
