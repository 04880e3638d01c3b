// Each fragment keeps the best of SIDE x SIDE texels, as (distance, node). With FROM_MAP the texels
// are weights, whose distances it computes; otherwise they are an earlier pass's results.
// SIDE 1 from the map is the plain distance pass. A float holds any node up to 2^24 exactly.
uniform sampler2D source;
uniform vec4 row;
uniform int first_column; // of the viewport: the last pass writes one texel for each stimulus
out vec2 best;

vec2 candidate(ivec2 at, ivec2 size) {
  vec4 texel = texelFetch(source, at, 0);
#if FROM_MAP
  vec4 difference = texel - row;
  float total = MANHATTAN == 1 ? dot(abs(difference), vec4(1.0)) : dot(difference, difference);
  return vec2(total, float(at.y * size.x + at.x));
#else
  return texel.xy;
#endif
}

void main() {
  ivec2 size = textureSize(source, 0);
  ivec2 corner = (ivec2(gl_FragCoord.xy) - ivec2(first_column, 0)) * SIDE;
  best = candidate(corner, size);
  for (int index = 1; index < SIDE * SIDE; index++) {
    // Past the edge, a texel is simply looked at twice.
    vec2 other = candidate(min(corner + ivec2(index % SIDE, index / SIDE), size - 1), size);
    if (other.x < best.x || (other.x == best.x && other.y < best.y))
      best = other;
  }
}
