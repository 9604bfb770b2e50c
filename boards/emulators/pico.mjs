// A Raspberry Pi Pico in rp2040js, with its USB serial port on a loopback socket.
// Prints the socket's number, then runs until standard input closes.
// With --pins it opens no socket, and runs only as far as it is told: see pins.mjs.
// Written against rp2040js 1.4.3; the work-arounds use its internals, so pin that version.
import fs from 'node:fs';
import { createRequire } from 'node:module';
import net from 'node:net';
import path from 'node:path';
import { parseArgs } from 'node:util';

import { FlashCache } from './flash_cache.mjs';
import { Host, Pins } from './pins.mjs';
import { shortcut } from './thumb.mjs';

const USAGE =
  'usage: node pico.mjs --image X.uf2 --bootrom FILE --flash STATEFILE [--heap BYTES] [--pins]';
const FLASH_BASE = 0x10000000;
const FLASH_SIZE = 2 * 1024 * 1024;
const RAM_BASE = 0x20000000;
const HEAP_END = 0x20040000;
const WATCHDOG_BASE = 0x40058000;
const SIO_FIFO_ST = 0x50;
const SIO_FIFO_RD = 0x58;
const USB_SOF_RD = 0x48;
const USB_INTR_DEV_SOF = 1 << 17;
const USB_FRAME_NANOS = 1e6;
const SLICE_NANOS = 1e6; // emulated time between two looks at the socket

function fail(message) {
  process.stderr.write(`${message}\n`);
  process.exit(1);
}

/** Returns the blocks of a UF2 file as { offset, data }, offsets counted from the start of flash. */
function readUf2(file) {
  const uf2 = fs.readFileSync(file);
  if (uf2.length === 0 || uf2.length % 512) throw new Error(`${file} is not a UF2 file`);
  const blocks = [];
  for (let start = 0; start < uf2.length; start += 512) {
    const block = uf2.subarray(start, start + 512);
    if (block.toString('latin1', 0, 4) !== 'UF2\n') throw new Error(`${file} is not a UF2 file`);
    const offset = block.readUInt32LE(12) - FLASH_BASE;
    const data = block.subarray(32, 32 + block.readUInt32LE(16));
    const hasFamily = block.readUInt32LE(8) & 0x2000;
    const otherChip = hasFamily && block.readUInt32LE(28) !== 0xe48bff56;
    if (otherChip || offset < 0 || offset + data.length > FLASH_SIZE) {
      throw new Error(`${file} is not a flash image for an RP2040 with 2 MiB`);
    }
    blocks.push({ offset, data });
  }
  return blocks;
}

/**
 * Makes MicroPython's heap end early, as on a board that uses more RAM for other things.
 * The image has the heap's start and end side by side in one place, among main()'s constants.
 */
function shortenHeap(flash, bytes) {
  const words = new Uint32Array(flash.buffer, 0, FLASH_SIZE / 8); // the file system comes later
  const isStart = (word) => word > RAM_BASE && word < RAM_BASE + 0x20000;
  const at = words.findIndex((word, i) => word === HEAP_END && isStart(words[i - 1]));
  if (at < 0) fail('the size of the heap cannot be set in this image');
  if (words[at - 1] + bytes > HEAP_END) fail('this image has less heap than was asked for');
  words[at] = words[at - 1] + bytes;
}

/** The flash chip. It outlives resets, and through its state file the process too. */
class Flash {
  bytes = Buffer.alloc(FLASH_SIZE, 0xff);

  constructor(imageBlocks, stateFile) {
    this.fd = fs.openSync(stateFile, fs.constants.O_RDWR | fs.constants.O_CREAT);
    const saved = fs.readFileSync(this.fd);
    if (saved.length !== 0 && saved.length !== FLASH_SIZE) {
      throw new Error(`${stateFile} is not a 2 MiB flash state file`);
    }
    saved.copy(this.bytes);
    // As on a real board, loading an image replaces the firmware and keeps the file system.
    for (const { offset, data } of imageBlocks) data.copy(this.bytes, offset);
    this.write(0, this.bytes);
  }

  /** Writes through at once, so killing the process is like pulling the plug. */
  write(offset, data) {
    this.bytes.set(data, offset);
    fs.writeSync(this.fd, data, 0, data.length, offset);
  }
}

/** Looks a function up by its two-letter code in the ROM's table (RP2040 datasheet, 2.8.3). */
function findRomFunction(rom, code) {
  for (let entry = rom.readUInt16LE(0x14); rom.readUInt16LE(entry); entry += 4) {
    if (rom.toString('latin1', entry, entry + 2) === code) return rom.readUInt16LE(entry + 2) & ~1;
  }
  throw new Error(`the boot ROM has no function ${code}`);
}

/**
 * Work-around 1: rp2040js has no flash chip behind its SPI controller, so the ROM's erase and
 * program routines cannot change anything and littlefs cannot write. Each routine is replaced
 * by "breakpoint; return", and its work is done here when the breakpoint is hit.
 */
function replaceFlashRoutines(mcu, rom, flash) {
  const store = (offset, data) => {
    if (offset + data.length > FLASH_SIZE) fail('the firmware wrote past the end of flash');
    mcu.flash.set(data, offset);
    flash.write(offset, data);
  };
  const erase = (offset, count) => store(offset, Buffer.alloc(count, 0xff));
  const program = (offset, source, count) => {
    // Programming can only clear bits.
    const programmed = (_, i) => mcu.flash[offset + i] & mcu.readUint8(source + i);
    store(offset, Uint8Array.from({ length: count }, programmed));
  };
  const routines = new Map([
    [findRomFunction(rom, 'RE'), erase],
    [findRomFunction(rom, 'RP'), program],
  ]);
  for (const address of routines.keys()) {
    mcu.writeUint16(address, 0xbe00); // bkpt #0
    mcu.writeUint16(address + 2, 0x4770); // bx lr
  }
  mcu.onBreak = () => {
    const address = mcu.core.PC - 2;
    const routine = routines.get(address);
    if (!routine) fail(`the firmware stopped at a breakpoint or panic, pc=0x${address.toString(16)}`);
    routine(...mcu.core.registers.subarray(0, 3));
  };
}

/**
 * Work-around 3: rp2040js raises the UART's transmit interrupt again as soon as it is cleared, so
 * after machine.UART() the core never leaves the handler. The emulated transmit FIFO never fills,
 * so the driver does not need that interrupt: this is the same check without raising it.
 */
function silenceUartTxInterrupt(mcu) {
  for (const uart of mcu.uart) {
    uart.checkInterrupts = () =>
      mcu.setInterrupt(uart.irq, (uart.interruptStatus & uart.interruptMask) !== 0);
  }
}

/**
 * Work-around 4: rp2040js sends a USB device no start-of-frame packets. MicroPython counts them
 * before it sends what was printed during boot, so that output would wait for the next write.
 */
function sendUsbFrames(mcu) {
  const usb = mcu.usbCtrl;
  const alarm = mcu.clock.createAlarm(() => {
    usb.sofFrameNumber++;
    usb.intRaw |= USB_INTR_DEV_SOF;
    usb.checkInterrupts();
    alarm.schedule(USB_FRAME_NANOS);
  });
  alarm.schedule(USB_FRAME_NANOS);
  const read = usb.readUint32.bind(usb);
  usb.readUint32 = (offset) => {
    if (offset === USB_SOF_RD) {
      usb.intRaw &= ~USB_INTR_DEV_SOF; // reading the frame number clears the interrupt
      usb.checkInterrupts();
    }
    return read(offset);
  };
}

/**
 * Work-around 5: every soft reset also resets the second core, which rp2040js lacks. It answers
 * reads of the FIFO between the cores with all ones, which will do. This omits its warning.
 */
function silenceCoreFifoWarning({ sio }) {
  const read = sio.readUint32.bind(sio);
  sio.readUint32 = (offset) =>
    offset === SIO_FIFO_ST || offset === SIO_FIFO_RD ? 0xffffffff : read(offset);
}

/** The chip, from one reset to the next. */
class Chip {
  usbReady = false;
  resetRequested = false;

  constructor({ RP2040, USBCDC }, rom, flash, port, heap, previous) {
    const mcu = (this.mcu = new RP2040());
    // The default logger prints to stdout, which nobody reads.
    const ignore = () => {};
    mcu.logger = { debug: ignore, info: ignore, warn: ignore, error: (_, text) => fail(text) };
    mcu.loadBootrom(new Uint32Array(Uint8Array.from(rom).buffer)); // also blanks mcu.flash
    mcu.flash.set(flash.bytes);
    if (heap) shortenHeap(mcu.flash, Number(heap));
    mcu.core.PC = FLASH_BASE; // the ROM would fetch this second-stage loader over SPI
    replaceFlashRoutines(mcu, rom, flash);
    silenceUartTxInterrupt(mcu);
    sendUsbFrames(mcu);
    silenceCoreFifoWarning(mcu);
    this.cache = new FlashCache(mcu);
    this.shortcut = shortcut(mcu, this.cache);

    // Work-around 2: rp2040js only reports that the watchdog fired (machine.reset() uses it too),
    // and its own reset() wipes the flash but leaves most peripherals as they were. So a reset
    // builds a new Chip, which inherits the watchdog registers that survive on real hardware.
    this.watchdog = mcu.findPeripheral(WATCHDOG_BASE);
    this.watchdog.onWatchdogTrigger = () => {
      this.watchdog.alarm.enable = false; // or a timeout fires again at the same instant, for ever
      this.resetRequested = true;
    };
    if (previous) {
      this.watchdog.reason = previous.watchdog.reason;
      this.watchdog.scratchData.set(previous.watchdog.scratchData);
    }

    this.cdc = new USBCDC(mcu.usbCtrl);
    this.cdc.onDeviceConnected = () => (this.usbReady = true);
    this.cdc.onSerialData = (data) => port.send(data);
  }

  /** Hands the USB port as much of `data` as fits (it drops any excess) and returns the rest. */
  receive(data) {
    const fifo = this.cdc.txFIFO;
    const count = this.usbReady ? Math.min(data.length, fifo.size - fifo.itemCount) : 0;
    if (count === 0) return data;
    // sendSerialByte starts a transfer, so it goes last: packets are then as full as a real host's.
    for (const byte of data.subarray(0, count - 1)) fifo.push(byte);
    this.cdc.sendSerialByte(data[count - 1]);
    return data.subarray(count);
  }

  /** Advances emulated time by `nanos`: by counted cycles, or while asleep to the next alarm. */
  run(nanos) {
    const { mcu, cache } = this;
    const { core, clock } = mcu;
    const end = clock.nanos + nanos;
    while (clock.nanos < end && !this.resetRequested) {
      const quiet = Math.min(end - clock.nanos, clock.nextAlarm ? clock.nanosToNextAlarm : Infinity);
      if (core.waiting) {
        clock.tick(quiet);
      } else {
        const cycleNanos = 1e9 / mcu.clkSys;
        const cycles = core.interruptsUpdated ? 0 : this.shortcut(Math.ceil(quiet / cycleNanos));
        clock.tick(((cycles || core.executeInstruction()) + cache.stalled) * cycleNanos);
        cache.stalled = 0;
      }
    }
  }
}

/** The host's end of the USB port. It takes one program at a time, and drops output without one. */
class Port {
  input = Buffer.alloc(0);

  constructor() {
    const server = net.createServer({ noDelay: true }, (socket) => {
      this.socket?.destroy();
      this.socket = socket;
      socket.on('data', (data) => (this.input = Buffer.concat([this.input, data])));
      socket.on('error', () => socket.destroy());
    });
    server.listen(0, '127.0.0.1', () => console.log(server.address().port));
  }

  send(data) {
    if (this.socket?.writable) this.socket.write(Buffer.from(data));
  }
}

/** In lockstep with the chips' models, which see all of its pins and its USB port. */
function runOnPins(powerUp, port) {
  const host = new Host();
  let chip, pins;
  let input = Buffer.alloc(0);
  const restart = (previous) => {
    const nowUs = pins?.nowUs ?? 0;
    chip = powerUp(previous);
    pins = new Pins(chip.mcu, host, nowUs);
    input = Buffer.alloc(0);
  };
  restart();
  for (;;) {
    const [untilUs, usb, losesPower] = host.hear();
    if (losesPower) restart();
    input = Buffer.concat([input, Buffer.from(usb)]);
    pins.expect(untilUs);
    while (pins.nowUs < untilUs) {
      input = chip.receive(input);
      chip.run(Math.min(SLICE_NANOS, (untilUs - pins.nowUs) * 1000));
      if (chip.resetRequested) restart(chip);
    }
    host.tell('ran', port.sent.splice(0));
  }
}

function main() {
  const text = { type: 'string' };
  const known = { image: text, bootrom: text, flash: text, heap: text, pins: { type: 'boolean' } };
  const { values: options } = parseArgs({ options: known });
  if (!options.image || !options.bootrom || !options.flash) throw new Error(USAGE);
  // From the current directory; a plain import would look beside this file.
  const emulator = createRequire(path.join(process.cwd(), 'index.js'))('rp2040js');
  const rom = fs.readFileSync(options.bootrom);
  const flash = new Flash(readUf2(options.image), options.flash);
  const port = options.pins ? { sent: [], send: (data) => port.sent.push(...data) } : new Port();
  const powerUp = (previous) => new Chip(emulator, rom, flash, port, options.heap, previous);
  if (options.pins) return runOnPins(powerUp, port);
  let chip = powerUp();

  // So the board never outlives the program that started it.
  process.stdin.on('end', () => process.exit(0)).resume();

  const runSlice = () => {
    port.input = chip.receive(port.input);
    chip.run(SLICE_NANOS);
    if (chip.resetRequested) chip = powerUp(chip);
    // A sleeping core costs nothing to emulate. Unpaced, its clock would race ahead of the host's
    // and timeouts and the watchdog would fire before the host could answer.
    if (chip.mcu.core.waiting) setTimeout(runSlice, SLICE_NANOS / 1e6);
    else setImmediate(runSlice);
  };
  runSlice();
}

try {
  main();
} catch (error) {
  fail(error.message);
}
