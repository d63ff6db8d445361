uniform mat4 frame;
uniform vec3 pool;
uniform float cell, opacity;

in vec2 place;

out vec4 colour;

// Lines fade before they are too close to tell apart.
float grid(vec2 cells) {
    vec2 per_pixel = fwidth(cells), away = abs(fract(cells + 0.5) - 0.5) / per_pixel;
    vec2 cover = clamp(0.5 + 0.5 * ui_scale - away, 0.0, 1.0) * (1.0 - smoothstep(0.03, 0.3, per_pixel));
    return max(cover.x, cover.y);
}

void main() {
    vec3 position = (frame * vec4(place, 0.0, 1.0)).xyz, normal = frame[2].xyz;
    float lines = 0.22 * grid(place / cell) + 0.33 * grid(place / (5.0 * cell));
    vec3 albedo = vec3(0.125, 0.135, 0.165) * (1.0 + lines);
    vec3 light = 0.8 * SUN_COLOUR * sunlight(position, normal) * max(dot(normal, sun.xyz), 0.0) +
                 1.1 * SKY_COLOUR * skylight(position, normal);
    float inside = 1.0 - smoothstep(0.0, 1.0, length(place - pool.xy) / pool.z);
    colour = vec4(developed(albedo * light), opacity * inside * inside);
}
