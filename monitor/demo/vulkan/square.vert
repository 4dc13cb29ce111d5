#version 450

layout(push_constant) uniform Square {
    vec2 centre;
    float size;
    int weight;
};

void main()
{
    vec2 corner = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1 & 1) * 2.0 - 1.0;

    // Vertices after the fourth cost time, but cover nothing.
    gl_Position = vec4(centre + size * (gl_VertexIndex < 4 ? corner : vec2(1.0)), 0.0, 1.0);
}
