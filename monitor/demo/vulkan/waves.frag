#version 450

layout(constant_id = 0) const int layers = 1;
layout(push_constant) uniform Square {
    vec2 centre;
    float size;
    int weight;
};
layout(location = 0) out vec4 colour;

void main()
{
    vec2 wave = gl_FragCoord.xy;

    for (int i = 0; i < layers * weight; i++)
        wave += sin(wave.yx);
    colour = vec4(sin(wave), size, 0.5);
}
