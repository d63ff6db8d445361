// Comes before every shader. Colours are linear until they are written.

// As frame_block in src/viewer/render.c.
layout(std140) uniform Frame {
    mat4 to_clip;
    mat4 to_sun, to_sky; // into the unit cubes of the two depth maps
    vec4 eye, up, sun, backdrop;
    vec2 viewport;
    float ui_scale, shadow_radius;
    float field_top;
    int colouring, shadow_taps;
};

const int NO_FIELD = 0, PATCHES = 4; // as in ts_colouring

vec3 decoded(vec3 srgb) {
    return pow(srgb, vec3(2.2));
}

// The colours of a field from 0 to 1, in sRGB.
vec3 ramp(float level) {
    float at = 5.0 * level;
    vec3 colour = mix(vec3(0.22, 0.33, 0.86), vec3(0.10, 0.66, 0.94), clamp(at, 0.0, 1.0));
    colour = mix(colour, vec3(0.36, 0.88, 0.62), clamp(at - 1.0, 0.0, 1.0));
    colour = mix(colour, vec3(0.99, 0.87, 0.26), clamp(at - 2.0, 0.0, 1.0));
    colour = mix(colour, vec3(0.99, 0.52, 0.14), clamp(at - 3.0, 0.0, 1.0));
    return mix(colour, vec3(0.90, 0.13, 0.26), clamp(at - 4.0, 0.0, 1.0));
}

// The corners of a triangle strip that fills the unit square.
vec2 square_corner(int index) {
    return vec2(index & 1, index >> 1);
}
