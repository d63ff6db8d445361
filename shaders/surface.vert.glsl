// Bodies and colliders.
layout(location = 0) in vec4 position_and_field;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec4 paint; // sRGB, and gloss

uniform mat4 pose;
uniform bool shows_field;

out Point {
    vec3 position, normal;
    vec4 paint;
    float level; // of the field; negative if the paint shows
    vec3 weights;
}
point;

vec3 patch_colour(float number) {
    vec3 hue = cos(6.2831853 * (0.618034 * number - vec3(0.0, 1.0, 2.0) / 3.0));
    return (0.66 + 0.3 * hue) * (1.0 - 0.12 * mod(number, 3.0));
}

void main() {
    vec4 position = pose * vec4(position_and_field.xyz, 1.0);
    bool is_patch = shows_field && colouring == PATCHES;
    point.position = position.xyz;
    point.normal = mat3(pose) * normal;
    point.paint = vec4(is_patch ? patch_colour(position_and_field.w) : paint.rgb, paint.a);
    point.level = shows_field && !is_patch && colouring != NO_FIELD ? position_and_field.w / field_top : -1.0;
    point.weights = vec3(1.0);
    gl_Position = to_clip * position;
}
