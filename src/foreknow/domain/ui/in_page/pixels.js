// Runs in a blank page, and compares screenshots.

async function pixels(png) {
  const bitmap = await createImageBitmap(new Blob([Uint8Array.from(atob(png), (letter) => letter.charCodeAt(0))]));
  const context = new OffscreenCanvas(bitmap.width, bitmap.height).getContext("2d");
  context.drawImage(bitmap, 0, 0);
  return context.getImageData(0, 0, bitmap.width, bitmap.height);
}

// How many pixels differ by `least` or more in a channel.
async function changed({ pictures, least }) {
  const [{ data: one }, { data: other }] = await Promise.all(pictures.map(pixels));
  let count = 0;
  for (let at = 0; at < one.length; at += 4) {
    count += [0, 1, 2].some((channel) => Math.abs(one[at + channel] - other[at + channel]) >= least);
  }
  return count;
}

// Returns each text's commonest background colours, with pixel counts. The two screenshots differ only in text colour,
// so the pixels that differ are the letters, and the first screenshot shows what is behind them.
async function backgrounds({ pictures, texts }) {
  const [behind, front] = await Promise.all(pictures.map(pixels));
  const [one, other] = [new Uint32Array(behind.data.buffer), new Uint32Array(front.data.buffer)];
  return texts.map((boxes) => {
    const counts = new Map();
    for (const [left, top, width, height] of boxes) {
      for (let y = Math.max(0, Math.ceil(top)); y < Math.min(behind.height, top + height - 1); y++) {
        for (let x = Math.max(0, Math.ceil(left)); x < Math.min(behind.width, left + width - 1); x++) {
          const at = y * behind.width + x;
          if (one[at] !== other[at]) counts.set(one[at], (counts.get(one[at]) ?? 0) + 1);
        }
      }
    }
    // A gradient has many colours, so take an even sample.
    const step = Math.ceil(counts.size / 64);
    const kept = [...counts].sort((a, b) => b[1] - a[1]).filter((_, at) => at % step === 0);
    return kept.map(([colour, count]) => [colour & 255, (colour >> 8) & 255, (colour >> 16) & 255, count]);
  });
}
