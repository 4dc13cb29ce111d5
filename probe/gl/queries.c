#include "probe/gl/queries.h"

static unsigned position(const GLuint *names, unsigned count, GLuint name)
{
    unsigned i = 0;

    while (i < count && names[i] != name)
        i++;
    return i;
}

static void remove_name(GLuint *names, unsigned *count, GLuint name)
{
    const unsigned i = position(names, *count, name);

    if (i < *count)
        names[i] = names[--*count];
}

GLuint query_pool_take(struct query_pool *pool, const struct gl_functions *gl)
{
    GLuint name = 0;

    if (pool->spare_count > 0)
        return pool->spares[--pool->spare_count];
    gl->gen_queries(1, &name);
    pool->names[pool->made++] = name;
    if (name > pool->highest)
        pool->highest = name;
    return name;
}

void query_pool_give(struct query_pool *pool, GLuint name)
{
    if (name != 0)
        pool->spares[pool->spare_count++] = name;
}

bool query_pool_owns(const struct query_pool *pool, GLuint name)
{
    return name != 0 && name <= pool->highest &&
           position(pool->names, pool->made, name) < pool->made;
}

void query_pool_surrender(struct query_pool *pool, const struct gl_functions *gl, GLuint name)
{
    gl->delete_queries(1, &name);
    remove_name(pool->names, &pool->made, name);
    remove_name(pool->spares, &pool->spare_count, name);
}
