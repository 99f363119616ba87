"""Reads any blockbloom file, as docs/format.md describes it and with no code of the library's."""

import struct

import xxhash

MASK = 2**64 - 1
EXACT, COUNTING, CLASSIC = 2, 3, 4


def hash_of(key: int | bytes, seed: int) -> int:
    if isinstance(key, bytes):
        return xxhash.xxh3_64_intdigest(key, seed)
    z = seed + 0x9E3779B97F4A7C15 & MASK
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 & MASK
    z = (z ^ z >> 27) * 0x94D049BB133111EB & MASK
    h = (key & MASK) ^ z ^ z >> 31
    for c in 0xD2511F52, 0xCD9E8D56, 0x9E3779B6, 0x85EBCA6A:
        h ^= (h & 0xFFFFFFFF) * c
        h = (h >> 32 | h << 32) & MASK
    return h


def bits_of(h: int, kind: int, size: int, k: int, half_block: int) -> list[int]:
    if kind == CLASSIC:
        states = [h]
        while len(states) < k:
            states.append(states[-1] * 0xD1342543DE82EF95 + 1 & MASK)
        return [state * size >> 64 for state in states]
    low, word = h & 0xFFFFFFFF, 512 // k
    g = struct.pack("<2Q", low * 0xFF51AFD7, ((low >> 16 | low << 16) & 0xFFFFFFFF) * 0xDFB21C65)
    if k == 4 or half_block:
        sector = (h >> 32) * (size * 16 // k) >> 32
        positions = struct.pack("<I", low) if k == 4 else g
        return [(sector * k + i) * 32 + 31 - positions[i] % 32 for i in range(k)]
    return [(h * size >> 64) * 512 + i * word + g[i] % word for i in range(k)]


class Reader:
    def __init__(self, data: bytes) -> None:
        fields = struct.unpack_from("<8s6IQ32sQ", data)
        magic, version, self.kind, at, entry, shapes, _, self.seed, label, keys = fields
        header_sum = xxhash.xxh3_64_intdigest(data[: at - 8])
        sound = (magic, version) == (b"\x89BLOOM\r\n", 1)
        if not sound or data[at - 8 : at] != struct.pack("<Q", header_sum):
            raise ValueError("bad header")
        self.key_type: str = label.rstrip(b"\0").decode()
        self.shapes = [struct.unpack_from("<Q2I", data, 104 + 32 * i) for i in range(shapes)]
        pages = -(-keys * entry // 1024)
        sizes = [
            64 * (-(-size // 512) if self.kind == CLASSIC else size) for size, *_ in self.shapes
        ]
        extra = {COUNTING: [4 * sizes[0]], EXACT: [pages * entry]}.get(self.kind, [])
        sums, self.sections = b"", []
        for size, piece in [(1024 * pages, 1024)] + [(size, 262144) for size in sizes + extra]:
            self.sections.append(data[at : at + size])
            for start in range(at, at + size, piece):
                part = data[start : min(start + piece, at + size)]
                sums += struct.pack("<Q", xxhash.xxh3_64_intdigest(part, header_sum + start & MASK))
            at += size
        if data[at:] != sums:
            raise ValueError("damaged")
        self.entries = {self.sections[0][i * entry : (i + 1) * entry] for i in range(keys)}

    def matches(self, key: int | bytes) -> bool:
        h = hash_of(key, self.seed)
        check = [xxhash.xxh64_intdigest(key, self.seed)] if isinstance(key, bytes) else []
        entry = b"".join(struct.pack("<Q", part) for part in [h, *check])
        return (self.kind != EXACT or entry in self.entries) and any(
            all(array[bit // 8] >> bit % 8 & 1 for bit in bits_of(h, self.kind, *shape))
            for array, shape in zip(self.sections[1:], self.shapes, strict=False)
        )
