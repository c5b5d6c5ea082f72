/* The structure itself, free of Python. _pure.py keeps the same bytes, so either opens the other's snapshots.
 *
 * `slots` holds the root, then the 256-way nodes. The root takes the low bits of a key's hash, and each node takes
 * the next eight. A slot is empty (0), a node (its first slot * 2 + 1) or a chain (its first entry's offset / 2).
 * A chain that grows too long becomes a node. `entries` holds the entries in the order in which they came.
 *
 * `marks` has a byte for each root slot, in which each key there sets one bit. It is small enough to stay in the cache,
 * and turns most absent keys away. It is not saved, and only this core has it.
 *
 * Slots and entries may come from a file, so every link is checked as it is followed, and no walk goes in a circle.
 */

#include <stdbool.h>

#include "array.h"
#include "hashes.h"

#if defined(__GNUC__) || defined(__clang__)
#define PREFETCH(address) __builtin_prefetch(address)
#elif defined(_M_X64)
#include <xmmintrin.h>
#define PREFETCH(address) _mm_prefetch((const char *)(address), _MM_HINT_T0)
#else
#define PREFETCH(address) ((void)(address))
#endif

enum { NODE_SLOTS = 256, LONGEST_CHAIN = 8, MIN_ROOT_BITS = 8, MAX_ROOT_BITS = 26, FIRST_ENTRY = 4 };
enum { IS_DEAD = 1, IS_TEXT = 2, SIZE_SHIFT = 2 };

#define MAX_KEY_BYTES ((size_t)1 << 28)

/* The paper's record. The key's bytes follow, padded to a multiple of four. */
typedef struct {
    uint32_t next; /* always an earlier entry */
    uint32_t form; /* the key's size, IS_TEXT and IS_DEAD */
    uint32_t frequency;
    uint8_t value[8];
} Entry;

typedef struct {
    Array slots, entries, marks;
    size_t count, dead_bytes;
    size_t first_live; /* no live entry lies before this offset */
    uint64_t changes;  /* lets an iterator notice that keys came or went */
    int hash_number, root_bits;
    bool root_grows;
} Trie;

typedef struct {
    const uint8_t *bytes;
    uint32_t form, hash;
} Key;

static inline size_t entry_size(uint32_t form) { return sizeof(Entry) + (((form >> SIZE_SHIFT) + 3) & ~(size_t)3); }

static inline uint8_t *entry_key(Entry *entry) { return (uint8_t *)(entry + 1); }

static inline uint32_t hash_of(const Trie *trie, const uint8_t *key, size_t size) {
    return trie->hash_number ? HASHES[trie->hash_number](key, size) : ferry_hash(key, size);
}

static inline Entry *entry_at(const Trie *trie, uint64_t offset) {
    if (!offset || offset % 4 || offset + sizeof(Entry) > trie->entries.used) return NULL;
    Entry *entry = (Entry *)(trie->entries.bytes + offset);
    return offset + entry_size(entry->form) <= trie->entries.used ? entry : NULL;
}

static inline Entry *linked(const Trie *trie, uint32_t link) { return entry_at(trie, (uint64_t)link * 2); }

static inline Entry *following(const Trie *trie, const Entry *entry) {
    Entry *next = linked(trie, entry->next);
    return next && next < entry ? next : NULL;
}

static inline uint32_t link_to(const Trie *trie, const Entry *entry) {
    return (uint32_t)(((const uint8_t *)entry - trie->entries.bytes) / 2);
}

static inline uint32_t root_index(const Trie *trie, uint32_t hash) {
    return hash & ((UINT32_C(1) << trie->root_bits) - 1);
}

static inline uint32_t *root_slot(const Trie *trie, uint32_t hash) {
    return (uint32_t *)trie->slots.bytes + root_index(trie, hash);
}

static inline uint8_t mark_of(uint32_t hash) { return (uint8_t)(1 << (hash >> 29)); }

static inline void mark(Trie *trie, uint32_t hash) { trie->marks.bytes[root_index(trie, hash)] |= mark_of(hash); }

static inline bool is_marked(const Trie *trie, uint32_t hash) {
    return trie->marks.bytes[root_index(trie, hash)] & mark_of(hash);
}

/* The slot that heads the chain for `hash`, and how many bits of the hash it took to get there. */
static inline uint32_t *chain_slot(const Trie *trie, uint32_t hash, int *bits_used) {
    uint32_t *slot = root_slot(trie, hash);
    int bits = trie->root_bits;
    for (; *slot & 1 && bits < 32 && (*slot >> 1) + NODE_SLOTS <= trie->slots.used / 4; bits += 8)
        slot = (uint32_t *)trie->slots.bytes + (*slot >> 1) + ((hash >> bits) & 255);
    *bits_used = bits;
    return slot;
}

static inline bool holds(Entry *entry, const Key *key) {
    if (entry->form != key->form) return false;
    /* Inline, because most keys are short and a call to memcmp would cost more than the comparison. */
    const uint8_t *ours = entry_key(entry), *theirs = key->bytes;
    size_t size = key->form >> SIZE_SHIFT;
    for (; size >= 8; ours += 8, theirs += 8, size -= 8)
        if (memcmp(ours, theirs, 8)) return false;
    EACH_BYTE if (ours[i] != theirs[i]) return false;
    return true;
}

static inline Entry *trie_find(const Trie *trie, const Key *key) {
    int bits;
    PREFETCH(root_slot(trie, key->hash));
    if (!is_marked(trie, key->hash)) return NULL;
    Entry *entry = linked(trie, *chain_slot(trie, key->hash, &bits));
    while (entry && !holds(entry, key)) entry = following(trie, entry);
    return entry;
}

static uint32_t entry_hash(const Trie *trie, Entry *entry) {
    return hash_of(trie, entry_key(entry), entry->form >> SIZE_SHIFT);
}

/* Put the newest entry at the head of its chain. Without memory for a node, the chain just stays long. */
static void attach(Trie *trie, Entry *entry, uint32_t hash) {
    int bits, length = 0;
    uint32_t *slot = chain_slot(trie, hash, &bits);
    mark(trie, hash);
    entry->next = *slot;
    *slot = link_to(trie, entry);
    if (bits >= 32) return;

    Entry *chain[LONGEST_CHAIN + 1];
    for (; entry && length <= LONGEST_CHAIN; entry = following(trie, entry)) chain[length++] = entry;
    if (length <= LONGEST_CHAIN) return;

    size_t parent = (size_t)(slot - (uint32_t *)trie->slots.bytes), node = trie->slots.used / 4;
    if (entry || !append_zeros(&trie->slots, NODE_SLOTS * 4)) return;
    ((uint32_t *)trie->slots.bytes)[parent] = (uint32_t)node * 2 + 1;
    /* In a forged snapshot entries can overlap, so that moving one changes the size of the next. */
    while (length--)
        if (linked(trie, link_to(trie, chain[length]))) attach(trie, chain[length], entry_hash(trie, chain[length]));
}

/* Lay out a new root, and close the gaps that dead entries left. Without memory, nothing changes. */
static bool trie_rebuild(Trie *trie, int root_bits) {
    Array slots = {0}, marks = {0};
    bool made = append_zeros(&slots, (size_t)4 << root_bits) && append_zeros(&marks, (size_t)1 << root_bits);
    release(made ? &trie->slots : &slots);
    release(made ? &trie->marks : &marks);
    if (!made) return false;
    trie->slots = slots;
    trie->marks = marks;
    trie->root_bits = root_bits;
    trie->count = trie->dead_bytes = 0;
    trie->first_live = FIRST_ENTRY;
    trie->changes++;

    size_t kept = FIRST_ENTRY, size;
    Entry *entry;
    for (size_t offset = FIRST_ENTRY; (entry = entry_at(trie, offset)) != NULL; offset += size) {
        size = entry_size(entry->form);
        if (entry->form & IS_DEAD) continue;
        entry = memmove(trie->entries.bytes + kept, entry, size);
        attach(trie, entry, entry_hash(trie, entry));
        kept += size;
        trie->count++;
    }
    trie->entries.used = kept;
    return true;
}

/* For slots and entries that were read from a snapshot. */
static bool trie_mark_all(Trie *trie) {
    if (!append_zeros(&trie->marks, (size_t)1 << trie->root_bits)) return false;
    Entry *entry;
    for (size_t offset = FIRST_ENTRY; (entry = entry_at(trie, offset)) != NULL; offset += entry_size(entry->form))
        mark(trie, entry_hash(trie, entry));
    return true;
}

static void trie_free(Trie *trie) {
    release(&trie->marks);
    release(&trie->slots);
    release(&trie->entries);
}

static bool trie_clear(Trie *trie) {
    Trie empty = *trie;
    empty.slots = empty.entries = empty.marks = (Array){0};
    int root_bits = trie->root_grows ? MIN_ROOT_BITS : trie->root_bits;
    bool made = append_zeros(&empty.entries, FIRST_ENTRY) && trie_rebuild(&empty, root_bits);
    trie_free(made ? trie : &empty);
    if (made) *trie = empty;
    return made;
}

static bool trie_store(Trie *trie, const Key *key, int64_t value) {
    Entry *entry = trie_find(trie, key);
    if (!entry) {
        if (trie->root_grows && trie->root_bits < MAX_ROOT_BITS && trie->count >> trie->root_bits)
            trie_rebuild(trie, trie->root_bits + 1);
        size_t offset = trie->entries.used;
        if (!append_zeros(&trie->entries, entry_size(key->form))) return false;
        entry = (Entry *)(trie->entries.bytes + offset);
        entry->form = key->form;
        memcpy(entry_key(entry), key->bytes, key->form >> SIZE_SHIFT);
        attach(trie, entry, key->hash);
        trie->count++;
        trie->changes++;
    }
    memcpy(entry->value, &value, 8);
    entry->frequency += entry->frequency < UINT32_MAX;
    return true;
}

static bool trie_remove(Trie *trie, const Key *key) {
    int bits;
    uint32_t *link = chain_slot(trie, key->hash, &bits);
    Entry *entry = linked(trie, *link);
    for (; entry && !holds(entry, key); entry = following(trie, entry)) link = &entry->next;
    if (!entry) return false;
    *link = entry->next;
    entry->form |= IS_DEAD;
    trie->count -= trie->count > 0;
    trie->changes++;
    trie->dead_bytes += entry_size(key->form);
    if (trie->dead_bytes > (trie->entries.used + trie->slots.used) / 2) trie_rebuild(trie, trie->root_bits);
    return true;
}

/* The first live entry at or after `*offset`, which is moved past it. Offset 0 stands for the beginning. */
static Entry *trie_next(Trie *trie, size_t *offset) {
    size_t at = *offset ? *offset : trie->first_live;
    Entry *entry;
    while ((entry = entry_at(trie, at)) != NULL && entry->form & IS_DEAD) at += entry_size(entry->form);
    if (!*offset) trie->first_live = at;
    if (entry) *offset = at + entry_size(entry->form);
    return entry;
}
