/*
 * A context's pool of query objects. It has a ceiling, because drivers have been seen to give wrong
 * results with too many queries outstanding. Queries die with their context.
 */
#pragma once

#include "probe/gl/driver.h"

#define QUERIES_MAX 256

/* All zeroes is an empty pool. */
struct query_pool {
    unsigned made;
    unsigned spare_count;
    GLuint highest;
    GLuint names[QUERIES_MAX]; /* all that were made */
    GLuint spares[QUERIES_MAX];
};

static inline unsigned query_pool_available(const struct query_pool *pool)
{
    return QUERIES_MAX - pool->made + pool->spare_count;
}

/* Takes a query. One must be available. */
GLuint query_pool_take(struct query_pool *pool, const struct gl_functions *gl);

/* Returns a query whose result has been read. The name 0 is ignored. */
void query_pool_give(struct query_pool *pool, GLuint name);

bool query_pool_owns(const struct query_pool *pool, GLuint name);

/* Deletes one of the pool's queries, so that the name is free for the program to use. */
void query_pool_surrender(struct query_pool *pool, const struct gl_functions *gl, GLuint name);
