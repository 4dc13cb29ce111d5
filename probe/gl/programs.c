#include "probe/gl/programs.h"

#include "probe/gl/hook.h"
#include "probe/gl/names.h"
#include "probe/gl/work.h"
#include "probe/lock.h"
#include "probe/texts.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A hint for a few draws, so programs of several share groups may have the same flag. */
static _Atomic bool undrawn[4096];

#define UNDRAWN(program) undrawn[(program) % (sizeof undrawn / sizeof undrawn[0])]

static const struct {
    GLenum stage;
    const char *name;
} stages[] = {
    {GL_VERTEX_SHADER, "vertex"},
    {GL_TESS_CONTROL_SHADER, "tessellation control"},
    {GL_TESS_EVALUATION_SHADER, "tessellation evaluation"},
    {GL_GEOMETRY_SHADER, "geometry"},
    {GL_TASK_SHADER_NV, "task"},
    {GL_MESH_SHADER_NV, "mesh"},
    {GL_FRAGMENT_SHADER, "fragment"},
    {GL_COMPUTE_SHADER, "compute"},
};

#define STAGE_COUNT (sizeof stages / sizeof stages[0])

bool programs_is_undrawn(GLuint program)
{
    return atomic_load_explicit(&UNDRAWN(program), memory_order_relaxed);
}

bool programs_take_undrawn(GLuint program)
{
    return atomic_exchange(&UNDRAWN(program), false);
}

static struct object_name name_of(const struct gl_context *context, GLuint name)
{
    return (struct object_name){context->share_group, OBJECT_PROGRAM, name};
}

static struct object *find(const struct gl_context *context, GLuint name)
{
    return name != 0 ? objects_find(name_of(context, name)) : NULL;
}

/* Evaluates `change` under the lock, if there is a current `context`. */
#define TRACK(change)                                                                              \
    do {                                                                                           \
        struct gl_context *const context = gl_thread.context;                                      \
        const int error = errno;                                                                   \
        if (context != NULL) {                                                                     \
            probe_lock();                                                                          \
            (change);                                                                              \
            probe_unlock();                                                                        \
        }                                                                                          \
        errno = error;                                                                             \
    } while (0)

static void create_shader(const struct gl_context *context, GLuint name, GLenum stage)
{
    objects_remove(find(context, name));

    struct object *const shader = name != 0 ? objects_use(name_of(context, name)) : NULL;
    if (shader != NULL)
        shader->stage = stage;
}

static size_t length_at(const GLchar *const *strings, const GLint *lengths, GLsizei i)
{
    if (strings[i] == NULL)
        return 0;
    return lengths != NULL && lengths[i] >= 0 ? strnlen(strings[i], (size_t)lengths[i])
                                              : strlen(strings[i]);
}

/* The hash is of the whole, however the program has divided it into strings. */
static void set_source(struct object *shader, GLsizei count, const GLchar *const *strings,
                       const GLint *lengths)
{
    size_t length = 0;

    if (shader == NULL || strings == NULL)
        return;
    for (GLsizei i = 0; i < count; i++)
        length += length_at(strings, lengths, i);
    free(shader->text);
    shader->hash = 0;
    shader->text = malloc(length + 1);
    if (shader->text == NULL)
        return;

    char *end = shader->text;
    for (GLsizei i = 0; i < count; i++)
        if (strings[i] != NULL)
            end = mempcpy(end, strings[i], length_at(strings, lengths, i));
    *end = '\0';
    shader->hash = texts_hash(shader->text, length, shader->stage);
}

static void set_binary(struct object *object, const void *binary, GLsizei length)
{
    if (object == NULL || binary == NULL || length < 0)
        return;
    free(object->text);
    if (asprintf(&object->text, "// A binary of %d bytes\n", length) < 0)
        object->text = NULL;
    object->hash = texts_hash(binary, (size_t)length, object->stage);
}

static void set_binaries(const struct gl_context *context, GLsizei count, const GLuint *names,
                         const void *binary, GLsizei length)
{
    for (GLsizei i = 0; i < count && names != NULL; i++)
        set_binary(find(context, names[i]), binary, length);
}

static void specialize(struct object *shader, const GLchar *entry, GLuint count,
                       const GLuint *values)
{
    if (shader != NULL && entry != NULL)
        shader->hash = texts_hash(values, values != NULL ? count * sizeof *values : 0,
                                  shader->hash ^ hash_text(entry));
}

static void attach(const struct gl_context *context, GLuint program_name, GLuint name)
{
    struct object *const shader = find(context, name);
    struct object *const program =
        shader != NULL ? objects_use(name_of(context, program_name)) : NULL;
    uint32_t *place = NULL;

    for (size_t i = 0; program != NULL && i < OBJECT_STAGES; i++) {
        if (program->stages[i] == name)
            return;
        if (place == NULL && program->stages[i] == 0)
            place = &program->stages[i];
    }
    if (place != NULL && program->stage == 0 && shader->stage != 0) {
        *place = name;
        shader->attachments++;
    }
}

/* A deleted shader lives on while it is attached. */
static void detach(const struct gl_context *context, struct object *program, GLuint name)
{
    struct object *const shader = find(context, name);

    for (size_t i = 0; program != NULL && shader != NULL && i < OBJECT_STAGES; i++) {
        if (program->stages[i] == name) {
            program->stages[i] = 0;
            if (--shader->attachments == 0 && shader->deleted)
                objects_remove(shader);
            return;
        }
    }
}

static void delete_object(struct gl_context *context, GLuint name)
{
    struct object *const object = find(context, name);

    if (object == NULL)
        return;
    /* A deleted program goes on drawing while it is current. */
    if (name == context->program)
        names_update(context);
    object->deleted = true;
    for (size_t i = 0; i < OBJECT_STAGES; i++)
        detach(context, object, object->stages[i]);
    if (object->attachments == 0)
        objects_remove(object);
}

static void keep_text(uint64_t hash, const struct object *const *shaders, size_t count)
{
    char *text = NULL;
    size_t length = 0;
    FILE *const out = texts_has(hash) ? NULL : open_memstream(&text, &length);

    if (out == NULL)
        return;
    for (size_t stage = 0; stage < STAGE_COUNT; stage++)
        for (size_t i = 0; i < count; i++)
            if (shaders[i]->stage == stages[stage].stage && shaders[i]->text != NULL)
                fprintf(out, "// The %s shader\n%s\n", stages[stage].name, shaders[i]->text);
    if (fclose(out) == 0)
        texts_keep(hash, text, length);
    free(text);
}

static void finish_link(struct gl_context *context, struct object *program)
{
    if (program->label_hash != 0)
        texts_set_label(program->hash, program->label);
    UNDRAWN(program->name.name) = true;
    context->program_undrawn |= program->name.name == context->program;
    names_changed();
}

/* The order in which the shaders were attached makes no difference. */
static void link_shaders(struct gl_context *context, struct object *program,
                         const struct object *const *shaders, size_t count)
{
    program->hash = 0;
    for (size_t i = 0; i < count; i++) {
        program->hash += shaders[i]->hash;
        if (program->label_hash == 0 && shaders[i]->label_hash != 0) {
            program->label_hash = shaders[i]->label_hash;
            memcpy(program->label, shaders[i]->label, sizeof program->label);
        }
    }
    keep_text(program->hash, shaders, count);
    finish_link(context, program);
}

static void link_program(struct gl_context *context, struct object *program)
{
    const struct object *shaders[OBJECT_STAGES];
    size_t count = 0;

    for (size_t i = 0; program != NULL && i < OBJECT_STAGES; i++)
        if ((shaders[count] = find(context, program->stages[i])) != NULL)
            count++;
    if (count > 0)
        link_shaders(context, program, shaders, count);
}

static void load_binary(struct gl_context *context, GLuint name, const void *binary, GLsizei length)
{
    struct object *const program = objects_use(name_of(context, name));

    set_binary(program, binary, length);
    if (program != NULL && program->text != NULL) {
        texts_keep(program->hash, program->text, strlen(program->text));
        finish_link(context, program);
    }
}

static void create_separable(struct gl_context *context, GLuint name, GLenum stage, GLsizei count,
                             const GLchar *const *strings)
{
    struct object *const program = name != 0 ? objects_use(name_of(context, name)) : NULL;
    struct object shader = {.stage = stage};

    set_source(&shader, count, strings, NULL);
    if (program != NULL)
        link_shaders(context, program, (const struct object *[]){&shader}, 1);
    free(shader.text);
}

static void use_stages(const struct gl_context *context, GLuint name, GLbitfield bits,
                       GLuint program)
{
    struct object *const pipeline =
        objects_use((struct object_name){context->serial, OBJECT_PIPELINE, name});

    for (size_t i = 0; pipeline != NULL && i < STAGE_COUNT; i++)
        if ((bits >> i & 1) != 0)
            pipeline->stages[i] = program;
    names_changed();
}

static uint64_t pipeline_hash(const struct gl_context *context, const struct object *pipeline)
{
    uint64_t hashes[STAGE_COUNT];
    uint64_t sum = 0;
    size_t count = 0;

    for (size_t i = 0; i < STAGE_COUNT; i++) {
        const struct object *const program = find(context, pipeline->stages[i]);
        size_t same = 0;

        while (program != NULL && same < count && hashes[same] != program->hash)
            same++;
        if (program != NULL && same == count)
            sum += hashes[count++] = program->hash;
    }
    if (!texts_has(sum))
        texts_join(sum, hashes, count);
    return sum;
}

uint64_t programs_current(const struct gl_context *context, const struct object **labelled)
{
    const struct object_name pipeline = {context->serial, OBJECT_PIPELINE, context->pipeline};

    *labelled = context->program != 0 ? find(context, context->program) : objects_find(pipeline);
    if (*labelled == NULL)
        return 0;
    return context->program != 0 ? (*labelled)->hash : pipeline_hash(context, *labelled);
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and statements
#define TRACKED(name, signature, change)                                                           \
    HOOK_DEFINE_VOID(hook_##name, #name, epoxy_##name, signature, {                                \
        real(ARGS_##signature);                                                                    \
        TRACK(change);                                                                             \
    })

/* These compile, and may hold the frame up. */
#define LINKING(name, signature, change)                                                           \
    HOOK_DEFINE_VOID(hook_##name, #name, epoxy_##name, signature, {                                \
        const uint64_t since_ns = work_stall_begin(CALL_COMPILE);                                  \
        real(ARGS_##signature);                                                                    \
        work_stall_end(CALL_COMPILE, #name, since_ns);                                             \
        TRACK(change);                                                                             \
        work_update_interest();                                                                    \
    })

#define CREATING(name, signature, change)                                                          \
    HOOK_DEFINE(hook_##name, #name, epoxy_##name, GLuint, 0, signature, {                          \
        const uint64_t since_ns = work_stall_begin(CALL_COMPILE);                                  \
        const GLuint made = real(ARGS_##signature);                                                \
        work_stall_end(CALL_COMPILE, #name, since_ns);                                             \
        TRACK(change);                                                                             \
        return made;                                                                               \
    })
// NOLINTEND(bugprone-macro-parentheses)

// clang-format off
CREATING(glCreateShader, P1(GLenum), create_shader(context, made, a1))
CREATING(glCreateShaderObjectARB, P1(GLenum), create_shader(context, made, a1))
CREATING(glCreateShaderProgramv, P3(GLenum, GLsizei, const GLchar *const *), create_separable(context, made, a1, a2, a3))
CREATING(glCreateShaderProgramvEXT, P3(GLenum, GLsizei, const GLchar **), create_separable(context, made, a1, a2, a3))
TRACKED(glShaderSource, P4(GLuint, GLsizei, const GLchar *const *, const GLint *), set_source(find(context, a1), a2, a3, a4))
TRACKED(glShaderSourceARB, P4(GLhandleARB, GLsizei, const GLcharARB **, const GLint *), set_source(find(context, a1), a2, a3, a4))
TRACKED(glAttachShader, P2(GLuint, GLuint), attach(context, a1, a2))
TRACKED(glAttachObjectARB, P2(GLhandleARB, GLhandleARB), attach(context, a1, a2))
TRACKED(glDetachShader, P2(GLuint, GLuint), detach(context, find(context, a1), a2))
TRACKED(glDetachObjectARB, P2(GLhandleARB, GLhandleARB), detach(context, find(context, a1), a2))
TRACKED(glDeleteShader, P1(GLuint), delete_object(context, a1))
TRACKED(glDeleteProgram, P1(GLuint), delete_object(context, a1))
TRACKED(glDeleteObjectARB, P1(GLhandleARB), delete_object(context, a1))
TRACKED(glUseProgramStages, P3(GLuint, GLbitfield, GLuint), use_stages(context, a1, a2, a3))
TRACKED(glUseProgramStagesEXT, P3(GLuint, GLbitfield, GLuint), use_stages(context, a1, a2, a3))
LINKING(glShaderBinary, P5(GLsizei, const GLuint *, GLenum, const void *, GLsizei), set_binaries(context, a1, a2, a4, a5))
LINKING(glSpecializeShader, P5(GLuint, const GLchar *, GLuint, const GLuint *, const GLuint *), specialize(find(context, a1), a2, a3, a5))
LINKING(glSpecializeShaderARB, P5(GLuint, const GLchar *, GLuint, const GLuint *, const GLuint *), specialize(find(context, a1), a2, a3, a5))
LINKING(glLinkProgram, P1(GLuint), link_program(context, find(context, a1)))
LINKING(glLinkProgramARB, P1(GLhandleARB), link_program(context, find(context, a1)))
LINKING(glProgramBinary, P4(GLuint, GLenum, const void *, GLsizei), load_binary(context, a1, a3, a4))
LINKING(glProgramBinaryOES, P4(GLuint, GLenum, const void *, GLint), load_binary(context, a1, a3, a4))
// clang-format on
