/** The channels that channels.py packed, by name. */
async function unpack({ layout, packed }) {
  const text = atob(packed), deflated = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) deflated[i] = text.charCodeAt(i);
  const stream = new Blob([deflated]).stream().pipeThrough(new DecompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(stream).arrayBuffer());
  const total = bytes.length / 4, channels = {};
  const NAN = -(2 ** 30), specials = [NaN, -Infinity, Infinity];
  let at = 0, whole = 0;
  for (const [name, length, step] of layout) {
    const values = (channels[name] = new Float64Array(length));
    for (let i = 0; i < length; i++, at++) {
      const zigzag = bytes[at] | (bytes[total + at] << 8) | (bytes[2 * total + at] << 16) | (bytes[3 * total + at] << 24);
      whole += (zigzag >>> 1) ^ -(zigzag & 1);
      values[i] = whole < NAN + 3 ? specials[whole - NAN] : whole * step;
    }
  }
  return channels;
}

/** Whether a channel has any number in it. */
const recorded = (values) => Boolean(values?.some((value) => !Number.isNaN(value)));

/** A range in millimetres, or what its sensor said instead. */
const rangeInWords = (metres) =>
  Number.isFinite(metres) ? (metres * 1000).toFixed(0) : metres > 0 ? "far" : metres < 0 ? "near" : "–";
