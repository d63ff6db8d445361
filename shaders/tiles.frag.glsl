const float GLYPH = 0.0, RAMP = 2.0; // as in tile_kind

uniform sampler2D atlas;

in vec2 inside;
flat in vec2 size;
flat in vec4 tile_tint, tile_source;

out vec4 colour;

float rounded_cover(float radius) {
    vec2 beyond = abs(inside - 0.5 * size) - 0.5 * size + radius;
    return clamp(radius + 0.5 - length(max(beyond, 0.0)) - min(max(beyond.x, beyond.y), 0.0), 0.0, 1.0);
}

void main() {
    float cover = tile_source.z == GLYPH ? pow(texelFetch(atlas, ivec2(tile_source.xy + inside), 0).r, 0.8)
                                         : rounded_cover(tile_source.w);
    colour = vec4(tile_source.z == RAMP ? ramp(1.0 - inside.y / size.y) : tile_tint.rgb, tile_tint.a * cover);
}
