// The RP2040's cache of its flash, which rp2040js lacks: 16 KB, two ways, 8 bytes a line.
// MicroPython's interpreter runs through it.

const SETS = 1024;
const SSI_BASE = 0x18000000;
// A line's read in quad mode takes 8 clocks of address and mode, 4 of waiting and 16 of data.
const FLASH_CLOCKS_A_MISS = 28;

export class FlashCache {
  /** Cycles lost to misses. Whoever advances the clock takes them from here. */
  stalled = 0;
  /** Each set's two lines, the more recently used first. */
  #lines = new Int32Array(2 * SETS);

  constructor(mcu) {
    // Its divider makes the flash's clock: MicroPython sets 2 at 125 MHz, and 4 at 200 MHz.
    this.ssi = mcu.findPeripheral(SSI_BASE);
    for (const name of ['readUint8', 'readUint16', 'readUint32']) {
      const read = mcu[name].bind(mcu);
      mcu[name] = (address) => {
        if (address >>> 24 === 0x10) this.read(address);
        return read(address);
      };
    }
  }

  read(address) {
    const lines = this.#lines;
    const line = address >> 3;
    const set = (line & (SETS - 1)) << 1;
    const recent = lines[set];
    if (recent === line) return;
    if (lines[set + 1] !== line) this.stalled += FLASH_CLOCKS_A_MISS * this.ssi.baudr;
    lines[set + 1] = recent;
    lines[set] = line;
  }
}
