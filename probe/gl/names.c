#include "probe/gl/names.h"

#include "probe/gl/hook.h"
#include "probe/gl/programs.h"
#include "probe/gl/thread.h"
#include "probe/lock.h"
#include "probe/texts.h"

#include <errno.h>
#include <string.h>

static _Atomic uint32_t changes = 1;

void names_changed(void)
{
    changes++;
}

static void copy_label(struct label *label, const struct object *object)
{
    const uint64_t hash = object != NULL ? object->label_hash : 0;

    if (hash != label->hash && hash != 0)
        memcpy(label->text, object->label, sizeof label->text);
    label->hash = hash;
}

static const struct object *own_object(const struct gl_context *context, enum object_type type,
                                       GLuint name)
{
    return objects_find((struct object_name){context->serial, type, name});
}

void names_update(struct gl_context *context)
{
    struct bound_names *const names = &context->names;
    const struct object *program;
    const uint64_t shader = programs_current(context, &program);

    /* A program that has been deleted since it was made current keeps what it had. */
    if (program != NULL || context->program != names->program || context->program == 0) {
        names->shader = shader;
        copy_label(&names->program_label, program);
    }
    copy_label(&names->mesh_label, own_object(context, OBJECT_VERTEX_ARRAY, context->vertex_array));
    copy_label(&names->target_label, own_object(context, OBJECT_FRAMEBUFFER, context->framebuffer));
    names->changes = changes;
    names->program = context->program;
    names->pipeline = context->pipeline;
    names->vertex_array = context->vertex_array;
    names->framebuffer = context->framebuffer;
}

static bool is_stale(const struct gl_context *context)
{
    const struct bound_names *const names = &context->names;

    return names->changes != changes || names->program != context->program ||
           names->pipeline != context->pipeline ||
           (context->has_labels && (names->vertex_array != context->vertex_array ||
                                    names->framebuffer != context->framebuffer));
}

static struct name name_from(const struct label *label)
{
    return (struct name){label->hash != 0 ? label->text : "", label->hash};
}

static struct name pass_of(struct gl_context *context)
{
    const unsigned depth = (unsigned)min_u64(context->group_depth, GROUP_DEPTH_MAX);
    struct label *const group = depth > 0 ? &context->groups[depth - 1] : NULL;

    if (group == NULL || group->text[0] == '\0')
        return name_from(&context->names.target_label);
    if (group->hash == 0)
        group->hash = hash_text(group->text);
    return name_from(group);
}

void names_describe(struct gl_context *context, const char *function, struct call *call)
{
    const struct bound_names *const names = &context->names;
    struct name *const known = &context->functions[(uintptr_t)function / 8 % FUNCTIONS_KNOWN];

    if (known->text != function)
        *known = (struct name){function, hash_text(function)};
    if (is_stale(context)) {
        probe_lock();
        names_update(context);
        probe_unlock();
    }
    call->function = *known;
    call->framebuffer = context->framebuffer;
    call->pass = pass_of(context);
    call->label = (struct name){"", 0};
    if (call->kind == WIRE_CALL_DRAW || call->kind == WIRE_CALL_COMPUTE) {
        const bool of_mesh = call->kind == WIRE_CALL_DRAW && names->mesh_label.hash != 0;

        call->program = context->program;
        call->shader = names->shader;
        call->label = name_from(of_mesh ? &names->mesh_label : &names->program_label);
    }
}

void names_forget(const struct gl_context *context, enum object_type type, GLsizei count,
                  const GLuint *names)
{
    if (!context->has_labels && type != OBJECT_PIPELINE)
        return;
    probe_lock();
    for (GLsizei i = 0; i < count && names != NULL; i++)
        objects_remove(objects_find((struct object_name){context->serial, type, names[i]}));
    names_changed();
    probe_unlock();
}

/* KHR_debug and EXT_debug_label have different constants for the same types. */
static bool find_type(GLenum identifier, enum object_type *type)
{
    static const struct {
        GLenum identifier;
        enum object_type type;
    } types[] = {
        {GL_PROGRAM, OBJECT_PROGRAM},
        {GL_PROGRAM_OBJECT_EXT, OBJECT_PROGRAM},
        {GL_SHADER, OBJECT_PROGRAM},
        {GL_SHADER_OBJECT_EXT, OBJECT_PROGRAM},
        {GL_PROGRAM_PIPELINE, OBJECT_PIPELINE},
        {GL_PROGRAM_PIPELINE_OBJECT_EXT, OBJECT_PIPELINE},
        {GL_VERTEX_ARRAY, OBJECT_VERTEX_ARRAY},
        {GL_VERTEX_ARRAY_OBJECT_EXT, OBJECT_VERTEX_ARRAY},
        {GL_FRAMEBUFFER, OBJECT_FRAMEBUFFER},
    };

    for (size_t i = 0; i < sizeof types / sizeof types[0]; i++) {
        *type = types[i].type;
        if (types[i].identifier == identifier)
            return true;
    }
    return false;
}

static void set_text(char text[WIRE_NAME_SIZE], const GLchar *label, bool terminated,
                     GLsizei length)
{
    wire_set_text(text, WIRE_NAME_SIZE, label != NULL ? label : "",
                  terminated ? SIZE_MAX : (size_t)length);
}

static void label_object(struct gl_context *context, GLenum identifier, GLuint name,
                         const GLchar *label, bool terminated, GLsizei length)
{
    const int error = errno;
    enum object_type type;

    if (name == 0 || !find_type(identifier, &type))
        return;
    probe_lock();

    struct object *const object = objects_use((struct object_name){
        type == OBJECT_PROGRAM ? context->share_group : context->serial, type, name});
    if (object != NULL) {
        set_text(object->label, label, terminated, length);
        object->label_hash = object->label[0] != '\0' ? hash_text(object->label) : 0;
        if (object->stage == 0)
            texts_set_label(object->hash, object->label);
    }
    context->has_labels |= type != OBJECT_PROGRAM;
    names_changed();
    probe_unlock();
    errno = error;
}

static void push_group(struct gl_context *context, const GLchar *label, bool terminated,
                       GLsizei length)
{
    if (context->group_depth < GROUP_DEPTH_MAX) {
        set_text(context->groups[context->group_depth].text, label, terminated, length);
        context->groups[context->group_depth].hash = 0;
    }
    context->group_depth++;
}

static void pop_group(struct gl_context *context)
{
    if (context->group_depth > 0)
        context->group_depth--;
}

/* A label ends at a NUL if its length is negative in KHR_debug, but 0 in the EXT extensions. */
// clang-format off
WATCH(glObjectLabel, P4(GLenum, GLuint, GLsizei, const GLchar *), label_object(context, a1, a2, a4, a3 < 0, a3))
WATCH(glObjectLabelKHR, P4(GLenum, GLuint, GLsizei, const GLchar *), label_object(context, a1, a2, a4, a3 < 0, a3))
WATCH(glLabelObjectEXT, P4(GLenum, GLuint, GLsizei, const GLchar *), label_object(context, a1, a2, a4, a3 <= 0, a3))
WATCH(glPushDebugGroup, P4(GLenum, GLuint, GLsizei, const GLchar *), push_group(context, a4, a3 < 0, a3))
WATCH(glPushDebugGroupKHR, P4(GLenum, GLuint, GLsizei, const GLchar *), push_group(context, a4, a3 < 0, a3))
WATCH(glPushGroupMarkerEXT, P2(GLsizei, const GLchar *), push_group(context, a2, a1 <= 0, a1))
WATCH(glPopDebugGroup, P0(), pop_group(context))
WATCH(glPopDebugGroupKHR, P0(), pop_group(context))
WATCH(glPopGroupMarkerEXT, P0(), pop_group(context))

WATCH(glBindVertexArray, P1(GLuint), context->vertex_array = a1)
WATCH(glBindVertexArrayOES, P1(GLuint), context->vertex_array = a1)
WATCH(glBindProgramPipeline, P1(GLuint), context->pipeline = a1)
WATCH(glBindProgramPipelineEXT, P1(GLuint), context->pipeline = a1)
WATCH(glDeleteVertexArrays, P2(GLsizei, const GLuint *), names_forget(context, OBJECT_VERTEX_ARRAY, a1, a2))
WATCH(glDeleteVertexArraysOES, P2(GLsizei, const GLuint *), names_forget(context, OBJECT_VERTEX_ARRAY, a1, a2))
WATCH(glDeleteProgramPipelines, P2(GLsizei, const GLuint *), names_forget(context, OBJECT_PIPELINE, a1, a2))
WATCH(glDeleteProgramPipelinesEXT, P2(GLsizei, const GLuint *), names_forget(context, OBJECT_PIPELINE, a1, a2))
// clang-format on
