// Reads the addresses in its second argument through the cache, and prints what each read cost.
import { FlashCache } from '../../../boards/emulators/flash_cache.mjs';

const [divider, addresses] = process.argv.slice(2).map((text) => JSON.parse(text));
const read = () => 0;
const mcu = {
  findPeripheral: () => ({ baudr: divider }),
  readUint8: read,
  readUint16: read,
  readUint32: read,
};
const cache = new FlashCache(mcu);
const costs = addresses.map((address) => {
  cache.stalled = 0;
  mcu.readUint8(address);
  return cache.stalled;
});
console.log(JSON.stringify(costs));
