/* The hash functions, in the order of _hashes.py. Snapshots depend on every bit that they give. */

#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef uint32_t (*HashFunction)(const uint8_t *key, size_t size);

#define EACH_BYTE for (size_t i = 0; i < size; i++)

static inline uint64_t ferry_step(uint64_t state, uint64_t word) {
    state = (state ^ word) * UINT64_C(0x9E3779B97F4A7C15);
    return state ^ (state >> 32);
}

/* Our own: one multiplication for every eight bytes, and one to finish. */
static inline uint32_t ferry_hash(const uint8_t *key, size_t size) {
    uint64_t state = ferry_step(0, size), word;
    for (; size >= 8; key += 8, size -= 8) {
        memcpy(&word, key, 8);
        state = ferry_step(state, word);
    }
    if (size) {
        word = 0;
        EACH_BYTE word |= (uint64_t)key[i] << (8 * i);
        state = ferry_step(state, word);
    }
    return (uint32_t)ferry_step(state, 0);
}

static uint32_t pjw_hash(const uint8_t *key, size_t size) {
    uint32_t hash = 0;
    EACH_BYTE {
        hash = (hash << 4) + key[i];
        hash = (hash ^ (hash >> 28 << 4)) & 0x0FFFFFFFu;
    }
    return hash;
}

static inline uint32_t two_bytes(const uint8_t *at) { return at[0] | (uint32_t)at[1] << 8; }

/* SuperFastHash is defined on signed characters. */
static inline uint32_t signed_byte(uint8_t byte) { return byte < 128 ? byte : byte | 0xFFFFFF00u; }

static uint32_t super_fast_hash(const uint8_t *key, size_t size) {
    uint32_t hash = (uint32_t)size;
    for (; size >= 4; key += 4, size -= 4) {
        hash += two_bytes(key);
        hash ^= (hash << 16) ^ (two_bytes(key + 2) << 11);
        hash += hash >> 11;
    }
    if (size == 3) {
        hash += two_bytes(key);
        hash ^= (hash << 16) ^ (signed_byte(key[2]) << 18);
        hash += hash >> 11;
    } else if (size == 2) {
        hash += two_bytes(key);
        hash ^= hash << 11;
        hash += hash >> 17;
    } else if (size == 1) {
        hash += signed_byte(key[0]);
        hash ^= hash << 10;
        hash += hash >> 1;
    }
    hash ^= hash << 3;
    hash += hash >> 5;
    hash ^= hash << 4;
    hash += hash >> 17;
    hash ^= hash << 25;
    return hash + (hash >> 6);
}

static uint32_t elf_hash(const uint8_t *key, size_t size) {
    uint32_t hash = 0;
    EACH_BYTE {
        hash = (hash << 4) + key[i];
        uint32_t top = hash & 0xF0000000u;
        hash ^= top ^ (top >> 24);
    }
    return hash;
}

static uint32_t djb_hash(const uint8_t *key, size_t size) {
    uint32_t hash = 5381;
    EACH_BYTE hash = hash * 33 + key[i];
    return hash;
}

static uint32_t rs_hash(const uint8_t *key, size_t size) {
    uint32_t hash = 0, factor = 63689;
    EACH_BYTE {
        hash = hash * factor + key[i];
        factor *= 378551;
    }
    return hash;
}

static uint32_t bkdr_hash(const uint8_t *key, size_t size) {
    uint32_t hash = 0;
    EACH_BYTE hash = hash * 131 + key[i];
    return hash;
}

static uint32_t crc_table[256];

static void fill_crc_table(void) {
    for (uint32_t byte = 0; byte < 256; byte++) {
        uint32_t remainder = byte;
        for (int bit = 0; bit < 8; bit++) remainder = (remainder >> 1) ^ (remainder & 1 ? 0xEDB88320u : 0);
        crc_table[byte] = remainder;
    }
}

static uint32_t crc32_hash(const uint8_t *key, size_t size) {
    uint32_t hash = 0xFFFFFFFFu;
    EACH_BYTE hash = (hash >> 8) ^ crc_table[(hash ^ key[i]) & 255];
    return ~hash;
}

static uint32_t ap_hash(const uint8_t *key, size_t size) {
    uint32_t hash = 0xAAAAAAAAu;
    EACH_BYTE hash ^= i & 1 ? ~((hash << 11) + (key[i] ^ (hash >> 5))) : (hash << 7) ^ (key[i] * (hash >> 3));
    return hash;
}

static uint32_t js_hash(const uint8_t *key, size_t size) {
    uint32_t hash = 1315423911;
    EACH_BYTE hash ^= (hash << 5) + key[i] + (hash >> 2);
    return hash;
}

static uint32_t fnv_hash(const uint8_t *key, size_t size) {
    uint32_t hash = 0x811C9DC5u;
    EACH_BYTE hash = (hash * 0x01000193u) ^ key[i];
    return hash;
}

static uint32_t dek_hash(const uint8_t *key, size_t size) {
    uint32_t hash = (uint32_t)size;
    EACH_BYTE hash = (hash << 5) ^ (hash >> 27) ^ key[i];
    return hash;
}

static uint32_t sdbm_hash(const uint8_t *key, size_t size) {
    uint32_t hash = 0;
    EACH_BYTE hash = hash * 65599 + key[i];
    return hash;
}

static const HashFunction HASHES[] = {
    ferry_hash, pjw_hash, super_fast_hash, elf_hash, djb_hash, rs_hash,   bkdr_hash,
    crc32_hash, ap_hash,  js_hash,         fnv_hash, dek_hash, sdbm_hash,
};

#define HASH_COUNT ((int)(sizeof HASHES / sizeof *HASHES))
