// The container of a recording, which docs/recording.md describes: a preamble, then blocks of compressed JSON.
import { Buffer } from "node:buffer";
import { crc32, deflateRawSync } from "node:zlib";

export const FORMAT_VERSION = 1;
/** As in PNG, these bytes do not survive being copied as text, so that such a copy is noticed. */
export const SIGNATURE = Buffer.from("\x89INCARNA\r\n\x1a\n", "latin1");
export const PREAMBLE_BYTES = SIGNATURE.length + 4;
export const HEADER_BYTES = 20;
export const CHECKSUM_BYTES = 4;
/** Before compression. The code has room for the largest level, in base64. */
const MAX_BLOCK_BYTES = 128 * 2 ** 20;
const MAX_CODE_BYTES = 400 * 2 ** 20;
/** Before compression, for all the TAPE blocks of a file together, since a replay holds them in memory. */
export const MAX_TAPE_BYTES = 512 * 2 ** 20;
/** Level 1 makes half as much again, and level 6 takes four times as long to save a tenth. */
const COMPRESSION_LEVEL = 2;

export type BlockKind = "INFO" | "CODE" | "PLAN" | "MESH" | "KEYS" | "SHOW" | "MIND" | "TAPE" | "DONE";

export interface BlockHeader {
  kind: string;
  /** The last tick that it is about. */
  tick: number;
  storedBytes: number;
  jsonBytes: number;
}

export function maxBlockBytes(kind: string): number {
  return kind === "CODE" ? MAX_CODE_BYTES : MAX_BLOCK_BYTES;
}

export function encodePreamble(): Buffer {
  const preamble = Buffer.concat([SIGNATURE], PREAMBLE_BYTES);
  preamble.writeUInt32LE(FORMAT_VERSION, SIGNATURE.length);
  return preamble;
}

/** Each checksum goes on from the one before, so that a block that is missing or out of place is noticed too. */
export function encodeBlock(kind: string, tick: number, json: Uint8Array, checksumBefore: number): Buffer {
  const stored = deflateRawSync(json, { level: COMPRESSION_LEVEL });
  const block = Buffer.alloc(HEADER_BYTES + stored.length + CHECKSUM_BYTES);
  block.write(kind, "latin1");
  block.writeUInt32LE(tick, 4);
  block.writeUInt32LE(stored.length, 8);
  block.writeUInt32LE(json.length, 12);
  const checksum = crc32(block.subarray(0, HEADER_BYTES - CHECKSUM_BYTES), checksumBefore);
  block.writeUInt32LE(checksum, HEADER_BYTES - CHECKSUM_BYTES);
  block.set(stored, HEADER_BYTES);
  block.writeUInt32LE(crc32(stored, checksum), block.length - CHECKSUM_BYTES);
  return block;
}

/** Undefined if it is damaged. A header has a checksum of its own, or a wrong length would pass for a cut file. */
export function decodeHeader(bytes: Buffer, checksumBefore: number): BlockHeader | undefined {
  if (crc32(bytes.subarray(0, -CHECKSUM_BYTES), checksumBefore) !== checksumOf(bytes)) return undefined;
  const [tick, storedBytes, jsonBytes] = [4, 8, 12].map((offset) => bytes.readUInt32LE(offset));
  return { kind: bytes.toString("latin1", 0, 4), tick, storedBytes, jsonBytes };
}

/** The checksum with which a header or a block ends. */
export function checksumOf(bytes: Buffer): number {
  return bytes.readUInt32LE(bytes.length - CHECKSUM_BYTES);
}
