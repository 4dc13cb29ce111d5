/*
 * A frame with each kind of GPU work, in labelled passes. Draws differ in their number of vertices.
 *
 *   renderer swap|flush|marker FRAMES
 */
#include "monitor/demo/stage.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SIZE 64

static GLuint stone, its_twin, pipeline, compute, wall, plain, target, list;

static GLuint separable(GLenum stage, const char *text)
{
    return glCreateShaderProgramv(stage, 1, &text);
}

static void make_programs(void)
{
    stone = stage_program(2);
    its_twin = stage_program(2);
    glObjectLabel(GL_PROGRAM, stone, -1, "stone");
    glGenProgramPipelines(1, &pipeline);
    glUseProgramStages(pipeline, GL_VERTEX_SHADER_BIT,
                       separable(GL_VERTEX_SHADER, "void main() { gl_Position = gl_Vertex; }"));
    glUseProgramStages(pipeline, GL_FRAGMENT_SHADER_BIT,
                       separable(GL_FRAGMENT_SHADER, "void main() { gl_FragColor = vec4(1); }"));
    glBindProgramPipeline(pipeline);
    compute = separable(GL_COMPUTE_SHADER, "#version 430\n"
                                           "layout(local_size_x = 8) in;\n"
                                           "void main() {}\n");
}

static GLuint make_mesh(void)
{
    static const GLfloat corners[64] = {-1, -1, 1, -1, -1, 1, 1, -1, -1, 1, 1, 1};
    GLuint mesh;
    GLuint buffer;

    glGenVertexArrays(1, &mesh);
    glBindVertexArray(mesh);
    glGenBuffers(1, &buffer);
    glBindBuffer(GL_ARRAY_BUFFER, buffer);
    glBufferData(GL_ARRAY_BUFFER, sizeof corners, corners, GL_STATIC_DRAW);
    glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, 0, NULL);
    glEnableVertexAttribArray(0);
    return mesh;
}

static void prepare(void)
{
    GLuint texture;

    make_programs();
    wall = make_mesh();
    glObjectLabel(GL_VERTEX_ARRAY, wall, -1, "wall");
    plain = make_mesh();
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexStorage2D(GL_TEXTURE_2D, 3, GL_RGBA8, SIZE, SIZE);
    glGenFramebuffers(1, &target);
    glBindFramebuffer(GL_FRAMEBUFFER, target);
    glFramebufferTexture(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, texture, 0);
    glObjectLabel(GL_FRAMEBUFFER, target, -1, "scene");
    list = glGenLists(1);
    glNewList(list, GL_COMPILE);
    /* Zink 22.3 reads freed memory when a list has vertices. */
    glClear(GL_COLOR_BUFFER_BIT);
    glEndList();
}

static void draw_mesh(GLuint program, GLuint mesh, GLsizei count, GLsizei instances)
{
    glUseProgram(program);
    glBindVertexArray(mesh);
    glDrawArraysInstanced(GL_TRIANGLES, 0, count, instances);
}

static void draw_frame(void)
{
    glBindFramebuffer(GL_FRAMEBUFFER, target);
    glClear(GL_COLOR_BUFFER_BIT);
    draw_mesh(stone, wall, 6, 1);
    draw_mesh(stone, plain, 9, 1);
    draw_mesh(its_twin, plain, 12, 1);
    draw_mesh(0, plain, 15, 4);

    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, 0);
    glPushDebugGroup(GL_DEBUG_SOURCE_APPLICATION, 0, -1, "post");
    glGenerateMipmap(GL_TEXTURE_2D);
    glBlitFramebuffer(0, 0, SIZE, SIZE, 0, 0, SIZE, SIZE, GL_COLOR_BUFFER_BIT, GL_LINEAR);
    glUseProgram(compute);
    glDispatchCompute(4, 1, 1);
    glPopDebugGroup();

    glUseProgram(stone);
    glCallList(list);
    glBegin(GL_POINTS);
    glVertex2f(0, 0);
    glEnd();
}

int main(int argc, char **argv)
{
    if (argc != 3)
        errx(EXIT_FAILURE, "usage: renderer swap|flush|marker FRAMES");

    const struct stage stage = stage_open(EGL_OPENGL_API, SIZE);
    prepare();
    for (unsigned long left = strtoul(argv[2], NULL, 10); left > 0; left--) {
        draw_frame();
        if (strcmp(argv[1], "swap") == 0)
            eglSwapBuffers(stage.display, stage.surface);
        else if (strcmp(argv[1], "flush") == 0)
            glFlush();
        else
            glDebugMessageInsert(GL_DEBUG_SOURCE_APPLICATION, GL_DEBUG_TYPE_MARKER, 0,
                                 GL_DEBUG_SEVERITY_NOTIFICATION, -1,
                                 "vr-marker,frame_end,type,application");
        usleep(10000);
    }
    return glGetError() == GL_NO_ERROR ? EXIT_SUCCESS : EXIT_FAILURE;
}
