// The commonest Thumb instructions, on plain memory. With them the board runs twice as fast.
// Anything else is left to rp2040js. Cycles are counted exactly as it counts them.

const SP = 13;
const LR = 14;
const PC = 15;
const FLASH = 1; // an address's top four bits, of which 0 is the boot ROM
const RAM = 2;

/** Returns `run(most)`, which stops at `most` cycles or before an instruction that it leaves. */
export function shortcut(mcu, cache) {
  const { core } = mcu;
  const r = new Int32Array(core.registers.buffer);
  const memory = [mcu.bootrom, mcu.flash, mcu.sram].map((array) => new DataView(array.buffer));
  const ram = memory[RAM];
  const ends = Int32Array.from({ length: 16 }, (_, region) => memory[region]?.byteLength ?? 0);
  const plain = (address, size) =>
    (address & (size - 1)) === 0 && (address & 0xfffffff) < ends[address >>> 28];
  const inRam = (address, size) => address >>> 28 === RAM && plain(address, size);

  let result = 0; // N and Z follow from it
  let carry = 0;
  let overflow = 0;

  function add(a, b, carryIn) {
    result = (a + b + carryIn) | 0;
    carry = ((a & b) | ((a | b) & ~result)) >>> 31;
    overflow = ((a ^ result) & (b ^ result)) >>> 31;
    return result;
  }

  function holds(condition) {
    const negative = result >>> 31;
    let truth;
    switch (condition >> 1) {
      case 0: truth = result === 0; break;
      case 1: truth = carry === 1; break;
      case 2: truth = negative === 1; break;
      case 3: truth = overflow === 1; break;
      case 4: truth = carry === 1 && result !== 0; break;
      case 5: truth = negative === overflow; break;
      default: truth = negative === overflow && result !== 0;
    }
    return truth !== ((condition & 1) === 1);
  }

  function load(register, address, size) {
    if (!plain(address, size)) return 0;
    if (address >>> 28 === FLASH) cache.read(address);
    const view = memory[address >>> 28];
    const at = address & 0xfffffff;
    if (size === 4) r[register] = view.getInt32(at, true);
    else r[register] = size === 1 ? view.getUint8(at) : view.getUint16(at, true);
    return 2;
  }

  function store(register, address, size) {
    if (!inRam(address, size)) return 0;
    const at = address & 0xfffffff;
    if (size === 4) ram.setInt32(at, r[register], true);
    else if (size === 1) ram.setUint8(at, r[register]);
    else ram.setUint16(at, r[register], true);
    return 2;
  }

  function arithmetic(op, d, m) {
    const count = m & 0xff;
    switch ((op >> 6) & 15) {
      case 0: r[d] = result = r[d] & m; break;
      case 1: r[d] = result = r[d] ^ m; break;
      case 2:
        if (count > 31) return 0;
        if (count) carry = (r[d] >>> (32 - count)) & 1;
        r[d] = result = r[d] << count;
        break;
      case 3:
      case 4:
        if (count > 31) return 0;
        if (count) carry = (r[d] >>> (count - 1)) & 1;
        r[d] = result = op & 0x100 ? r[d] >> count : (r[d] >>> count) | 0;
        break;
      case 5: r[d] = add(r[d], m, carry); break;
      case 6: r[d] = add(r[d], ~m, carry); break;
      case 8: result = r[d] & m; break;
      case 9: r[d] = add(0, ~m, 1); break;
      case 10: add(r[d], ~m, 1); break;
      case 12: r[d] = result = r[d] | m; break;
      case 13: r[d] = result = Math.imul(r[d], m); break;
      case 14: r[d] = result = r[d] & ~m; break;
      case 15: r[d] = result = ~m; break;
      default: return 0;
    }
    return 1;
  }

  function highRegisters(op) {
    const d = ((op >> 4) & 8) | (op & 7);
    const source = (op >> 3) & 15;
    const m = r[source];
    const kind = (op >> 8) & 3;
    if (source === PC || (kind === 3 && op & 7)) return 0;
    if (kind === 3 || (kind === 2 && d === PC)) {
      if (m >>> 28 === 15) return 0; // a return from an interrupt
      if (kind === 3 && op & 0x80) r[LR] = r[PC] | 1;
      r[PC] = m & ~1;
      return 2;
    }
    if (d === SP || d === PC) return 0;
    if (kind === 1) add(r[d], ~m, 1);
    else r[d] = kind === 0 ? r[d] + m : m;
    return 1;
  }

  function push(op) {
    let cycles = 1;
    if (!inRam(r[SP] - 36, 4) || !inRam(r[SP] - 4, 4)) return 0;
    if (op & 0x100) store(LR, (r[SP] -= 4), 4);
    for (let i = 7; i >= 0; i--) if (op & (1 << i)) cycles += store(i, (r[SP] -= 4), 4) - 1;
    return cycles;
  }

  function pop(op) {
    let cycles = 1;
    if (core.IPSR || !inRam(r[SP], 4) || !inRam(r[SP] + 32, 4)) return 0;
    for (let i = 0; i < 8; i++) if (op & (1 << i)) cycles += load(i, (r[SP] += 4) - 4, 4) - 1;
    if (op & 0x100) cycles += load(PC, (r[SP] += 4) - 4, 4);
    r[PC] &= ~1;
    return cycles;
  }

  function call(op, second) {
    if (second >> 14 !== 3 || !(second & 0x1000)) return 0;
    const sign = (op >> 10) & 1;
    const top = ((~((second >> 13) ^ sign) & 1) << 23) | ((~((second >> 11) ^ sign) & 1) << 22);
    r[LR] = (r[PC] + 2) | 1;
    r[PC] += 2 + ((-sign << 24) | top | ((op & 0x3ff) << 12) | ((second & 0x7ff) << 1));
    return 3;
  }

  /** With PC past the instruction. Returns its cycles, or 0 having changed nothing. */
  function execute(op, code) {
    const d = op & 7;
    const n = r[(op >> 3) & 7];
    const imm5 = (op >> 6) & 31;
    const upper = (op >> 8) & 7;
    const imm8 = op & 0xff;
    switch (op >> 11) {
      case 0:
        if (imm5) carry = (n >>> (32 - imm5)) & 1;
        r[d] = result = n << imm5;
        return 1;
      case 1:
      case 2:
        if (!imm5) return 0;
        carry = (n >>> (imm5 - 1)) & 1;
        r[d] = result = op & 0x1000 ? n >> imm5 : n >>> imm5;
        return 1;
      case 3: {
        const m = op & 0x400 ? imm5 & 7 : r[imm5 & 7];
        r[d] = op & 0x200 ? add(n, ~m, 1) : add(n, m, 0);
        return 1;
      }
      case 4: r[upper] = result = imm8; return 1;
      case 5: add(r[upper], ~imm8, 1); return 1;
      case 6: r[upper] = add(r[upper], imm8, 0); return 1;
      case 7: r[upper] = add(r[upper], ~imm8, 1); return 1;
      case 8: return op & 0x400 ? highRegisters(op) : arithmetic(op, d, n);
      case 9: return load(upper, ((r[PC] + 2) & ~3) + imm8 * 4, 4);
      case 10:
      case 11: {
        const size = 4 >> (imm5 >> 3); // 0 for the loads that extend a sign
        return size && (op & 0x800 ? load : store)(d, (n + r[imm5 & 7]) | 0, size);
      }
      case 12: return store(d, (n + imm5 * 4) | 0, 4);
      case 13: return load(d, (n + imm5 * 4) | 0, 4);
      case 14: return store(d, (n + imm5) | 0, 1);
      case 15: return load(d, (n + imm5) | 0, 1);
      case 16: return store(d, (n + imm5 * 2) | 0, 2);
      case 17: return load(d, (n + imm5 * 2) | 0, 2);
      case 18: return store(upper, r[SP] + imm8 * 4, 4);
      case 19: return load(upper, r[SP] + imm8 * 4, 4);
      case 21: r[upper] = r[SP] + imm8 * 4; return 1;
      case 22:
        if (upper >> 1 === 2) return push(op);
        if (upper === 0) r[SP] += (op & 0x80 ? -4 : 4) * (op & 0x7f);
        else if (upper === 2 && op & 0x80) r[d] = n & (op & 0x40 ? 0xff : 0xffff);
        else return 0;
        return 1;
      case 23: return upper >> 1 === 2 ? pop(op) : 0;
      case 26:
      case 27:
        if (((op >> 8) & 15) > 13) return 0;
        if (!holds((op >> 8) & 15)) return 1;
        r[PC] += 2 + ((op << 24) >> 23);
        return 2;
      case 28: r[PC] += 2 + ((op << 21) >> 20); return 2;
      case 30: return call(op, code.getUint16(r[PC] & 0xfffffff, true));
      default: return 0;
    }
  }

  return function run(most) {
    if (core.N && core.Z) return 0; // no result gives both
    result = core.Z ? 0 : core.N ? -1 : 1;
    carry = core.C ? 1 : 0;
    overflow = core.V ? 1 : 0;
    let cycles = 0;
    while (cycles + cache.stalled < most && plain(r[PC], 2)) {
      const at = r[PC];
      if (at >>> 28 === FLASH) cache.read(at);
      const code = memory[at >>> 28];
      r[PC] = at + 2;
      const taken = execute(code.getUint16(at & 0xfffffff, true), code);
      if (!taken) {
        r[PC] = at;
        break;
      }
      cycles += taken;
    }
    core.N = result < 0;
    core.Z = result === 0;
    core.C = carry === 1;
    core.V = overflow === 1;
    return cycles;
  };
}
