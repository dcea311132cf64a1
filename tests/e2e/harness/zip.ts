// A zip, uncompressed, for a test to upload.

import { crc32 } from "node:zlib";

/** Little-endian numbers, each with its width in bytes. */
const pack = (...fields: [value: number, bytes: 2 | 4][]) => Buffer.concat(fields.map(([value, bytes]) => Buffer.from(Uint32Array.of(value).buffer, 0, bytes)));

export function zipOf(files: Record<string, string>): Buffer {
  let [entries, directory] = [Buffer.alloc(0), Buffer.alloc(0)];
  for (const [path, text] of Object.entries(files)) {
    const [name, content] = [Buffer.from(path), Buffer.from(text)];
    const header = pack([20, 2], [0, 4], [0x21_0000, 4], [crc32(content), 4], [content.length, 4], [content.length, 4], [name.length, 2], [0, 2]);
    directory = Buffer.concat([directory, pack([0x0201_4b50, 4], [20, 2]), header, Buffer.alloc(10), pack([entries.length, 4]), name]);
    entries = Buffer.concat([entries, pack([0x0403_4b50, 4]), header, name, content]);
  }
  const count = Object.keys(files).length;
  return Buffer.concat([entries, directory, pack([0x0605_4b50, 4], [0, 4], [count, 2], [count, 2], [directory.length, 4], [entries.length, 4], [0, 2])]);
}
