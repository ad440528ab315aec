import { createHash } from 'node:crypto';

const WORDS = `agent api broker cache channel cluster config controller event filter gateway health index ingress job
  key limit metric node operator policy probe queue route secret server source stream token trigger volume webhook`.split(
  /\s+/,
);

/** The same choices for the same seed, on any machine. */
export function randomFrom(seed) {
  let bytes = Buffer.alloc(0);
  let blocks = 0;
  function below(limit) {
    if (bytes.length === 0)
      bytes = createHash('shake256', { outputLength: 4096 }).update(`${seed} ${blocks++}`).digest();
    const value = bytes.readUInt16BE();
    bytes = bytes.subarray(2);
    return value % limit;
  }
  const word = () => WORDS[below(WORDS.length)];
  return {
    below,
    word,
    sentence: () => times(6 + below(14), word).join(' '),
    version: () => `${1 + below(9)}.${below(30)}.${below(10)}`,
  };
}

export const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
