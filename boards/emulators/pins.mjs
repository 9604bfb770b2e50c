// Joins the emulated Pico's pins to the chips' models, which live in the program that started us.
// `PipedBoard` in boards/targets/wired.py is the other end. rp2040js moves bytes in no time, so
// their time on each wire is added here.
import fs from 'node:fs';

const SPI = 1, UART = 2, I2C = 3, PWM = 4, SIO = 5; // a pin's functions
const BAUD_TOLERANCE = 0.03;

/** Lines of JSON on standard input and output, which block: the board waits for the models. */
export class Host {
  #out = '';
  #in = '';
  #buffer = Buffer.alloc(1 << 16);

  tell(...words) {
    this.#out += `${JSON.stringify(words)}\n`;
  }

  ask(...words) {
    this.tell(...words);
    return this.hear();
  }

  hear() {
    for (let out = Buffer.from(this.#out); out.length; ) out = out.subarray(fs.writeSync(1, out));
    this.#out = '';
    let end;
    while ((end = this.#in.indexOf('\n')) < 0) {
      const count = fs.readSync(0, this.#buffer);
      if (count === 0) process.exit(0);
      this.#in += this.#buffer.toString('latin1', 0, count);
    }
    const line = this.#in.slice(0, end);
    this.#in = this.#in.slice(end + 1);
    return JSON.parse(line);
  }
}

/** A byte as the levels of its bits on the wire, from the start bit to the last stop bit. */
function levels(byte, [, parity, stop, inverted]) {
  const data = Array.from({ length: 8 }, (_, bit) => (byte >> bit) & 1);
  const check = parity === null ? [] : [data.reduce((sum, bit) => sum ^ bit, parity & 1)];
  return [0, ...data, ...check, ...Array(stop).fill(1)].map((bit) => bit !== Number(inverted));
}

/** The pins of one chip, from one reset to the next. `startUs` is the models' time at that reset. */
export class Pins {
  #feeds = new Map(); // by pin, what is on its way in

  constructor(mcu, host, startUs) {
    Object.assign(this, { mcu, host, startUs });
    host.tell('release_all', startUs);
    mcu.gpio.forEach((pin, n) =>
      pin.addListener((state) => {
        if (pin.functionSelect === SIO) host.tell('drive', `GP${n}`, state ? 1 : 0, this.nowUs);
      }),
    );
    mcu.spi.forEach((spi, n) => this.#joinSpi(spi, n));
    mcu.i2c.forEach((i2c, n) => this.#joinI2c(i2c, n));
    mcu.uart.forEach((uart, n) => this.#joinUart(uart, n));
    mcu.pwm.channels.forEach((slice, n) => this.#joinPwm(slice, n));
    for (const pio of mcu.pio) pio.run = () => {}; // it would run by the host's clock
    const convert = mcu.adc.onADCRead;
    mcu.adc.onADCRead = (channel) => {
      const counts = Math.floor((host.ask('volts', `GP${26 + channel}`) / 3.3) * 4096);
      mcu.adc.channelValues[channel] = Math.max(0, Math.min(counts, 4095));
      convert(channel);
    };
  }

  get nowUs() {
    return this.startUs + Math.round(this.mcu.clock.micros);
  }

  /** Fetches what the chips will send to the listening pins until then. */
  expect(untilUs) {
    this.mcu.uart.forEach((uart, n) => {
      const pin = this.#uartPin(n, 1);
      if (pin >= 0) this.#feed(pin, untilUs, (...byte) => uart.hear(pin, ...byte));
    });
    for (const machine of this.mcu.pio.flatMap((pio) => pio.machines)) {
      if (machine.enabled) this.#feed(machine.inBase, untilUs, (...b) => this.#play(machine, ...b));
    }
  }

  #pin(kind, belongs) {
    return this.mcu.gpio.findIndex((pin, n) => pin.functionSelect === kind && belongs(n));
  }

  #uartPin(number, signal) {
    return this.#pin(UART, (n) => n % 4 === signal && (((n + 4) >> 3) & 1) === number);
  }

  /** Gives `later(nanos, act)`, for one thing at a time. */
  #timer() {
    let pending;
    const alarm = this.mcu.clock.createAlarm(() => pending());
    return (nanos, act) => {
      pending = act;
      alarm.schedule(Math.max(nanos, 0));
    };
  }

  #joinSpi(spi, number) {
    const later = this.#timer();
    spi.onTransmit = (byte) => {
      const sck = this.#pin(SPI, (n) => n % 4 === 2 && ((n >> 3) & 1) === number);
      const hz = spi.clockFrequency;
      const mode = ((spi.control0 >> 5) & 2) | ((spi.control0 >> 7) & 1);
      const [answer] = this.host.ask('spi', `GP${sck}`, hz, mode, [byte], this.nowUs);
      later(9.5e9 / hz, () => spi.completeTransmit(answer)); // with the pause between two bytes
    };
  }

  #joinI2c(i2c, number) {
    const [IC_ENABLE, TX_EMPTY] = [0x6c, 0x10];
    const { host, mcu } = this;
    const later = this.#timer();
    const bits = (count) => (count * (i2c.sclLowPeriod + i2c.sclHighPeriod) * 1e9) / mcu.clkSys;
    let scl;
    let isHeld = false;
    i2c.onConnect = (address, reads) => {
      scl = `GP${this.#pin(I2C, (n) => n % 4 === 2 * number + 1)}`;
      const answer = host.ask('i2c_start', scl, address, Boolean(reads), this.nowUs);
      isHeld = answer < 0;
      if (isHeld) return;
      later(bits(10), () => {
        i2c.completeConnect(answer > 0);
        if (!answer) i2c.setInterrupts(TX_EMPTY); // an abort empties the FIFO
      });
    };
    i2c.onWriteByte = (byte) => {
      host.tell('i2c_write', scl, [byte], this.nowUs);
      later(bits(9), () => i2c.completeWrite(true));
    };
    i2c.onReadByte = () => {
      const [byte] = host.ask('i2c_read', scl, 1, this.nowUs);
      later(bits(9), () => i2c.completeRead(byte));
    };
    i2c.onStop = () => {
      host.tell('i2c_stop', scl, this.nowUs);
      i2c.completeStop();
    };
    const write = i2c.writeUint32.bind(i2c);
    i2c.writeUint32 = (offset, value) => {
      if (isHeld && offset === IC_ENABLE && !(value & 1)) {
        isHeld = i2c.busy = i2c.pendingRestart = false; // the transfer is given up
        i2c.state = 0;
      }
      write(offset, value);
    };
  }

  /** With FIFOs of 32 bytes, and interrupts at an eighth of that, as MicroPython sets them. */
  #joinUart(uart, number) {
    const [DATA, FLAGS] = [0, 0x18];
    const [BUSY, TX_FULL, TX_EMPTY] = [0x08, 0x20, 0x80];
    const [RX_LEVEL, TX_LEVEL, RX_TIMEOUT] = [0x10, 0x20, 0x40];
    const { clock, gpio } = this.mcu;
    const [whenDrained, whenSilent] = [this.#timer(), this.#timer()];
    const format = (pin) => {
      const line = uart.lineCtrlRegister;
      const parity = line & 2 ? (line & 4 ? 0 : 1) : null;
      return [uart.baudRate, parity, line & 8 ? 2 : 1, gpio[pin]?.inputOverride === 1];
    };
    const raise = (cause) => {
      uart.interruptStatus |= cause;
      uart.checkInterrupts();
    };
    let [sentAt, byteNanos] = [0, 1];
    uart.onByte = (byte) => {
      const pin = this.#uartPin(number, 0);
      const sent = format(pin);
      this.host.tell('send', `GP${pin}`, sent, [byte], this.nowUs);
      byteNanos = ((9 + sent[2] + (sent[1] !== null)) * 1e9) / sent[0];
      sentAt = Math.max(sentAt, clock.nanos) + byteNanos;
      const untilLow = sentAt - clock.nanos - 4 * byteNanos;
      if (untilLow > 0) whenDrained(untilLow, () => raise(TX_LEVEL));
    };
    uart.hear = (pin, byte, [baud, parity, , inverted]) => {
      const own = format(pin);
      const agrees = Math.abs(own[0] / baud - 1) <= BAUD_TOLERANCE;
      const isClear = agrees && own[1] === parity && own[3] === inverted;
      uart.rxFIFO.push(isClear ? byte : (byte * 73 + 41) & 0xff);
      if (uart.rxFIFO.itemCount >= 4) raise(RX_LEVEL);
      whenSilent(32e9 / own[0], () => uart.rxFIFO.empty || raise(RX_TIMEOUT));
    };
    const read = uart.readUint32.bind(uart);
    uart.readUint32 = (offset) => {
      if (offset === DATA && uart.rxFIFO.itemCount <= 1) uart.interruptStatus &= ~RX_TIMEOUT;
      if (offset !== FLAGS) return read(offset);
      const waiting = (sentAt - clock.nanos) / byteNanos;
      const sending = (waiting > 0 ? BUSY : 0) | (waiting > 32 ? TX_FULL : 0);
      return (read(offset) & ~TX_EMPTY) | sending | (waiting > 1 ? 0 : TX_EMPTY);
    };
  }

  #joinPwm(slice, number) {
    const told = new Map();
    const write = slice.writeRegister.bind(slice);
    slice.writeRegister = (offset, value) => {
      write(offset, value);
      const countUs = (slice.timer.prescaler * 1e6) / this.mcu.clkSys;
      for (const n of [0, 1, 16, 17].map((first) => first + 2 * number)) {
        const counts = slice.csr & 1 ? (slice.cc >>> (16 * (n & 1))) & 0xffff : 0;
        const pulse = [(slice.top + 1) * countUs, counts * countUs];
        if (this.mcu.gpio[n]?.functionSelect === PWM && told.get(n) !== String(pulse)) {
          told.set(n, String(pulse));
          this.host.tell('pulse', `GP${n}`, ...pulse, this.nowUs);
        }
      }
    };
  }

  /** Calls `take(byte, format, nanos)` as each byte ends, with the time at which it began. */
  #feed(pin, untilUs, take) {
    const { clock } = this.mcu;
    if (!this.#feeds.has(pin)) this.#feeds.set(pin, { bytes: [], later: this.#timer() });
    const { bytes, later } = this.#feeds.get(pin);
    const wasIdle = bytes.length === 0;
    for (const [startUs, format, data] of this.host.ask('bursts', `GP${pin}`, untilUs)) {
      const nanos = (levels(0, format).length * 1e9) / format[0];
      data.forEach((byte, index) => {
        const start = (startUs - this.startUs) * 1000 + index * nanos;
        const wasMissed = start < clock.nanos - 1e6; // nothing listened then
        if (!wasMissed) bytes.push({ byte, format, start, end: start + nanos });
      });
    }
    const next = () => {
      if (bytes.length === 0) return;
      later(bytes[0].end - clock.nanos, () => {
        const { byte, format, start } = bytes.shift();
        take(byte, format, start);
        next();
      });
    };
    if (wasIdle) next();
  }

  /** Runs a PIO state machine through one byte's levels, at its own clock's rate. */
  #play(machine, byte, format, start) {
    const pin = this.mcu.gpio[machine.inBase];
    const bits = levels(byte, format);
    const bitNanos = 1e9 / format[0];
    const cycleNanos = ((machine.clockDivInt + machine.clockDivFrac / 256) * 1e9) / this.mcu.clkSys;
    let at = Math.max((machine.nanos ?? 0) - start, 0);
    for (let bit; (bit = Math.floor(at / bitNanos + 1e-6)) < bits.length; ) {
      const before = machine.cycles;
      if (pin.rawInputValue !== bits[bit]) pin.setInputValue(bits[bit]);
      machine.step();
      const cycles = Math.max(machine.cycles - before, 1);
      at = machine.waiting ? (bit + 1) * bitNanos : at + cycles * cycleNanos;
    }
    machine.nanos = start + at;
  }
}
