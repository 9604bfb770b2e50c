// Runs every opcode through the shortcut and through rp2040js, and prints where they differ.
import { createRequire } from 'node:module';
import path from 'node:path';

import { FlashCache } from '../../../boards/emulators/flash_cache.mjs';
import { shortcut } from '../../../boards/emulators/thumb.mjs';

const { RP2040 } = createRequire(path.join(process.cwd(), 'index.js'))('rp2040js');
const RAM = 0x20000000;
const BLX_LR = 0x47f0; // rp2040js overwrites LR before it reads it
const USED = 2048;
const [ours, theirs] = [new RP2040(), new RP2040()];
const run = shortcut(ours, new FlashCache(ours));

let seed = 1;
const random = () => (seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0);
const kinds = [random, () => RAM + (random() >>> 24) * 4, () => random() >>> 27, () => 2 ** 31];
const noise = Uint8Array.from({ length: USED }, () => random() >>> 24);
const state = ({ core, sram }, cycles) =>
  [cycles, core.N, core.Z, core.C, core.V, core.registers, sram.subarray(0, USED).reduce(digest)].join();
const digest = (sum, byte) => (sum * 31 + byte) | 0;

const differing = [];
let compared = 0;
for (let trial = 0; trial < 4 << 16; trial++) {
  const registers = Array.from({ length: 16 }, () => kinds[random() >>> 30]());
  const [flags, second] = [random() >>> 28, random() >>> 16];
  for (const { core, sram, sramView } of [ours, theirs]) {
    sram.set(noise);
    sramView.setUint32(512, (second << 16) | (trial & 0xffff), true);
    core.registers.set(registers);
    [core.SP, core.PC] = [RAM + 1024, RAM + 512];
    [core.N, core.Z, core.C, core.V] = [1, 2, 4, 8].map((bit) => Boolean(flags & bit));
  }
  const cycles = run(1);
  if (!cycles || (trial & 0xffff) === BLX_LR) continue;
  compared++;
  if (state(ours, cycles) !== state(theirs, theirs.core.executeInstruction())) {
    differing.push((trial & 0xffff).toString(16));
  }
}
console.log(JSON.stringify({ compared, differing: differing.slice(0, 20) }));
